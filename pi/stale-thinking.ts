// A prune spares the reply in progress, whose thinking is then stale. It goes once another reply has followed.
//
// This is read from the session's entries, so that it holds after an interruption, a resume and a fork.

import type { ContextEditEntry, ContextEditEntryDraft, SessionEntry } from "@earendil-works/pi-coding-agent";
import { type Conversation, isSent } from "./conversation.ts";
import { dropThinking, replyInProgress } from "./edits.ts";

export function dropStaleThinking(
  branch: readonly SessionEntry[],
  { editable }: Conversation,
): ContextEditEntryDraft[] {
  const stale = followingALaterCut(branch);
  const inProgress = replyInProgress(editable);
  return editable.flatMap((entry) => {
    const isStale = entry.kind === "reply" && entry !== inProgress && stale.has(entry.entryId);
    return (isStale && dropThinking(entry)) || [];
  });
}

/** The ids of the entries that stand between a cut and the entry that it cuts. */
function followingALaterCut(branch: readonly SessionEntry[]): Set<string> {
  const positions = new Map(branch.map(({ id }, at) => [id, at]));
  const ids = new Set<string>();
  let firstCut = Infinity;
  for (const [at, entry] of [...branch.entries()].reverse()) {
    if (at > firstCut) ids.add(entry.id);
    if (entry.type !== "context_edit") continue;
    const target = positions.get(entry.targetId) ?? at;
    if (cutsToolText(entry, branch[target])) firstCut = Math.min(firstCut, target);
  }
  return ids;
}

/** Taking out thinking alone does not count, or each reply would lose its own in turn. */
function cutsToolText({ replacement }: ContextEditEntry, target?: SessionEntry): boolean {
  if (target?.type !== "message") return false;
  if (target.message.role !== "assistant") return target.message.role === "toolResult";
  if (!isSent(target.message)) return false;
  const callsOf = (content: string | readonly { type: string }[] = []): string =>
    JSON.stringify(typeof content === "string" ? [] : content.filter(({ type }) => type === "toolCall"));
  return callsOf(replacement?.content) !== callsOf(target.message.content);
}
