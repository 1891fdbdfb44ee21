// Reports the context's size to the daemon, which says when to compact.

import type { PluginOptions } from "claude-code";
import { ask } from "./daemon.ts";
import { contextOf, optionsOf, sessionOf } from "./gather.ts";
import type { Host } from "./host.ts";

/** Returns whether a compaction is due. */
export async function reportTurn(host: Host, passive: boolean, options: PluginOptions): Promise<boolean> {
  const turn = {
    ...(await sessionOf(host)),
    context: await contextOf(host),
    passive,
    options: await optionsOf(host, options),
  };
  return (await ask(host, "turn", turn)).compact;
}
