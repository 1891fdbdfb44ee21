// Reports the context's size to the daemon, which says when to compact.

import type { PluginOptions } from "claude-code";
import { sessionOf } from "./basic-host.ts";
import { ask } from "./daemon.ts";
import { contextOf, dataRulesOf, type Limits, limitsOf, optionsOf } from "./gather.ts";
import type { Host } from "./host.ts";
import type { TurnAnswer, TurnRequest } from "./wire.ts";

/** By then the host has sent its request, and has nothing to do but wait for the model. */
const READ_AHEAD_AFTER_MS = 200;

/** For the turn in progress. */
let ahead: { timer: ReturnType<Host["clock"]["after"]>; limits?: Promise<Limits | undefined> } | undefined;

/** Reads the slow part of a turn's report while the model thinks. */
export function readAhead(host: Host): void {
  ahead?.timer.cancel();
  const read = (): void => {
    if (ahead) ahead.limits = limitsOf(host).catch(() => undefined);
  };
  ahead = { timer: host.clock.after(READ_AHEAD_AFTER_MS, read) };
}

function takeLimits(): Promise<Limits | undefined> | undefined {
  const taken = ahead;
  ahead = undefined;
  if (!taken?.limits) taken?.timer.cancel();
  return taken?.limits;
}

export async function reportTurn(host: Host, passive: boolean, options: PluginOptions): Promise<TurnAnswer> {
  return ask(host, "turn", { ...(await turnOf(host, options)), passive });
}

export async function reportExpiredCache(host: Host, options: PluginOptions): Promise<TurnAnswer> {
  return ask(host, "turn", { ...(await turnOf(host, options)), cacheExpired: true });
}

async function turnOf(host: Host, options: PluginOptions): Promise<TurnRequest> {
  const limits = await takeLimits();
  const [session, context, withKey, dataRules] = await Promise.all([
    sessionOf(host),
    contextOf(host, limits),
    optionsOf(host, options),
    dataRulesOf(host),
  ]);
  return { ...session, context, options: withKey, dataRules };
}
