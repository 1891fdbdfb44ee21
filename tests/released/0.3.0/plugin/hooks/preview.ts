// Says what a prune would cut now.

import type { PluginOptions, SessionCompactInput } from "claude-code";
import { picksOf } from "./asking.ts";
import { currentRows } from "./current.ts";
import { ask } from "./daemon.ts";
import type { Host } from "./host.ts";
import { gather } from "./request.ts";
import type { CompactAnswer } from "./wire.ts";
import { describePreview } from "./wording.ts";

/** There is no answer for an empty conversation. */
async function askForPreview(
  host: Host,
  event: Omit<SessionCompactInput, "messages">,
  options: PluginOptions,
): Promise<CompactAnswer | undefined> {
  const messages = await currentRows(host);
  if (messages.length === 0) return undefined;
  const request = await gather(host, { ...event, messages }, options);
  return ask(host, "compact", { ...request, ...(await picksOf(host)).fields, preview: true });
}

/** A compaction runs the user's hooks even if nothing comes of it, so one that can be left out is previewed first. */
export async function wouldPrune(host: Host, options: PluginOptions): Promise<boolean> {
  return (await askForPreview(host, { trigger: "plugin" }, options))?.outcome === "pruned";
}

export async function preview(host: Host, instructions: string, options: PluginOptions): Promise<string> {
  const answer = await askForPreview(host, { trigger: "manual", instructions }, options);
  return answer ? describePreview(answer, asCode) : "There is nothing to prune yet.";
}

/** The host shows a command's text as Markdown. */
function asCode(text: string): string {
  let fence = "`";
  while (text.includes(fence)) fence += "`";
  return fence === "`" ? `${fence}${text}${fence}` : `${fence} ${text} ${fence}`;
}
