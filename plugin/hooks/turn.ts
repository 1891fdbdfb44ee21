// Reports the context's size to the daemon, which says when to compact.

import type { PluginOptions } from "claude-code";
import { ask } from "./daemon.ts";
import { contextOf, optionsOf, sessionOf } from "./gather.ts";
import type { Host } from "./host.ts";
import type { TurnRequest } from "./wire.ts";

/** Returns whether a compaction is due. */
export async function reportTurn(host: Host, passive: boolean, options: PluginOptions): Promise<boolean> {
  return (await ask(host, "turn", { ...(await turnOf(host, options)), passive })).compact;
}

/** Returns whether a prune is due. */
export async function reportExpiredCache(host: Host, options: PluginOptions): Promise<boolean> {
  // To an older daemon this is a turn like any other, and `passive` keeps it from using up its trigger.
  const turn = { ...(await turnOf(host, options)), passive: true, cacheExpired: true };
  return (await ask(host, "turn", turn)).prune === true;
}

async function turnOf(host: Host, options: PluginOptions): Promise<TurnRequest> {
  return {
    ...(await sessionOf(host)),
    context: await contextOf(host),
    options: await optionsOf(host, options),
  };
}
