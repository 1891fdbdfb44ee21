// Text for the person, whichever host shows it.

import type { CompactAnswer, Decision, Options } from "./wire.ts";

/** Sets a call off from the words around it. */
type Quote = (text: string) => string;

const LISTED_CALLS = 10;
const TARGET_CHARS = 60;
const TOAST_CHARS = 400;

/** A reason may quote the conversation, whose control codes must not reach a terminal. */
export const asToast = (text: string): string =>
  String(text)
    .replace(/\p{Cc}+/gu, " ")
    .slice(0, TOAST_CHARS);

export const withoutControlCodes = (text: string): string => text.replace(/[^\P{Cc}\n]/gu, " ");

/** What a prune would cut, given the answer to a request with `preview`. */
export function describePreview(answer: CompactAnswer, options: Options, quote: Quote): string {
  const mayAskJev = Boolean(options.apiKey) && options.judge !== "local";
  const closing = `Nothing has changed.${mayAskJev ? " This is the local judge's view; Jev may keep more." : ""}`;
  return [...describe(answer, quote), closing].join("\n");
}

function describe({ outcome, reason, kept, decisions, stats }: CompactAnswer, quote: Quote): string[] {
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
    ...cut.slice(0, LISTED_CALLS).map((decision) => describeCall(decision, quote)),
  ];
  if (cut.length > LISTED_CALLS) lines.push(`  and ${cut.length - LISTED_CALLS} smaller ones`);
  return lines;
}

function describeCall(decision: Decision, quote: Quote): string {
  const letters = [...(decision.target ?? "")];
  // A path is known by its end, and a command by its start.
  const part = letters[0] === "/" ? ["…", ...letters.slice(-TARGET_CHARS)] : [...letters.slice(0, TARGET_CHARS), "…"];
  const target = (letters.length > TARGET_CHARS ? part : letters).join("");
  return `  ${decision.action.padEnd(7)} ${thousands(freed(decision)).padStart(6)} characters  ${quote(`${decision.tool} ${target}`)}`;
}

const freed = ({ charsBefore, charsAfter }: Decision): number => charsBefore - charsAfter;
const thousands = (count: number): string => `${(count / 1000).toFixed(1)}k`;
