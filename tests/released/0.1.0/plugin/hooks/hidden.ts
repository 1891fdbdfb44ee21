// The checks on hidden content: what the model sees beyond the rows, and loses with the row that carries it.

import type { SessionMessage } from "claude-code";
import { RESTORED, type Seen } from "./wire.ts";

type Rows = readonly SessionMessage[];
/** The ids of a reply's results, and all the text between that reply and the next. */
type Turn = { results: string[]; texts: string[] };

const QUOTATION = /(prompt\.submit hook additional context:.*?)<fjcd-archive>.*<\/fjcd-archive>/s;

/** The daemon reads half a surrogate pair as U+FFFD. */
export const mended = (text: string): string => text.replace(/\p{Cs}/gu, "\ufffd");

export const isRestored = (row: SessionMessage): boolean => row.role === "user" && row.text.startsWith(RESTORED);
export const restored = (rows: Rows): string[] => rows.filter(isRestored).map(({ text }) => mended(text));

/** A restored row holds nothing but what the host itself had attached. */
export function restoresOnlyHidden(before: Rows, after: Rows, view: Seen[]): boolean {
  const hidden = mended([...turnsOf(view).flatMap(({ texts }) => texts), ...restored(before)].join("\n"));
  const lines = new Set(restored(after).flatMap((text) => text.split("\n")));
  return [...lines].every((line) => /^\[fjcd [^\]]*\]$/.test(line) || hidden.includes(line));
}

/** Each reminder that is not routine keeps the row that carries it, or is in the text of a user's row. */
export function keepsHidden(before: Rows, after: Rows, view: Seen[], routine: string[]): boolean {
  const untouched = new Set(after);
  const places = before.flatMap((row, at) =>
    (row.toolResults ?? []).map(({ tool_use_id }) => [tool_use_id, at] as const),
  );
  const rowOf = new Map(places);
  const keepsPrompts = before.every((row) => row.role !== "user" || row.toolResults?.length || untouched.has(row));
  const keepsCarrier = ({ results }: Turn): boolean => {
    const last = before[Math.max(...results.map((id) => rowOf.get(id) ?? -1))];
    return last ? untouched.has(last) : keepsPrompts;
  };
  const said = mended(after.map(({ role, text }) => (role === "user" ? text : "")).join("\n"));
  const stays = (body: string): boolean =>
    routine.some((start) => body.startsWith(start)) || said.includes(mended(body));
  return turnsOf(view).every((turn) => keepsCarrier(turn) || turn.texts.flatMap(reminders).every(stays));
}

function turnsOf(view: Seen[]): Turn[] {
  let turn: Turn = { results: [], texts: [] };
  const turns = [turn];
  for (const seen of view) {
    if (seen.kind === "reply") {
      turn = { results: [], texts: [] };
      turns.push(turn);
    }
    if (seen.kind === "result") turn.results.push(seen.id);
    if (seen.kind === "result" || seen.kind === "text") turn.texts.push("text" in seen ? seen.text : seen.beyond);
  }
  return turns;
}

/** What each reminder in a text says, less fjcd's own quotation of the archive. */
function reminders(text: string): string[] {
  const body = (reminder: string): string =>
    reminder
      .replace(QUOTATION, "$1")
      .replace(/^\s*(<system-reminder>)?\s*(prompt\.submit hook additional context:)?/, "")
      .trim();
  return text.split("</system-reminder>").map(body);
}
