// Gives the user's PreCompact hooks their turn before a prune.
//
// Only the built-in compaction runs those hooks. So it is started, and the prune happens once they have agreed.
// - Where a prune is expected, it is started with one row. It then stops by itself after the hooks, and shows nothing.
// - Where a summary is expected, it is started with the real rows, so that the summary gets what the hooks printed. A
//   prune then has to block it, which the host announces.
// If a summary has to be of other rows than it was started with, it is started again, without the hooks.

import type { ClassicResultOf, SessionCompactInput, SessionCompactResult, SessionMessage } from "claude-code";
import type { Outcome, Split } from "./compact.ts";
import type { Host } from "./host.ts";

type Verdict = ClassicResultOf["classic.PreCompact"];
type BuiltIn = (event: SessionCompactInput) => Promise<SessionCompactResult>;
/** What happens in place of the built-in summary. */
export type Step = (event: SessionCompactInput, interrupt: AbortSignal) => Promise<Outcome>;
/** A step that ends in the summary gives its `instructions`. */
type How = { instructions?: string; isUnasked?: boolean };
type Compaction = {
  event: SessionCompactInput;
  interrupt: AbortSignal;
  step?: Step;
  /** fjcd started it unasked. The host would tell the user's hooks that it is manual. */
  isUnasked: boolean;
  /** How many rows the built-in was first started with. */
  rows: number;
  /** What the user's hooks answered, once they have run. */
  verdict?: Verdict;
  outcome?: Outcome;
  letNextStart?: () => void;
};

// An older host does not say which agent a PreCompact event is for. So compactions start one at a time, each as soon as
// the one before has had its event. From there on they run side by side.
let starting: Compaction | undefined;
let newestStart: Promise<void> = Promise.resolve();
let requested: ({ step: Step } & How) | undefined;
/** That the built-in stops by itself is not documented. Once a host has not, it is always blocked. */
let stopsByItself = true;

/** In place of a number of rows: the built-in is only to run the hooks. */
export const HOOKS_ONLY = 0;
const ONLY_ROW: SessionMessage = { role: "user", text: "Nothing has been said.", toolUses: [] };

/** Runs `/compact` on the main conversation, with this step in place of the usual prune. */
export async function compactWith(host: Host, step: Step, how: How): Promise<void> {
  requested = { step, ...how };
  try {
    await host.command.run({ command: "compact", args: how.instructions ?? "" });
  } finally {
    requested = undefined;
  }
}

/** Answers `session.compact`. `rowsToSummarise` guesses how many rows a summary will get. */
export async function startCompaction(
  event: SessionCompactInput,
  builtIn: BuiltIn,
  rowsToSummarise: () => Promise<number>,
  interrupt: AbortSignal,
): Promise<{ result: SessionCompactResult; report?: string }> {
  if (event.trigger === "precompute") return { result: { skip: "fjcd prunes when the time comes" } };
  const own = event.trigger === "manual" && !event.agentId ? requested : undefined;
  const isUnasked = event.trigger === "plugin" || own?.isUnasked === true;
  const compaction: Compaction = { event, interrupt, isUnasked, rows: event.messages.length };
  if (own) [compaction.step, requested] = [own.step, undefined];
  if (own?.instructions === undefined) compaction.rows = own ? HOOKS_ONLY : await rowsToSummarise();
  if (compaction.rows === HOOKS_ONLY && !stopsByItself) compaction.rows = event.messages.length;
  const result = await run(compaction, builtIn);
  return { result, report: compaction.outcome?.report };
}

