// One prune: ask, check, and say which edits to make.

import type { ContextEditEntryDraft } from "@earendil-works/pi-coding-agent";
import type { BasicHost } from "../plugin/hooks/basic-host.ts";
import { ask } from "../plugin/hooks/daemon.ts";
import { checkedHistory, protectedRows } from "../plugin/hooks/invariants.ts";
import { type CompactAnswer, DEFAULT_PRESERVE_RECENT_MESSAGES } from "../plugin/hooks/wire.ts";
import type { Conversation } from "./conversation.ts";
import { editsFor } from "./edits.ts";
import type { Request } from "./gather.ts";

export type Prune = { edits: ContextEditEntryDraft[]; toast: string };

/** It throws the reason if there is to be no prune. */
export async function prune(host: BasicHost, conversation: Conversation, request: Request): Promise<Prune> {
  const answer = await ask(host, "compact", { ...request, pruneOnly: true });
  if (answer.outcome !== "pruned") throw new Error(answer.reason ?? "the daemon gave no reason");
  try {
    return { edits: checkedEdits(conversation, request, answer), toast: answer.toast };
  } catch (error) {
    const rejection = { ...request, fallback: "", rejected: answer.id, pruneOnly: true };
    await ask(host, "compact", rejection).catch(() => undefined);
    throw error;
  }
}

function checkedEdits(conversation: Conversation, request: Request, answer: CompactAnswer): ContextEditEntryDraft[] {
  const recent = request.options.preserveRecentMessages ?? DEFAULT_PRESERVE_RECENT_MESSAGES;
  const preserved = protectedRows(conversation.rows, recent, answer.cutRecent);
  const edits = editsFor(conversation, checkedHistory(conversation.rows, answer.messages, request, preserved));
  const edited = new Set(edits.map(({ targetId }) => targetId));
  const inView = new Set(request.host.view.map((seen) => seen.kind === "result" && seen.id));
  if (
    conversation.editable.some((entry) => entry.kind === "result" && edited.has(entry.entryId) && !inView.has(entry.id))
  ) {
    throw new Error("the daemon's answer cuts a result that has to stay");
  }
  return edits;
}
