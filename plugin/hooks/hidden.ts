// The checks on hidden content: what the model sees beyond the rows, and loses with the row that carries it.

import type { SessionMessage } from "claude-code";
import { CLOSING_TAG, OPENING_TAG, PROMPT_CONTEXT, QUOTE_TAG, RESTORED, type Seen } from "./wire.ts";

type Rows = readonly SessionMessage[];
/** The ids of a reply's results, and all the text between that reply and the next. */
type Turn = { results: string[]; texts: string[] };

const PROMPT_CONTEXT_PATTERN = PROMPT_CONTEXT.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const QUOTATION = new RegExp(`(${PROMPT_CONTEXT_PATTERN}.*?)<${QUOTE_TAG}>.*</${QUOTE_TAG}>`, "s");
const REMINDER_OPENING = new RegExp(`^\\s*(${OPENING_TAG})?\\s*(${PROMPT_CONTEXT_PATTERN})?`);

/** The daemon reads half a surrogate pair as U+FFFD. */
export const wellFormed = (text: string): string => text.replace(/\p{Cs}/gu, "\ufffd");

export const isRestored = (row: SessionMessage): boolean => row.role === "user" && row.text.startsWith(RESTORED);
export const restoredTexts = (rows: Rows): string[] => rows.filter(isRestored).map(({ text }) => wellFormed(text));

/** A restored row holds nothing but what the host itself had attached. */
export function restoresOnlyHidden(before: Rows, after: Rows, view: Seen[]): boolean {
  const hidden = wellFormed([...turnsOf(view).flatMap(({ texts }) => texts), ...restoredTexts(before)].join("\n"));
  const lines = new Set(restoredTexts(after).flatMap((text) => text.split("\n")));
  return [...lines].every((line) => /^\[fjcd [^\]]*\]$/.test(line) || hidden.includes(line));
}

/** Each reminder that is not routine keeps the row that carries it, or is in the text of a user's row. */
export function keepsHidden(before: Rows, after: Rows, view: Seen[], routine: string[]): boolean {
  const untouched = new Set(after);
  const rowOf = new Map<string, number>();
  for (const [at, row] of before.entries()) {
    for (const result of row.toolResults ?? []) rowOf.set(result.tool_use_id, at);
  }
  const keepsPrompts = before.every((row) => row.role !== "user" || row.toolResults?.length || untouched.has(row));
  const keepsLastRow = ({ results }: Turn): boolean => {
    const last = before[Math.max(...results.map((id) => rowOf.get(id) ?? -1))];
    return last ? untouched.has(last) : keepsPrompts;
  };
  const userText = wellFormed(after.map(({ role, text }) => (role === "user" ? text : "")).join("\n"));
  const stays = (body: string): boolean =>
    routine.some((start) => body.startsWith(start)) || userText.includes(wellFormed(body));
  return turnsOf(view).every((turn) => keepsLastRow(turn) || turn.texts.flatMap(reminders).every(stays));
}

function turnsOf(view: Seen[]): Turn[] {
  let turn: Turn = { results: [], texts: [] };
  const turns = [turn];
  for (const seen of view) {
    if (seen.kind === "reply") {
      turn = { results: [], texts: [] };
      turns.push(turn);
    }
    if (seen.kind === "result") {
      turn.results.push(seen.id);
      turn.texts.push(seen.beyond ?? "");
    }
    if (seen.kind === "text") turn.texts.push(seen.text);
  }
  return turns;
}

/** What each reminder in a text says, less fjcd's own quotation of the archive. */
function reminders(text: string): string[] {
  const body = (reminder: string): string => reminder.replace(QUOTATION, "$1").replace(REMINDER_OPENING, "").trim();
  return text.split(CLOSING_TAG).map(body);
}
