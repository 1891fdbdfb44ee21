// Gives the user's PreCompact hooks their turn before a prune.
//
// Only the built-in compaction runs those hooks. So it is started, the prune happens once they have agreed, and a prune
// that succeeds blocks the rest. After one that does not, the built-in goes on to its summary with what they printed.
// If that summary has to be of other rows than it was started with, it is started again, without the hooks.

import type { ClassicResultOf, SessionCompactInput, SessionCompactResult, SessionMessage } from "claude-code";
import type { Outcome, Split } from "./compact.ts";
import type { Host } from "./host.ts";

type Verdict = ClassicResultOf["classic.PreCompact"];
type BuiltIn = (event: SessionCompactInput) => Promise<SessionCompactResult>;
/** What happens in place of the built-in summary. */
export type Step = (event: SessionCompactInput, interrupt: AbortSignal) => Promise<Outcome>;
type Compaction = {
  event: SessionCompactInput;
  interrupt: AbortSignal;
  step?: Step;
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
let requestedStep: Step | undefined;

/** Runs `/compact` on the main conversation, with this step in place of the usual prune. */
export async function compactWith(host: Host, step: Step, instructions = ""): Promise<void> {
  requestedStep = step;
  try {
    await host.command.run({ command: "compact", args: instructions });
  } finally {
    requestedStep = undefined;
  }
}

/** Answers `session.compact`. `rowsToSummarise` guesses how many rows a summary would get, should one run. */
export async function startCompaction(
  event: SessionCompactInput,
  builtIn: BuiltIn,
  rowsToSummarise: () => Promise<number>,
  interrupt: AbortSignal,
): Promise<SessionCompactResult> {
  if (event.trigger === "precompute") return { skip: "fjcd prunes when the time comes" };
  const compaction: Compaction = { event, interrupt, rows: event.messages.length };
  if (event.trigger === "manual" && !event.agentId) [compaction.step, requestedStep] = [requestedStep, undefined];
  if (!compaction.step) compaction.rows = await rowsToSummarise();
  const start = (rows: number): Promise<SessionCompactResult> =>
    inTurn(compaction, () =>
      builtIn(rows < event.messages.length ? { ...event, messages: event.messages.slice(0, rows) } : event),
    );

  try {
    let result = await start(compaction.rows);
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
export async function pruneAfterHooks(runHooks: () => Promise<Verdict>, prune: Step): Promise<Verdict> {
  const compaction = takeStarting();
  if (compaction?.verdict) return compaction.verdict;
  const verdict = await runHooks();
  if (!compaction || verdict.block !== undefined) return verdict;
  const outcome = await (compaction.step ?? prune)(compaction.event, compaction.interrupt);
  Object.assign(compaction, { verdict, outcome });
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
