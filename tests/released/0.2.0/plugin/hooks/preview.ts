// Says what a prune would cut now.

import type { PluginOptions } from "claude-code";
import { gather } from "./compact.ts";
import { currentRows } from "./current.ts";
import { ask } from "./daemon.ts";
import type { Host } from "./host.ts";
import { describePreview } from "./wording.ts";

export async function preview(host: Host, instructions: string, options: PluginOptions): Promise<string> {
  const messages = await currentRows(host);
  if (messages.length === 0) return "There is nothing to prune yet.";
  const request = await gather(host, { trigger: "manual", messages, instructions }, options);
  const answer = await ask(host, "compact", { ...request, preview: true });
  return describePreview(answer, request.options ?? {}, asCode);
}

/** The host shows a command's text as Markdown. */
function asCode(text: string): string {
  let fence = "`";
  while (text.includes(fence)) fence += "`";
  return fence === "`" ? `${fence}${text}${fence}` : `${fence} ${text} ${fence}`;
}
