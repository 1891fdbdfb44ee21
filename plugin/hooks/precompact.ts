// Gives the user's PreCompact hooks their turn before a prune.
//
// Only the built-in compaction runs those hooks. So it is started, the prune happens once they have agreed, and a prune
// that succeeds blocks the rest. After one that does not, the built-in goes on to its summary with what they printed.
// A summary of the oldest part alone takes a second start, which gets the hooks' answer from the first.

import type { ClassicResultOf, SessionCompactInput, SessionCompactResult } from "claude-code";
import type { Outcome, Split } from "./compact.ts";
import type { Host } from "./host.ts";

type Verdict = ClassicResultOf["classic.PreCompact"];
type BuiltIn = (event: SessionCompactInput) => Promise<SessionCompactResult>;
/** What happens in place of the built-in summary. */
export type Step = (event: SessionCompactInput) => Promise<Outcome>;
type Compaction = {
  event: SessionCompactInput;
  step?: Step;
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

/** Answers `session.compact`. */
export async function startCompaction(event: SessionCompactInput, builtIn: BuiltIn): Promise<SessionCompactResult> {
  if (event.trigger === "precompute") return { skip: "fjcd prunes when the time comes" };
  const compaction: Compaction = { event };
  if (event.trigger === "manual" && !event.agentId) [compaction.step, requestedStep] = [requestedStep, undefined];

  const result = await inTurn(compaction, () => builtIn(event));
  const { messages, notice, skip, split } = compaction.outcome ?? {};
  if (skip !== undefined) return { skip };
  if (split) return summariseOldest(compaction, split, builtIn);
  return messages && !result.messages ? { messages } : withNotice(result, notice);
}

async function summariseOldest(first: Compaction, split: Split, builtIn: BuiltIn): Promise<SessionCompactResult> {
  const { event, verdict, outcome } = first;
  const summarise = (asked: SessionCompactInput): Promise<SessionCompactResult> =>
    inTurn({ event: asked, verdict }, () => builtIn(asked));
  try {
    const result = withNotice(await summarise({ ...event, messages: split.older }), outcome?.notice);
    if (!result.messages) throw new Error(result.skip);
    // The host keeps the older part's last reply after its summary.
    const summary = result.messages.filter(({ handle }) => !handle || !split.thinking.has(handle));
    return { messages: [...summary, ...split.newest], usage: result.usage };
  } catch (error) {
    const notice = await split.giveUp(error);
    return withNotice(await summarise(event), notice);
  }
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
  const outcome = await (compaction.step ?? prune)(compaction.event);
  Object.assign(compaction, { verdict, outcome });
  const needsNoSummaryNow = outcome.messages || outcome.split || outcome.skip !== undefined;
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
