// Reads pi's context as rows, and remembers which entry and block each row stands for.

import type { AssistantMessage, Message, ToolResultMessage } from "@earendil-works/pi-ai";
import { convertToLlm, type ProjectedSessionEntry } from "@earendil-works/pi-coding-agent";
import type { ApiContentBlock, ApiMessage, SessionMessage } from "../plugin/hooks/shapes.ts";
import { CLAUDE_WORDS, OTHER_MODELS, type Thinking } from "../plugin/hooks/wire.ts";

export type ReplyBlock = AssistantMessage["content"][number];

/** An entry that a prune may edit. `ids` has, by the block's position, the id under which the daemon knows a call. */
export type Reply = { kind: "reply"; entryId: string; message: AssistantMessage; ids: Map<number, string> };
export type Result = { kind: "result"; entryId: string; message: ToolResultMessage; id: string };

export type Conversation = {
  rows: SessionMessage[];
  apiForm: ApiMessage[];
  editable: (Reply | Result)[];
  /** The rows in which an extension or a `!` command speaks, and not the person. */
  attached: Set<SessionMessage>;
  /** The calls whose removal would make a request that a provider refuses. */
  needed: Set<string>;
  thinking: Map<SessionMessage, Thinking>;
};

export function readConversation(entries: readonly ProjectedSessionEntry[]): Conversation {
  const conversation: Conversation = {
    rows: [],
    apiForm: [],
    editable: [],
    attached: new Set(),
    needed: new Set(),
    thinking: new Map(),
  };
  let replyId = "";
  let previous: Message | undefined;
  for (const { sourceEntry, messages } of entries) {
    const isAttached = messages.some(({ role }) => role === "custom" || role === "bashExecution");
    for (const message of convertToLlm(messages).filter(isSent)) {
      if (message.role === "assistant") {
        replyId = sourceEntry.id;
        addReply(conversation, replyId, message);
      } else if (message.role === "toolResult") {
        addResult(conversation, {
          kind: "result",
          entryId: sourceEntry.id,
          message,
          id: callId(replyId, message.toolCallId),
        });
      } else if (message.role === "user") {
        addPrompt(conversation, message.content, isAttached);
      } else if (previous?.role === "toolResult") {
        // A system message has to follow a user's turn, and this result is that turn.
        conversation.needed.add(callId(replyId, previous.toolCallId));
      }
      previous = message;
    }
  }
  return conversation;
}

/** pi keeps a reply that failed or was interrupted, but never sends it. */
export const isSent = (message: Message): boolean =>
  message.role !== "assistant" || !["error", "aborted"].includes(message.stopReason);

/** Whether the reply's thinking is signed over all that precedes it, as Claude's is. Other models want theirs back. */
export function bindsThinking({ api, model }: AssistantMessage): boolean {
  const isNamed = (word: string): boolean => `${api} ${model}`.toLowerCase().includes(word);
  return CLAUDE_WORDS.some(isNamed) && !OTHER_MODELS.some(isNamed);
}

/**
 * Some providers number the calls of every reply from zero. An entry's id is unique, and a fork keeps it.
 * `fjcd compact` gives a session file's calls the same ids, since notes are sealed to them.
 */
const callId = (replyId: string, id: string): string => `${replyId}:${id}`;

function addReply(
  { rows, apiForm, editable, needed, thinking }: Conversation,
  entryId: string,
  message: AssistantMessage,
): void {
  const ids = new Map<number, string>();
  const content: ApiContentBlock[] = [];
  for (const [at, block] of message.content.entries()) {
    if (block.type === "toolCall") {
      const id = callId(entryId, block.id);
      ids.set(at, id);
      rows.push({
        role: "assistant",
        text: "",
        toolUses: [{ tool_use_id: id, tool: block.name, input: block.arguments }],
      });
      content.push({ type: "tool_use", id, name: block.name, input: block.arguments });
    } else if (block.type === "text") {
      if (block.text !== "") rows.push({ role: "assistant", text: block.text, toolUses: [] });
      content.push({ type: "text", text: block.text });
    } else if (block.type === "thinking") {
      const row: SessionMessage = { role: "assistant", text: "", toolUses: [] };
      rows.push(row);
      thinking.set(row, { chars: [...block.thinking].length, isBound: bindsThinking(message) });
    }
  }
  // Gemini signs only the first of several calls, and demands that signature for the others.
  if (ids.size > 1 && message.content.some((block) => block.type === "toolCall" && block.thoughtSignature)) {
    for (const id of ids.values()) needed.add(id);
  }
  apiForm.push({ role: "assistant", content });
  editable.push({ kind: "reply", entryId, message, ids });
}

function addResult({ rows, apiForm, editable }: Conversation, result: Result): void {
  const { id, message } = result;
  const { content, isError } = message;
  rows.push({
    role: "user",
    text: "",
    toolUses: [],
    toolResults: [{ tool_use_id: id, text: textOf(content), isError }],
  });
  const block = { type: "tool_result", tool_use_id: id, content: content.map(apiBlock), is_error: isError };
  apiForm.push({ role: "user", content: [block] });
  editable.push(result);
}

type Parts = ToolResultMessage["content"];

function addPrompt({ rows, apiForm, attached }: Conversation, content: string | Parts, isAttached: boolean): void {
  const parts: Parts = typeof content === "string" ? [{ type: "text", text: content }] : content;
  const row: SessionMessage = { role: "user", text: textOf(parts), toolUses: [] };
  rows.push(row);
  if (isAttached) attached.add(row);
  apiForm.push({ role: "user", content: parts.map(apiBlock) });
}

export const textOf = (parts: Parts): string =>
  parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");

function apiBlock(part: Parts[number]): ApiContentBlock {
  if (part.type !== "image") return { ...part };
  return { type: "image", source: { type: "base64", media_type: part.mimeType, data: part.data } };
}
