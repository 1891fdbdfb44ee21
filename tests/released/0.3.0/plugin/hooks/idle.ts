// Prunes once the prompt cache has expired, when the next request has to write all of it again anyway.

import type { PluginOptions, SessionCompactInput } from "claude-code";
import { picksOf } from "./asking.ts";
import { type Outcome, prune } from "./compact.ts";
import type { Host } from "./host.ts";
import { compactWith } from "./precompact.ts";
import { wouldPrune } from "./preview.ts";
import { reportExpiredCache } from "./turn.ts";

/** A timer stands still while the machine sleeps, and the cache does not wait for it. */
const LONGEST_WAIT_MS = 30_000;
/** The model is asked for its picks between these times before the cache expires. */
const ASK_BEFORE_MS = { most: 45_000, least: 5_000 };
const WHILE_IN_USE_MS = 2_000;

let timer: ReturnType<Host["clock"]["after"]> | undefined;
/** Counts idle spells, so that a check that is under way can tell that its own has ended. */
let spell = 0;

export function endIdleSpell(): void {
  timer?.cancel();
  spell += 1;
}

/** Starts an idle spell, in place of the one before. `askModel` is given if a prune will follow. */
export function startIdleSpell(host: Host, options: PluginOptions, askModel?: () => Promise<void>): void {
  endIdleSpell();
  const own = spell;
  let hasAsked = false;

  function after(ms: number, step: () => Promise<void>): void {
    // Nobody asked for this prune, so a failure is not shown.
    if (spell === own) timer = host.clock.after(ms, () => step().catch(() => undefined));
  }

  async function askOnceExpired(): Promise<void> {
    const left = await cacheTimeLeft(host);
    if (left === undefined) return;
    if (askModel && !hasAsked && left <= ASK_BEFORE_MS.most && left >= ASK_BEFORE_MS.least) {
      hasAsked = true;
      if ((await isIdle(host)) && (await wouldPrune(host, options))) await askModel();
      return after(0, askOnceExpired);
    }
    if (left > 0) return after(Math.min(left, LONGEST_WAIT_MS), askOnceExpired);
    if (await isInUse(host)) return after(WHILE_IN_USE_MS, askOnceExpired);
    const { prune: isDue, isEarly } = await reportExpiredCache(host, options);
    const lacksPicks = isEarly && !(await picksOf(host)).isInHand;
    if (isDue && !lacksPicks && (await wouldPrune(host, options))) after(0, pruneOnceFree);
  }

  // Asking took time, in which the person may have come back.
  async function pruneOnceFree(): Promise<void> {
    if (!(await isStillCold(host))) return;
    if (await isInUse(host)) return after(WHILE_IN_USE_MS, pruneOnceFree);
    await compactWith(host, (event, interrupt) => pruneIfCold(host, event, options, interrupt), { isUnasked: true });
  }

  askOnceExpired().catch(() => undefined);
}

/** In milliseconds. There is none if nothing is cached, or the host does not say. */
async function cacheTimeLeft(host: Host): Promise<number | undefined> {
  const expiresAt = (await host.session.usage()).promptCache?.expiresAt;
  return expiresAt === undefined ? undefined : expiresAt - (await host.clock.now());
}

/** Whether no request and no compaction has come since the cache expired. A compaction leaves the size unknown. */
async function isStillCold(host: Host): Promise<boolean> {
  const left = await cacheTimeLeft(host);
  return left !== undefined && left <= 0 && (await host.session.usage()).context.tokens !== undefined;
}

/** Whether a turn or an agent is running, a dialog is open, or the prompt box holds a draft. */
async function isInUse(host: Host): Promise<boolean> {
  return !(await isIdle(host)) || (await host.prompt.read()).text !== "";
}

const isIdle = async (host: Host): Promise<boolean> => (await host.session.info()).state?.status === "idle";

/** The host queues `/compact` behind a turn that starts at the same moment. */
async function pruneIfCold(
  host: Host,
  event: SessionCompactInput,
  options: PluginOptions,
  interrupt: AbortSignal,
): Promise<Outcome> {
  if (!(await isStillCold(host).catch(() => false))) return { skip: "the session is in use again" };
  return prune(host, { ...event, trigger: "plugin" }, options, interrupt, true);
}
