// Checks an answer before it replaces a history, so that a faulty daemon costs a summary and never a conversation.

import type { SessionMessage, ToolResultSummary, ToolUseSummary } from "claude-code";
import { isRestored, keepsHidden, mended, restored, restoresOnlyHidden } from "./hidden.ts";
import type { CompactAnswer, Seen } from "./wire.ts";

type Rows = readonly SessionMessage[];
type Pair = { calls: ToolUseSummary[]; results: ToolResultSummary[] };

const LOADERS = ["Skill", "ToolSearch"];

/** The history that the slots stand for. Untouched rows are the very objects that the host gave, as it requires. */
export function checkedHistory(before: Rows, answer: CompactAnswer, view: Seen[], newest: number): Rows {
  const { messages: slots, routine = [] } = answer;
  const after = (Array.isArray(slots) ? slots : []).map((slot) => (typeof slot === "number" ? before[slot] : slot));
  if (after.length === 0 || !after.every(isRow)) throw new Error("the daemon's answer is no conversation");
  const [old, now] = [pairsOf(before), pairsOf(after)];
  const damage =
    (prose(before) !== prose(after) && "changes a prompt or reply") ||
    (!isWithin(sequence(after), sequence(before)) && "reorders the conversation") ||
    (!pairsHold(old, now, after) && "parts a call from its result") ||
    (!protectedIds(before, old, newest).every((id) => isSame(old.get(id), now.get(id))) &&
      "changes a protected call") ||
    (!(restoresOnlyHidden(before, after, view) && isWithin(restored(before), restored(after))) &&
      "changes what the user attached") ||
    (!keepsHidden(before, after, view, routine) && "loses what the user attached");
  if (damage) throw new Error(`the daemon's answer ${damage}`);
  return after;
}

function isRow(row: SessionMessage | undefined): row is SessionMessage {
  const hasParts = typeof row?.text === "string" && Array.isArray(row.toolUses);
  return hasParts && ["user", "assistant"].includes(row.role) && row.toolResults !== null;
}

const spoken = (rows: Rows): Rows => rows.filter((row) => row.text !== "" && !isRestored(row));

/** Texts of one speaker in a row may have been joined by a blank line. */
function prose(rows: Rows): string {
  const part = (row: SessionMessage, at: number, all: Rows): string =>
    `${all[at - 1]?.role === row.role ? "\n\n" : `\0${row.role}\0`}${row.text}`;
  return mended(spoken(rows).map(part).join(""));
}

/** Each call, with the number of prompts before it. */
function sequence(rows: Rows): string[] {
  let prompts = 0;
  return rows.flatMap((row) => {
    prompts += Number(row.role === "user" && spoken([row]).length > 0);
    return row.toolUses.map(({ tool_use_id, tool }) => `${prompts} ${tool} ${tool_use_id}`);
  });
}

function isWithin(part: string[], whole: string[]): boolean {
  return whole.reduce((found, item) => found + Number(item === part[found]), 0) === part.length;
}

function pairsOf(rows: Rows): Map<string, Pair> {
  const pairs = new Map<string, Pair>();
  const pair = (id: string): Pair => pairs.get(id) ?? (pairs.set(id, { calls: [], results: [] }).get(id) as Pair);
  for (const row of rows) {
    for (const call of row.toolUses) pair(call.tool_use_id).calls.push(call);
    for (const result of row.toolResults ?? []) pair(result.tool_use_id).results.push(result);
  }
  return pairs;
}

/** What is left of a pair is all of it, with its result after its call and before the next prompt. */
function pairsHold(old: Map<string, Pair>, now: Map<string, Pair>, after: Rows): boolean {
  const count = (pair?: Pair): string => `${pair?.calls.length} ${pair?.results.length}`;
  const open = new Set<string>();
  const follows = ({ tool_use_id: id }: ToolResultSummary): boolean => open.delete(id) || count(old.get(id)) !== "1 1";
  const inOrder = after.every((row) => {
    for (const call of row.toolUses) open.add(call.tool_use_id);
    return (row.toolResults ?? []).every(follows);
  });
  return inOrder && [...now].every(([id, pair]) => count(pair) === count(old.get(id)));
}

function protectedIds(rows: Rows, pairs: Map<string, Pair>, newest: number): string[] {
  const edges = rows.filter((_, at) => at === 0 || at >= rows.length - newest);
  const isOdd = ([, { calls, results }]: [string, Pair]): boolean =>
    calls.length !== 1 || results.length !== 1 || calls.some(({ tool }) => LOADERS.includes(tool));
  return [...pairsOf(edges).keys(), ...[...pairs].filter(isOdd).map(([id]) => id)];
}

/** A result with no text, such as an image, gets a note where the host needs every row rebuilt. */
function isSame(old?: Pair, now?: Pair): boolean {
  const mend = (_: string, value: unknown): unknown => (typeof value === "string" ? mended(value) : value);
  const inputs = (pair?: Pair): string => JSON.stringify(pair?.calls.map(({ input }) => input) ?? null, mend);
  const stays = ({ text }: ToolResultSummary, at: number): boolean =>
    text === "" || mended(text) === mended(now?.results[at]?.text ?? "");
  return inputs(old) === inputs(now) && (old?.results ?? []).every(stays);
}
