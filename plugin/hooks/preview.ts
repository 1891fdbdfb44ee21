// Says what a prune would cut now.

import type { PluginOptions } from "claude-code";
import { gather } from "./compact.ts";
import { currentRows } from "./current.ts";
import { ask } from "./daemon.ts";
import type { Host } from "./host.ts";
import type { CompactAnswer, Decision } from "./wire.ts";

const LISTED_CALLS = 10;
const TARGET_CHARS = 60;

export async function preview(host: Host, instructions: string, options: PluginOptions): Promise<string> {
  const messages = await currentRows(host);
  if (messages.length === 0) return "There is nothing to prune yet.";
  const request = await gather(host, { trigger: "manual", messages, instructions }, options);
  const answer = await ask(host, "compact", { ...request, preview: true });
  const mayAskJev = Boolean(request.options?.apiKey) && options.judge !== "local";
  const closing = `Nothing has changed.${mayAskJev ? " This is the local judge's view; Jev may keep more." : ""}`;
  return [...describe(answer), closing].join("\n");
}

function describe({ outcome, reason, kept, decisions, stats }: CompactAnswer): string[] {
  if (kept) return [`A compaction now would summarise the oldest part, and keep the newest turns: ${reason}.`];
  if (outcome !== "pruned") return [`A compaction now would end in the built-in summary: ${reason}.`];
  const { tokensBefore = 0, tokensAfter = 0 } = stats;
  const count = (wanted: Decision["action"]): number => decisions.filter(({ action }) => action === wanted).length;
  const pinned = decisions.filter(({ why }) => why === "pinned").length;
  const cut = decisions.filter(({ action }) => action !== "keep").sort((one, other) => freed(other) - freed(one));
  const lines = [
    `A prune now would free about ${thousands(tokensBefore - tokensAfter)} of ${thousands(tokensBefore)} tokens.`,
    `Old tool calls: ${count("drop")} dropped, ${count("shorten")} shortened, ${count("keep")} kept whole` +
      (pinned > 0 ? ` (${pinned} pinned).` : "."),
    ...cut.slice(0, LISTED_CALLS).map(describeCall),
  ];
  if (cut.length > LISTED_CALLS) lines.push(`  and ${cut.length - LISTED_CALLS} smaller ones`);
  return lines;
}

function describeCall(decision: Decision): string {
  const letters = [...(decision.target ?? "")];
  // A path is known by its end, and a command by its start.
  const part = letters[0] === "/" ? ["…", ...letters.slice(-TARGET_CHARS)] : [...letters.slice(0, TARGET_CHARS), "…"];
  const target = (letters.length > TARGET_CHARS ? part : letters).join("");
  return `  ${decision.action.padEnd(7)} ${thousands(freed(decision)).padStart(6)} characters  ${asCode(`${decision.tool} ${target}`)}`;
}

/** The host shows a command's text as Markdown. */
function asCode(text: string): string {
  let fence = "`";
  while (text.includes(fence)) fence += "`";
  return fence === "`" ? `${fence}${text}${fence}` : `${fence} ${text} ${fence}`;
}

const freed = ({ charsBefore, charsAfter }: Decision): number => charsBefore - charsAfter;
const thousands = (count: number): string => `${(count / 1000).toFixed(1)}k`;
