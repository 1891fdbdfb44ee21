// Guesses how a compaction will end, before it starts.

import type { PluginOptions, SessionCompactInput } from "claude-code";
import { picksOf } from "./asking.ts";
import { ask } from "./daemon.ts";
import type { Host } from "./host.ts";
import { HOOKS_ONLY } from "./precompact.ts";
import { gather } from "./request.ts";

/**
 * How many rows a summary will get. What a PreCompact hook prints reaches only the summary that it ran for, so with
 * such a hook it pays to look ahead.
 */
export async function rowsToSummarise(host: Host, event: SessionCompactInput, options: PluginOptions): Promise<number> {
  try {
    if (!(await mayHaveHooks(host))) return HOOKS_ONLY;
    const request = await gather(host, event, options);
    const { keptAfter } = await ask(host, "forecast", request);
    if (keptAfter) return keptAfter;
    const picks = event.agentId ? {} : (await picksOf(host)).fields;
    const { outcome, kept } = await ask(host, "compact", { ...request, ...picks, preview: true });
    return outcome === "pruned" ? HOOKS_ONLY : (kept?.after ?? event.messages.length);
  } catch {
    return event.messages.length;
  }
}

/** The settings do not show the hooks of other plugins. */
async function mayHaveHooks(host: Host): Promise<boolean> {
  const { hooks, enabledPlugins } = (await host.settings.read()) as Record<string, Record<string, unknown> | undefined>;
  const others = Object.entries(enabledPlugins ?? {}).filter(([id, isOn]) => isOn && !id.startsWith("fjcd@"));
  return Boolean(hooks?.PreCompact) || others.length > 0;
}
