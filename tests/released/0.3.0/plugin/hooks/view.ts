// Shapes a conversation for the daemon: its rows with one copy of each result, and what the model sees beyond them.

import type { ApiContentBlock, ApiMessage, SessionMessage } from "./shapes.ts";
import { LOADING_TOOLS, type Row, type Seen } from "./wire.ts";

/** A result stands in a row up to four times, and its record can hold whole files. */
export function rowForDaemon({ role, text, toolUses, toolResults }: SessionMessage, block?: string): Row {
  return {
    role,
    text,
    block,
    toolUses: toolUses.map(({ tool_use_id, tool, input }) => ({ tool_use_id, tool, input })),
    toolResults: toolResults?.map(({ tool_use_id, text, isError }) => ({ tool_use_id, text, isError })),
  };
}

/** The conversation in API form, less the results' own text. */
export function viewOf(rows: readonly SessionMessage[], messages: readonly ApiMessage[]): Seen[] {
  const results = new Map(rows.flatMap((row) => row.toolResults ?? []).map((result) => [result.tool_use_id, result]));
  const calls = rows.flatMap((row) => row.toolUses);
  const loading = new Set(calls.filter(({ tool }) => LOADING_TOOLS.includes(tool)).map((call) => call.tool_use_id));
  const see = (block: ApiContentBlock): Seen[] => {
    if (block.type === "text") return [{ kind: "text", text: String(block.text) }];
    // No rebuilt row can hold any other block, so each is kept as an image is.
    if (block.type !== "tool_result") return [{ kind: "media" }];
    const id = String(block.tool_use_id);
    const parts = typeof block.content === "string" ? [{ type: "text", text: block.content }] : block.content;
    const blocks = (parts ?? []) as ApiContentBlock[];
    const own = results.get(id)?.text;
    // A result that is left out of the view is left alone by the daemon.
    if (own === undefined || (!loading.has(id) && !blocks.every(isUnderstood))) return [];
    const beyond = textAfter(own, blocks.map((part) => part.text ?? "").join("\n"));
    return beyond === undefined ? [] : [{ kind: "result", id, beyond, media: blocks.some(isMedia) }];
  };
  return messages.flatMap(({ role, content }): Seen[] => {
    if (role === "user") return content.flatMap(see);
    return [{ kind: "reply", calls: content.filter(({ type }) => type === "tool_use").map(({ id }) => String(id)) }];
  });
}

const isMedia = ({ type }: ApiContentBlock): boolean => type === "image" || type === "document";
const isUnderstood = (block: ApiContentBlock): boolean => block.type === "text" || isMedia(block);

/** What follows `own` in `shown`, if that starts with it. The host trims and joins texts, so spaces do not count. */
function textAfter(own: string, shown: string): string | undefined {
  const start = own.trim();
  const whole = shown.trimStart();
  if (whole.startsWith(start)) return whole.slice(start.length).trim();
  let rest = whole;
  for (const word of start.split(/\s+/)) {
    if (!rest.startsWith(word)) return undefined;
    rest = rest.slice(word.length).trimStart();
  }
  return rest.trim();
}