async function run(compaction: Compaction, builtIn: BuiltIn): Promise<SessionCompactResult> {
  const { event, interrupt } = compaction;
  const withRows = (rows: number): SessionCompactInput =>
    rows < event.messages.length
      ? { ...event, messages: rows === HOOKS_ONLY ? [ONLY_ROW] : event.messages.slice(0, rows) }
      : event;
  const start = (rows: number): Promise<SessionCompactResult> => inTurn(compaction, () => builtIn(withRows(rows)));

  async function startForHooks(): Promise<SessionCompactResult> {
    const result = await start(HOOKS_ONLY).catch((error: unknown) => {
      if (interrupt.aborted && !compaction.outcome) throw error;
    });
    if (result?.messages) stopsByItself = false;
    if (result?.skip !== undefined) return result;
    if (compaction.outcome) return { skip: "" };
    // It never got to the hooks.
    stopsByItself = false;
    compaction.rows = event.messages.length;
    return start(compaction.rows);
  }

  try {
    let result = await (compaction.rows === HOOKS_ONLY ? startForHooks() : start(compaction.rows));
    if (!compaction.outcome) return result;
    const { messages, notice, skip, split } = compaction.outcome;
    if (skip !== undefined) return { skip };
    if (messages) return { messages };
    if (rowsToGo(compaction) !== compaction.rows) result = await start(rowsToGo(compaction));
    return split ? withNewest(withNotice(result, notice), split) : withNotice(result, notice);
  } catch (error) {
    const split = compaction.outcome?.split;
    if (!split || interrupt.aborted) throw error;
    const notice = await split.giveUp(error);
    compaction.outcome = undefined;
    return withNotice(await start(event.messages.length), notice);
  }
}

const rowsToGo = ({ event, outcome }: Compaction): number => outcome?.split?.olderRows ?? event.messages.length;

function withNewest(result: SessionCompactResult, { newest, thinking }: Split): SessionCompactResult {
  if (!result.messages) throw new Error(result.skip);
  // The host keeps the older part's last reply after its summary.
  const summary = result.messages.filter(({ handle }) => !handle || !thinking.has(handle));
  // That reply may be a pinned call, which is then there already.
  const idsIn = ({ toolUses, toolResults }: SessionMessage): string[] =>
    [...toolUses, ...(toolResults ?? [])].map(({ tool_use_id }) => tool_use_id);
  const there = new Set(summary.flatMap(idsIn));
  const rest = newest.filter((row) => !idsIn(row).some((id) => there.has(id)));
  return { messages: [...summary, ...rest], usage: result.usage };
}

function withNotice(result: SessionCompactResult, notice: string | undefined): SessionCompactResult {
  if (!result.messages || !notice) return result;
  return { ...result, messages: [...result.messages, { role: "user", text: notice, toolUses: [] }] };
}

/** Answers `classic.PreCompact`. */
export async function pruneAfterHooks(
  runHooks: (isUnasked: boolean) => Promise<Verdict>,
  prune: Step,
): Promise<Verdict> {
  const compaction = takeStarting();
  if (compaction?.verdict) return compaction.verdict;
  const verdict = await runHooks(compaction?.isUnasked ?? false);
  if (!compaction) return verdict;
  compaction.verdict = verdict;
  if (verdict.block !== undefined) return verdict;
  const outcome = await (compaction.step ?? prune)(compaction.event, compaction.interrupt);
  compaction.outcome = outcome;
  if (compaction.rows === HOOKS_ONLY) return verdict;
  const needsNoSummaryNow = outcome.messages || outcome.skip !== undefined || rowsToGo(compaction) !== compaction.rows;
  return needsNoSummaryNow ? { ...verdict, block: "fjcd pruned instead" } : verdict;
}

async function inTurn(compaction: Compaction, run: () => Promise<SessionCompactResult>): Promise<SessionCompactResult> {
  const earlierStart = newestStart;
  newestStart = new Promise((resolve) => {
    compaction.letNextStart = resolve;
  });
  await earlierStart;
  starting = compaction;
  try {
    return await run();
  } finally {
    if (starting === compaction) takeStarting();
  }
}

function takeStarting(): Compaction | undefined {
  const compaction = starting;
  starting = undefined;
  compaction?.letNextStart?.();
  return compaction;
}
