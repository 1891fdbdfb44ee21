// Text for the person, whichever host shows it.

import type { CompactAnswer, Decision, Report } from "./wire.ts";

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

/** Such as "52.0k to 21.3k tokens, by the local judge". */
export function sizesAndJudge({ stats, judge }: CompactAnswer | Report): string {
  const sizes = `${thousands(stats.tokensBefore ?? 0)} to ${thousands(stats.tokensAfter ?? 0)} tokens`;
  return `${sizes}, by ${stats.picks ? "Claude's picks and " : ""}${judge === "jev" ? "Jev" : "the local judge"}`;
}

/** The line that a prune leaves in the scrollback. */
export function describePrune(answer: CompactAnswer, isSubagent: boolean): string {
  const what = `Pruned ${isSubagent ? "a subagent " : ""}from ${sizesAndJudge(answer)}.`;
  if (isSubagent) return answer.id ? `${what} To look: fjcd show ${answer.id}` : what;
  const isArchived = answer.decisions.some(({ ref }) => ref);
  return `${what} /fjcd shows what stayed${isArchived ? "; /fjcd undo puts the rest back" : ""}.`;
}

/** What a prune would cut, given the answer to a request with `preview`. */
export function describePreview({ outcome, toast, decisions }: CompactAnswer, quote: Quote): string {
  return [toast, ...(outcome === "pruned" ? describeCalls(decisions, quote) : []), "Nothing has changed."].join("\n");
}

function describeCalls(decisions: Decision[], quote: Quote): string[] {
  const count = (wanted: Decision["action"]): number => decisions.filter(({ action }) => action === wanted).length;
  const pinned = decisions.filter(({ why }) => why === "pinned").length;
  const cut = decisions.filter(({ action }) => action !== "keep").sort((one, other) => freed(other) - freed(one));
  const lines = [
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
export const thousands = (count: number): string => `${(count / 1000).toFixed(1)}k`;
