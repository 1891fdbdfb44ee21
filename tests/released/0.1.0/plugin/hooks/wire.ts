// The parts of the daemon's JSON that the plugin reads. docs/openapi.json has all of it.

import type { SessionMessage } from "claude-code";

export const VERSION = "0.1.0";

/** How the user rows open that fjcd writes itself. The engine's `note` module has the same words. */
export const RESTORED = "[fjcd restored what Claude Code had attached at this point]";
export const SEARCHABLE = "[fjcd archived the conversation before this summary.";

/** A row of the pruned history: the index of one that is untouched, or a new one. */
export type Slot = number | SessionMessage;

export type Seen =
  | { kind: "reply"; calls: string[] }
  | { kind: "result"; id: string; beyond: string; media: boolean }
  | { kind: "text"; text: string }
  | { kind: "media" };

export type Context = { tokens?: number; window: number; threshold?: number; overhead: number };

export type Scope = { sessionId: string; project: string; marks: string[] };

export type CompactAnswer = {
  outcome: "pruned" | "fallback";
  toast: string;
  id?: number;
  messages?: Slot[];
  notice?: string;
  routine?: string[];
};

/** What each route answers. */
export type Answers = {
  brief: { text: string };
  compact: CompactAnswer;
  hello: unknown;
  hint: { text?: string; terms: string[] };
  tool: { text: string };
  turn: { compact: boolean };
};
