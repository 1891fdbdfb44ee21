// What the rest of the plugin may ask of Claude Code.
//
// The oldest supported loader refuses a module that passes `$` to another file, so `register.ts` spells each call out.

import type { EngineInterface as $, ModelCompleteOptions, SessionMessage, SessionState } from "claude-code";

type ModelStream = ReturnType<$["model"]["stream"]>;

export type Host = {
  /** `FJCD_HOME`, `HOME` and `TYPESAFE_API_KEY`: the loader takes only literal names. */
  env: Record<"fjcdHome" | "home" | "apiKey", () => Promise<string | undefined>>;
  /** Older hosts have no `call`. */
  agent: Pick<$["agent"], "list" | "call">;
  clock: Pick<$["clock"], "now" | "sleep" | "after">;
  command: Pick<$["command"], "run">;
  fs: Pick<$["fs"], "exists" | "stat"> & { read(path: string): Promise<string> };
  http: Pick<$["http"], "fetch">;
  /** Older hosts have no `stream`. */
  model: Pick<$["model"], "fork"> & {
    stream(request: { from: { agentId?: string }; prompt: string }, how: ModelCompleteOptions): ModelStream;
  };
  process: Pick<$["process"], "spawn">;
  prompt: Pick<$["prompt"], "read">;
  session: Pick<$["session"], "id" | "root" | "usage" | "version"> & {
    /** Older hosts have no such method. */
    info(): Promise<{ dataRules?: readonly string[]; state?: SessionState }>;
    rows(agentId?: string): Promise<SessionMessage[]>;
    /** The conversation as the model is sent it. */
    view(agentId: string | undefined): Promise<unknown>;
  };
  settings: Pick<$["settings"], "read">;
  tool: Pick<$["tool"], "check">;
  ui: Pick<$["ui"], "log" | "status" | "toast" | "open" | "close"> & { redraw(): void };
};
