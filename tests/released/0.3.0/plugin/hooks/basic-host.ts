// What the files that pi's extension shares with the plugin may ask of a host. They import nothing from Claude Code.

import type { SessionMessage } from "./shapes.ts";

export type SocketRequest = { method: string; body: string; socketPath: string; timeoutMs: number };
/** A program's output, piece by piece, and then its exit code. */
export type Child = AsyncIterator<{ stream: "stdout" | "stderr"; text: string }, { code: number | null }>;

export type BasicHost = {
  env: Record<"fjcdHome" | "home", () => Promise<string | undefined>>;
  clock: { sleep(ms: number): Promise<void> };
  fs: { exists(path: string): Promise<boolean>; read(path: string): Promise<string> };
  http: { fetch(url: string, request: SocketRequest): Promise<{ ok: boolean; text: string }> };
  /** The child throws if the program cannot be started. */
  process: { spawn(request: { argv: string[]; input: string }): Child };
  session: {
    id(): Promise<string>;
    root(): Promise<string>;
    rows(agentId?: string): Promise<SessionMessage[]>;
    /** The conversation as the model is sent it. */
    view(agentId: string | undefined): Promise<unknown>;
  };
};

export async function sessionOf(host: BasicHost): Promise<{ sessionId: string; project: string }> {
  const [sessionId, project] = await Promise.all([host.session.id(), host.session.root()]);
  return { sessionId, project };
}
