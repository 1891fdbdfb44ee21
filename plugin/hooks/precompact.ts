// Gives the user's PreCompact hooks their turn before a prune.
//
// Only the built-in compaction runs those hooks. So it is started, the prune happens once they have agreed, and a prune
// that succeeds blocks the rest. After one that does not, the built-in goes on to its summary with what they printed.

import type { ClassicResultOf, SessionCompactInput, SessionCompactResult } from "claude-code";
import type { Outcome } from "./compact.ts";

type Verdict = ClassicResultOf["classic.PreCompact"];
type Compaction = { event: SessionCompactInput; outcome?: Outcome; letNextStart?: () => void };

// An older host does not say which agent a PreCompact event is for. So compactions start one at a time, each as soon as
// the one before has had its event. From there on they run side by side.
let starting: Compaction | undefined;
let newestStart: Promise<void> = Promise.resolve();

/** Answers `session.compact`. */
export async function startCompaction(
  event: SessionCompactInput,
  builtIn: () => Promise<SessionCompactResult>,
): Promise<SessionCompactResult> {
  if (event.trigger === "precompute") return { skip: "fjcd prunes when the time comes" };
  const earlierStart = newestStart;
  const compaction: Compaction = { event };
  newestStart = new Promise((resolve) => {
    compaction.letNextStart = resolve;
  });
  await earlierStart;
  starting = compaction;
  try {
    const result = await builtIn();
    const { messages, notice } = compaction.outcome ?? {};
    if (!result.messages) return messages ? { messages } : result;
    if (!notice) return result;
    return { ...result, messages: [...result.messages, { role: "user", text: notice, toolUses: [] }] };
  } finally {
    if (starting === compaction) takeStarting();
  }
}

/** Answers `classic.PreCompact`. */
export async function pruneAfterHooks(
  runHooks: () => Promise<Verdict>,
  prune: (event: SessionCompactInput) => Promise<Outcome>,
): Promise<Verdict> {
  const compaction = takeStarting();
  const verdict = await runHooks();
  if (!compaction || verdict.block !== undefined) return verdict;
  compaction.outcome = await prune(compaction.event);
  return compaction.outcome.messages ? { ...verdict, block: "fjcd pruned instead" } : verdict;
}

function takeStarting(): Compaction | undefined {
  const compaction = starting;
  starting = undefined;
  compaction?.letNextStart?.();
  return compaction;
}
