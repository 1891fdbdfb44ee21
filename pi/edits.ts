// Turns a checked history into pi's edits. Only calls, results and thinking are ever edited, so all else stays.

import type { JsonObject } from "@earendil-works/pi-ai";
import type { ContextEditEntryDraft } from "@earendil-works/pi-coding-agent";
import { wellFormed } from "../plugin/hooks/hidden.ts";
import type { SessionMessage, ToolResultSummary, ToolUseSummary } from "../plugin/hooks/shapes.ts";
import { bindsThinking, type Conversation, type Reply, type ReplyBlock, type Result, textOf } from "./conversation.ts";

type Edit = ContextEditEntryDraft;
/** Where several share an id, the check has made sure that none of them changed. */
type ById<T> = Map<string, T[]>;

const byId = <T extends { tool_use_id: string }>(items: T[]): ById<T> => Map.groupBy(items, (item) => item.tool_use_id);

export function editsFor({ editable }: Conversation, history: readonly SessionMessage[]): Edit[] {
  const calls = byId(history.flatMap((row) => row.toolUses));
  const results = byId(history.flatMap((row) => row.toolResults ?? []));
  const inProgress = replyInProgress(editable);
  const edits: Edit[] = [];
  for (const entry of editable) {
    // The model is about to go on from that reply, whose calls have to come back as they were.
    if (entry === inProgress && !isWhole(entry, cutCalls(entry, calls))) {
      throw new Error("the daemon's answer changes the newest reply");
    }
    const edit = entry.kind === "result" ? editResult(entry, results) : editReply(entry, calls, edits.length > 0);
    if (edit) edits.push(edit);
  }
  return edits;
}

function replyInProgress(editable: Conversation["editable"]): Reply | undefined {
  const newest = editable.findLast((entry) => entry.kind === "reply");
  return newest?.ids.size ? newest : undefined;
}

function editReply(reply: Reply, calls: ById<ToolUseSummary>, followsChange: boolean): Edit | undefined {
  const content = cutCalls(reply, calls);
  return followsChange || !isWhole(reply, content) ? replace(reply, content) : undefined;
}

function cutCalls({ message, ids }: Reply, calls: ById<ToolUseSummary>): ReplyBlock[] {
  return message.content.flatMap((block, at) => {
    const id = ids.get(at);
    if (block.type !== "toolCall" || id === undefined) return [block];
    const [call, twin] = calls.get(id) ?? [];
    if (!call) return [];
    if (twin || JSON.stringify(call.input) === JSON.stringify(block.arguments)) return [block];
    if (!isObject(call.input)) throw new Error("the daemon's answer has a call without an input");
    return [{ ...block, arguments: call.input }];
  });
}

function replace(reply: Reply, blocks: ReplyBlock[]): Edit | undefined {
  const hasCall = blocks.some(({ type }) => type === "toolCall");
  const isBlank = (block: ReplyBlock): boolean => block.type === "text" && block.text.trim() === "";
  const stays = (block: ReplyBlock): boolean =>
    block.type === "thinking" ? !bindsThinking(reply.message) : hasCall || !isBlank(block);
  const content = blocks.filter(stays);
  if (isWhole(reply, content)) return undefined;
  const isEmpty = content.every((block) => block.type === "thinking");
  return { type: "context_edit", targetId: reply.entryId, replacement: isEmpty ? null : { content } };
}

function editResult({ entryId: targetId, message, id }: Result, results: ById<ToolResultSummary>): Edit | undefined {
  const [result, twin] = results.get(id) ?? [];
  if (!result) return { type: "context_edit", targetId, replacement: null };
  const { text } = result;
  if (typeof text !== "string") throw new Error("the daemon's answer has a result without a text");
  if (twin || wellFormed(text) === wellFormed(textOf(message.content))) return undefined;
  return { type: "context_edit", targetId, replacement: { content: [{ type: "text", text }] } };
}

const isWhole = ({ message }: Reply, content: ReplyBlock[]): boolean =>
  content.length === message.content.length && content.every((block, at) => block === message.content[at]);

/** For a value that was parsed from JSON. */
const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);
