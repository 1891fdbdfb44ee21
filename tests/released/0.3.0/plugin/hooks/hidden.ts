// The checks on hidden content: what the model sees beyond the rows, and loses with the row that carries it.

import type { SessionMessage } from "./shapes.ts";
import {
  ATTACHMENTS,
  CLOSING_TAG,
  GUARD,
  OPENING_TAG,
  PASSING_REMINDERS,
  PROMPT_CONTEXT,
  QUOTE_TAG,
  RESENT_REMINDERS,
  RESTORED,
  ROUTINE_REMINDERS,
  type Seen,
  VERSIONED_REMINDERS,
} from "./wire.ts";

type Rows = readonly SessionMessage[];
/** What the model is sent between one reply and the next, and the rows that it may travel with. */
type UserTurn = { carriers: SessionMessage[]; texts: string[]; hasPastedMedia: boolean };

/** How far ahead a block of text is looked for among the rows. */
const LOOKAHEAD_ROWS = 64;
const MARKER = new RegExp(GUARD.markerPattern, "u");
const PROMPT_CONTEXT_PATTERN = PROMPT_CONTEXT.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const QUOTATION = new RegExp(`(${PROMPT_CONTEXT_PATTERN}.*?)<${QUOTE_TAG}>.*</${QUOTE_TAG}>`, "s");
const REMINDER_OPENING = new RegExp(`^\\s*(${OPENING_TAG})?\\s*(${PROMPT_CONTEXT_PATTERN})?`);

/** The daemon reads half a surrogate pair as U+FFFD. `claude plugin validate` does not know `toWellFormed`. */
export const wellFormed = (text: string): string => text.replace(/\p{Surrogate}/gu, "\uFFFD");

export const isRestored = (row: SessionMessage): boolean => row.role === "user" && row.text.startsWith(RESTORED);
const restoredTexts = (rows: Rows): string[] => rows.filter(isRestored).map(({ text }) => wellFormed(text));

/** Whether the text is one reminder that holds no word of a person's or the model's. */
function isMachineMade(text: string): boolean {
  const [body = "", ...others] = reminders(text).filter(Boolean);
  return others.length === 0 && opensWith(body, [...ATTACHMENTS, ...PASSING_REMINDERS, ...ROUTINE_REMINDERS]);
}

/** A restored row holds nothing but what the host itself had attached. An undo may also bring back what was cut of that. */
export function restoresOnlyHidden(before: Rows, after: Rows, view: Seen[], isUndo: boolean): boolean {
  const hidden = wellFormed([...view.map(textOf), ...restoredTexts(before)].join("\n"));
  const known = new Set(hidden.split("\n"));
  const texts = restoredTexts(after).filter((text) => !(isUndo && isMachineMade(text)));
  // A long line that was split ends and starts in an ellipsis.
  const isThere = (line: string): boolean => known.has(line) || hidden.includes(line.replace(/^…|…$/g, ""));
  const isOwn = (line: string): boolean => /^\[fjcd [^\]]*\]$/.test(line);
  const pieces = (line: string): string[] => line.split(MARKER);
  return texts.flatMap((text) => text.split("\n")).every((line) => isOwn(line) || pieces(line).every(isThere));
}

/**
 * Each reminder keeps the row that carries it, is put back as text, has a later version, or will be sent again.
 * An attached file or output may be shortened, and a reminder of a passing state may go.
 * `uncut` is `after` with its machine output whole, since the view shows a row's own text too.
 */
export function keepsHidden(before: Rows, after: Rows, uncut: Rows, view: Seen[]): boolean {
  const untouched = new Set(after);
  const userText = wellFormed(uncut.map(({ role, text }) => (role === "user" ? text : "")).join("\n"));
  const laterSubjects = new Set<string>();
  const mayGo = (body: string): boolean =>
    opensWith(body, [...ROUTINE_REMINDERS, ...RESENT_REMINDERS, ...PASSING_REMINDERS]) ||
    (opensWith(body, ATTACHMENTS) && userText.includes(wellFormed(body.split("\n")[0] ?? ""))) ||
    laterSubjects.has(subjectOf(body)) ||
    userText.includes(wellFormed(body));

  for (const { carriers, texts, hasPastedMedia } of userTurnsOf(before, view).reverse()) {
    const isCarried = carriers.every((row) => untouched.has(row));
    if (hasPastedMedia && !isCarried) return false;
    for (const body of texts.flatMap(reminders).reverse()) {
      if (!isCarried && !mayGo(body)) return false;
      laterSubjects.add(subjectOf(body));
    }
  }
  // The view may not reach back to all that earlier prunes put back.
  return restoredTexts(before.filter((row) => !untouched.has(row)))
    .flatMap(reminders)
    .every((body) => mayGo(body));
}

const opensWith = (body: string, openings: string[]): boolean => openings.some((start) => body.startsWith(start));

/** A later reminder with the same subject replaces this one: a skill's or a file's first line, or else all of it. */
const subjectOf = (body: string): string => (opensWith(body, VERSIONED_REMINDERS) ? (body.split("\n")[0] ?? "") : body);

function textOf(seen: Seen): string {
  if (seen.kind === "result") return seen.beyond ?? "";
  return seen.kind === "text" ? seen.text : "";
}

function userTurnsOf(rows: Rows, view: Seen[]): UserTurn[] {
  const rowOfResult = new Map<string, number>();
  for (const [at, row] of rows.entries()) {
    for (const result of row.toolResults ?? []) rowOfResult.set(result.tool_use_id, at);
  }
  const groups: Seen[][] = [[]];
  for (const seen of view) {
    if (seen.kind === "reply") groups.push([]);
    else groups.at(-1)?.push(seen);
  }

  let next = 0;
  return groups.map((group) => {
    const resultRows = group.map((seen) => (seen.kind === "result" ? (rowOfResult.get(seen.id) ?? -1) : -1));
    const lastResult = Math.max(-1, ...resultRows);
    const carriers = lastResult < 0 ? [] : rows.slice(lastResult, lastResult + 1);
    let from = Math.max(next, lastResult);
    next = Math.max(next, lastResult + 1);
    for (const seen of group) {
      const own = seen.kind === "text" ? ownRow(rows, from, seen.text.trim()) : undefined;
      if (own === undefined) continue;
      carriers.push(...rows.slice(own, own + 1));
      from = own;
      next = own + 1;
    }
    return { carriers, texts: group.map(textOf), hasPastedMedia: group.some(({ kind }) => kind === "media") };
  });
}

/** The row whose own text this block is. It cannot lie beyond the next call. */
function ownRow(rows: Rows, from: number, block: string): number | undefined {
  for (const [offset, row] of rows.slice(from, from + LOOKAHEAD_ROWS).entries()) {
    if (row.toolUses.length > 0) return undefined;
    const isOwn = row.role === "user" && isRestored(row) === block.startsWith(RESTORED) && row.text.includes(block);
    if (isOwn) return from + offset;
  }
  return undefined;
}

/** What each reminder in a text says, less fjcd's own quotation of the archive. */
function reminders(text: string): string[] {
  const body = (reminder: string): string => reminder.replace(QUOTATION, "$1").replace(REMINDER_OPENING, "").trim();
  return text.replace(RESTORED, "").split(CLOSING_TAG).map(body);
}
