// One compaction: gather, ask, check, apply. Whatever goes wrong, the built-in summary runs.

import type { PluginOptions, SessionCompactInput, SessionMessage } from "claude-code";
import { picksFor } from "./asking.ts";
import { ask, reasonOf } from "./daemon.ts";
import type { Host } from "./host.ts";
import { type Asked, checkedHistory, checkedNewest, protectedRows } from "./invariants.ts";
import { gather, type Request } from "./request.ts";
import { type CompactRequest, DEFAULT_PRESERVE_RECENT_MESSAGES, type Options } from "./wire.ts";
import { asToast, describePrune } from "./wording.ts";

export type Outcome = {
  /** The new history. Without one the summary has to run. */
  messages?: readonly SessionMessage[];
  /** The line that follows a summary. */
  notice?: string;
  /** Why the conversation stays as it is, with no summary either. */
  skip?: string;
  split?: Split;
  /** One line for the scrollback, once the compaction is over. */
  report?: string;
};
/** A conversation of which only the oldest part has to be summarised. */
export type Split = {
  olderRows: number;
  newest: readonly SessionMessage[];
  /** The handles of the rows of thinking, which is stale once a summary stands before it. */
  thinking: ReadonlySet<string | undefined>;
  /** Reports that everything is summarised after all, and gives the notice for that. */
  giveUp(error: unknown): Promise<string | undefined>;
};

/** With `pruneOnly`, a prune that fails changes nothing. */
export async function prune(
  host: Host,
  event: SessionCompactInput,
  options: PluginOptions,
  interrupt: AbortSignal,
  pruneOnly = false,
): Promise<Outcome> {
  let request: Request | undefined;
  let rejected: CompactRequest["rejected"];
  try {
    request = await gather(host, event, options);
    const picks = await picksFor(host, event, request, interrupt);
    if (interrupt.aborted) return { skip: "Nothing has changed." };
    const answer = await ask(host, "compact", { ...request, ...picks, pruneOnly });
    const preserved = Number(options.preserveRecentMessages ?? DEFAULT_PRESERVE_RECENT_MESSAGES);
    if (answer.outcome === "pruned") {
      rejected = answer.id;
      const messages = checkedHistory(
        event.messages,
        answer.messages,
        request,
        protectedRows(event.messages, preserved, answer.cutRecent),
      );
      showToast(host, answer.toast);
      return { messages, report: describePrune(answer, event.agentId !== undefined) };
    }
    if (pruneOnly || answer.skipped) return { skip: answer.reason ?? "" };
    let split: Split | undefined;
    if (answer.kept) {
      rejected = answer.id;
      const asked = { ...request, rejected };
      const newest = checkedNewest(event.messages, answer.kept, request, preserved);
      const olderRows = answer.kept.after;
      split = {
        olderRows,
        newest,
        thinking: thinkingIn(event.messages, asked),
        giveUp: (error) => fallBack(host, error, asked),
      };
    }
    showToast(host, answer.toast);
    return { notice: answer.notice ?? undefined, split, report: answer.toast };
  } catch (error) {
    if (pruneOnly) {
      if (request && rejected) await archiveOnly(host, { ...request, fallback: "", rejected, pruneOnly }, options);
      return { skip: reasonOf(error) };
    }
    return { notice: await fallBack(host, error, request && { ...request, rejected }), report: fellBack(error) };
  }
}

function thinkingIn(rows: readonly SessionMessage[], { messages }: Asked): Set<string | undefined> {
  const isThinking = ({ role, text, toolUses }: SessionMessage, at: number): boolean =>
    role === "assistant" && text === "" && toolUses.length === 0 && messages[at]?.block === undefined;
  return new Set(rows.filter(isThinking).map(({ handle }) => handle));
}

const fellBack = (error: unknown): string => `fjcd fell back to the built-in summary: ${reasonOf(error)}`;

/** Says why the whole summary runs, has the conversation archived, and gives the line to follow the summary. */
async function fallBack(host: Host, error: unknown, request: Request | undefined): Promise<string | undefined> {
  showToast(host, fellBack(error));
  return request && archiveOnly(host, { ...request, fallback: reasonOf(error) }, request.options ?? {});
}

/** Has the conversation archived and the fallback logged. Only `archive` goes along: another option may be the fault. */
async function archiveOnly(host: Host, request: Request, { archive }: Options): Promise<string | undefined> {
  const answer = await ask(host, "compact", { ...request, options: { archive } }).catch(() => undefined);
  return answer?.notice ?? undefined;
}

export function showToast(host: Host, text: string): void {
  const line = asToast(text);
  try {
    host.ui.toast(line, { timeoutMs: 8_000 });
    host.ui.log(line, { to: "debug" });
  } catch {
    // A display that fails must not cost the compaction.
  }
}
