// Getting archived text back to the model: when it asks, and when a prompt names something that is gone.

import { type BasicHost, sessionOf } from "./basic-host.ts";
import { currentRows, rowsInView } from "./current.ts";
import { ask, reasonOf } from "./daemon.ts";
import { imageBlocks } from "./images.ts";
import type { ApiContentBlock, ApiMessage, SessionMessage } from "./shapes.ts";
import {
  MARK_CHARS,
  RECALL_TOOL,
  type Row,
  type Scope,
  SEARCHABLE,
  type Text,
  type ToolRequest,
  type ToolUse,
} from "./wire.ts";

export const RECALL = {
  description:
    `Fetches old tool calls that fjcd cut from this conversation. Where a note says \`[… cut: ${RECALL_TOOL} REF]\`, ` +
    "pass that `ref` for the exact original, images too, instead of running the tool again. With only `query`, searches all that " +
    "was cut or summarised.",
  inputSchema: {
    type: "object",
    properties: {
      ref: { type: "string", description: "The 12 characters from a note or a search" },
      query: { type: "string", description: "What to search for; with ref, only the lines that hold it" },
      scope: { enum: ["conversation", "project"], description: "With only query: project adds earlier sessions" },
      lines: { type: "string", description: "With ref: a range, such as 120-180" },
      input: { type: "boolean", description: "With ref: the call's input instead of its result" },
      page: { type: "integer" },
    },
  },
};

/** Under 100 ms, with some left for the host's own steps. */
const HINT_WITHIN_MS = 85;

const scopes = new Map<string, Promise<Scope>>();

/** It finds all that may be the past. Marks only matter until a session's own first compaction, so they are read once. */
export async function scopeOf(host: BasicHost): Promise<Scope> {
  const session = await sessionOf(host);
  const read = async (): Promise<Scope> => ({ ...session, marks: marksOf(await host.session.rows()) });
  const scope = scopes.get(session.sessionId) ?? read();
  scopes.set(session.sessionId, scope);
  return scope.catch((error: unknown) => {
    scopes.delete(session.sessionId);
    throw error;
  });
}

function marksOf(rows: SessionMessage[]): string[] {
  const firstCall = rows.find((row) => row.toolUses.length > 0)?.toolUses[0]?.tool_use_id;
  // Counted in code points, as the daemon does. One takes at most two UTF-16 units.
  const start = (row: SessionMessage) => [...row.text.slice(0, 2 * MARK_CHARS)].slice(0, MARK_CHARS);
  const longReply = rows.find((row) => row.role === "assistant" && start(row).length === MARK_CHARS);
  const outlines = rows.filter((row) => row.text.startsWith(SEARCHABLE)).map((row) => /(\w+)\]/.exec(row.text)?.[1]);
  return [firstCall, longReply && start(longReply).join(""), ...outlines].filter((mark): mark is string =>
    Boolean(mark),
  );
}

/** As little of the rows as the daemon needs to tell which past is theirs. */
function outlineOf(rows: SessionMessage[]): Row[] {
  const said = rows.filter(({ text, toolUses }) => text !== "" || toolUses.length > 0);
  return said.map(({ role, text, toolUses }) => ({
    role,
    text: (role === "user" ? text.trimStart() : text).slice(0, 2 * MARK_CHARS),
    toolUses: toolUses.map(({ tool_use_id, tool }) => ({ tool_use_id, tool, input: {} })),
  }));
}

/** Answers the tool. A failure is thrown: the model gets it as an error, and cannot take it for what the archive holds. */
export async function recall(host: BasicHost, call: Record<string, unknown>): Promise<Text> {
  // The daemon checks the types, and names what the model got wrong.
  const { ref, query, lines, input, page, scope } = call as ToolRequest;
  try {
    // A subagent shares the past of the conversation that sent it.
    const agents = typeof call.agentId === "string" ? [undefined, call.agentId] : [undefined];
    const rows = await Promise.all(agents.map((agentId) => currentRows(host, agentId)));
    const conversation = { ...(await sessionOf(host)), messages: outlineOf(rows.flat()) };
    const asked = { ref, query, lines: lines?.toString(), input: input === true, page, scope };
    return await ask(host, "tool", { ...conversation, ...asked });
  } catch (error) {
    throw new Error(`fjcd could not answer: ${reasonOf(error)}`);
  }
}

/** Like `recall`, in the form that Claude Code takes. */
export async function answerTool(
  host: BasicHost,
  call: Record<string, unknown>,
): Promise<{ result: string | ApiContentBlock[] } | { deny: string }> {
  try {
    const { text, media } = await recall(host, call);
    const images = imageBlocks(media ?? []);
    return { result: images.length > 0 ? [{ type: "text", text }, ...images] : text };
  } catch (error) {
    return { deny: reasonOf(error) };
  }
}

/** What a hint has to know of the conversation. `json` is all that the model is sent. */
export type Shown = { json: string; messages: Row[]; calls: ToolUse[] };

export async function readShown(host: BasicHost): Promise<Shown> {
  const [rows, view] = await Promise.all([host.session.rows(), host.session.view(undefined) as Promise<ApiMessage[]>]);
  // Not the rows: those can still show what was cut, and never show what was attached.
  return { json: JSON.stringify(view), messages: outlineOf(rowsInView(rows, view)), calls: successfulCalls(view) };
}

/** Archived lines that a prompt names, if they can be had at once. */
export async function hintFor(
  host: BasicHost,
  prompt: string,
  shown = (): Promise<Shown> => readShown(host),
): Promise<string | undefined> {
  const late = host.clock.sleep(HINT_WITHIN_MS).then(() => undefined);
  return Promise.race([lookUp(host, prompt, shown), late]).catch(() => undefined);
}

async function lookUp(host: BasicHost, prompt: string, shown: () => Promise<Shown>): Promise<string | undefined> {
  const scope = await scopeOf(host);
  const { terms } = await ask(host, "hint", { ...scope, prompt, termsOnly: true });
  if (terms.length === 0) return undefined;
  const { json, messages, calls } = await shown();
  const visible = terms.filter((term) => hasWhole(json, JSON.stringify(term).slice(1, -1)));
  if (visible.length === terms.length) return undefined;
  // An edit that was never cut is unknown to the archive, and may have changed the lines that it found.
  const { sessionId, project } = scope;
  return (await ask(host, "hint", { sessionId, project, prompt, messages, visible, calls })).text ?? undefined;
}

/** Whether the JSON has the name, and not just inside a longer one. The `n` of an escaped line break is no letter. */
function hasWhole(json: string, name: string): boolean {
  const start = /^\w/.test(name) ? String.raw`(?:(?<!\w)|(?<=\\[nrt]))` : "";
  const end = /\w$/.test(name) ? String.raw`(?!\w)` : "";
  return json.includes(name) && new RegExp(start + name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&") + end).test(json);
}

function successfulCalls(view: readonly ApiMessage[]): ToolUse[] {
  const blocks = view.flatMap(({ content }) => content);
  const results = blocks.filter((block) => block.type === "tool_result" && !block.is_error);
  const succeeded = new Set(results.map(({ tool_use_id }) => tool_use_id));
  const calls = blocks.filter(({ type, id }) => type === "tool_use" && succeeded.has(id));
  return calls.map(({ id, name, input }) => ({ tool_use_id: String(id), tool: String(name), input }));
}
