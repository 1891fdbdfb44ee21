// One compaction: gather, ask, check, apply. Whatever goes wrong, the built-in summary runs.

import type { PluginOptions, SessionCompactInput, SessionMessage } from "claude-code";
import { unknownBlocks } from "./blocks.ts";
import { ask, reasonOf } from "./daemon.ts";
import { contextOf, dataRulesOf, optionsOf, sessionOf } from "./gather.ts";
import type { Host } from "./host.ts";
import { imageFields } from "./images.ts";
import { type Asked, checkedHistory } from "./invariants.ts";
import { rowForDaemon, viewOf } from "./view.ts";
import { type CompactRequest, DEFAULT_PRESERVE_RECENT_MESSAGES, type Options } from "./wire.ts";

export type Outcome = {
  /** The new history. Without one the summary has to run. */
  messages?: readonly SessionMessage[];
  /** The line that follows a summary. */
  notice?: string;
  /** Why the conversation stays as it is, with no summary either. */
  skip?: string;
};
type Request = CompactRequest & Asked;

/** A host that compacts again within this many rows of a prune is about to call it thrashing and end the turn. */
const THRASHING_ROWS = 2;

/** For each conversation, the rows that its last prune left. */
const rowsAfterPrune = new Map<string, number>();

/** With `pruneOnly`, a prune that fails changes nothing. */
export async function prune(
  host: Host,
  event: SessionCompactInput,
  options: PluginOptions,
  pruneOnly = false,
): Promise<Outcome> {
  let request: Request | undefined;
  let notice: string | undefined;
  let rejected: CompactRequest["rejected"];
  try {
    const conversation = event.agentId ?? (await host.session.id());
    const left = rowsAfterPrune.get(conversation);
    rowsAfterPrune.delete(conversation);
    request = await gather(host, event, options);
    if (event.trigger === "auto" && left !== undefined && event.messages.length <= left + THRASHING_ROWS) {
      throw new Error("the last prune left too little room");
    }
    const answer = await ask(host, "compact", { ...request, pruneOnly });
    if (answer.outcome === "pruned") {
      rejected = answer.id;
      const newest = Number(options.preserveRecentMessages ?? DEFAULT_PRESERVE_RECENT_MESSAGES);
      const messages = checkedHistory(event.messages, answer, request, newest);
      rowsAfterPrune.set(conversation, messages.length);
      showToast(host, answer.toast);
      return { messages };
    }
    if (pruneOnly) return { skip: answer.reason ?? "" };
    showToast(host, answer.toast);
    notice = answer.notice ?? undefined;
  } catch (error) {
    if (pruneOnly) {
      if (request && rejected) await archiveOnly(host, { ...request, fallback: "", rejected, pruneOnly }, options);
      return { skip: reasonOf(error) };
    }
    showToast(host, `fjcd fell back to the built-in summary: ${reasonOf(error)}`);
    if (request) notice = await archiveOnly(host, { ...request, fallback: reasonOf(error), rejected }, options);
  }
  return { notice };
}

export async function gather(host: Host, event: SessionCompactInput, options: PluginOptions): Promise<Request> {
  const { agentId, trigger, instructions, messages } = event;
  const answered = await host.session.view(agentId);
  const shown = Array.isArray(answered) ? answered : [];
  const unknown = unknownBlocks(messages, shown);
  return {
    ...(await sessionOf(host)),
    agentId,
    trigger,
    instructions,
    byIndex: true,
    dropRepeatedHidden: true,
    options: await optionsOf(host, options),
    dataRules: await dataRulesOf(host),
    ...imageFields(shown),
    host: {
      version: (await host.session.version()).version,
      view: viewOf(messages, shown),
    },
    // The host only measures the main conversation.
    context: agentId ? undefined : await contextOf(host),
    messages: messages.map((row) => rowForDaemon(row, unknown.get(row))),
  };
}

/** Has the conversation archived and the fallback logged. Only `archive` goes along: another option may be the fault. */
async function archiveOnly(host: Host, request: Request, { archive }: Options): Promise<string | undefined> {
  const answer = await ask(host, "compact", { ...request, options: { archive } }).catch(() => undefined);
  return answer?.notice ?? undefined;
}

export function showToast(host: Host, text: string): void {
  const line = String(text)
    .replace(/\p{Cc}+/gu, " ")
    .slice(0, 400);
  try {
    host.ui.toast(line, { timeoutMs: 8_000 });
    host.ui.log(line, { to: "debug" });
  } catch {
    // A display that fails must not cost the compaction.
  }
}
