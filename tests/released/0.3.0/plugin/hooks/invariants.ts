// Checks an answer before it replaces a history, so that a faulty daemon costs a summary and never a conversation.

import { isRestored, keepsHidden, restoresOnlyHidden, wellFormed } from "./hidden.ts";
import { followsItsCommand, isShortened } from "./machine-output.ts";
import type { SessionMessage, ToolResultSummary, ToolUseSummary } from "./shapes.ts";
import { type Kept, LOADING_TOOLS, NOT_TYPED, type Row, type Seen } from "./wire.ts";

type Rows = readonly SessionMessage[];
/** What the plugin itself told the daemon: one row for each of the host's, and the view. */
export type Asked = { messages: Row[]; host: { view: Seen[] } };
/** The calls and results that share an id. Normally that is one of each. */
type Pair = { calls: ToolUseSummary[]; results: ToolResultSummary[] };

/** The history that the answer stands for. Untouched rows are the very objects that the host gave, as it requires. */
export function checkedHistory<R extends SessionMessage>(
  before: readonly R[],
  messages: unknown,
  request: Asked,
  newest: number,
): R[] {
  return checked(before, messages, (after) => findDamage(before, after, request, newest));
}

/** Like `checkedHistory`, for an answer that takes a prune back. */
export function checkedUndo<R extends SessionMessage>(before: readonly R[], messages: unknown, request: Asked): R[] {
  return checked(before, messages, (after) => findUndoDamage(before, after, request));
}

function checked<R extends SessionMessage>(
  before: readonly R[],
  messages: unknown,
  damageOf: (after: Rows) => string | undefined,
): R[] {
  const slots = Array.isArray(messages) ? messages : [];
  const after: unknown[] = slots.map((slot) => (typeof slot === "number" ? before[slot] : slot));
  if (after.length === 0 || !after.every(isRow<R>)) throw new Error("the daemon's answer is no conversation");
  const damage = damageOf(after);
  if (damage) throw new Error(`the daemon's answer ${damage}`);
  return after;
}

/** The rows that are to follow a summary of the oldest part. Together with that part, they have to pass as a prune. */
export function checkedNewest<R extends SessionMessage>(
  before: readonly R[],
  { after, messages, pinned = [] }: Kept,
  request: Asked,
  newest: number,
): R[] {
  const older = Array.from(before.slice(0, after), (_, at) => at);
  const kept = checkedHistory(before, [...older, ...messages], request, newest).slice(older.length);
  const keptIds = pairsOf(kept);
  const isParted = [...pairsOf(before.slice(0, after)).keys()].some((id) => keptIds.has(id));
  if (isParted) throw new Error("the daemon's answer parts a call from its result");
  if (older.length === 0 || kept.length === 0) throw new Error("the daemon's answer is no conversation");
  const olderPairs = pairsOf(before.slice(0, after));
  const carried = pinned.filter(isRow<R & Row>);
  const isAsItWas = ([id, { calls, results }]: [string, Pair]): boolean =>
    isOneCallAndResult({ calls, results }) &&
    inputsAsJson(olderPairs.get(id)) === inputsAsJson({ calls, results }) &&
    wellFormed(olderPairs.get(id)?.results[0]?.text ?? "").startsWith(wellFormed(results[0]?.text ?? ""));
  if (carried.some(({ text }) => text !== "") || ![...pairsOf(carried)].every(isAsItWas)) {
    throw new Error("the daemon's answer changes a pinned call");
  }
  return [...carried, ...kept];
}

/** How many of the newest rows have to stay as they are. With `cutRecent`, that is only what the model has yet to answer. */
export function protectedRows(rows: Rows, preserved: number, cutRecent = false): number {
  const unanswered = rows.length - rows.map(({ role }) => role).lastIndexOf("assistant") - 1;
  return cutRecent ? Math.min(preserved, unanswered) : preserved;
}

function findUndoDamage(before: Rows, after: Rows, request: Asked): string | undefined {
  // Where every row is rebuilt, a later notification gains its warning, which passes as a shortening.
  const asBefore = withOldOutput(before, after, request, (old, now) => isShortened(now, old) || isShortened(old, now));
  if (prose(before) !== prose(asBefore)) return "changes a prompt or reply";
  if (!isSubsequence(callOrder(before), callOrder(after))) return "loses or reorders a call";
  const oldPairs = pairsOf(before);
  const newPairs = pairsOf(after);
  const isWhole = ([id, pair]: [string, Pair]): boolean =>
    isOneCallAndResult(pair) || (oldPairs.has(id) && !isOneCallAndResult(oldPairs.get(id)));
  if (![...newPairs].every(isWhole) || !pairsAreWhole(newPairs, newPairs, after)) return "parts a call from its result";
  return findHiddenDamage(before, after, asBefore, request, true);
}

function findDamage(before: Rows, after: Rows, request: Asked, newest: number): string | undefined {
  const oldPairs = pairsOf(before);
  const newPairs = pairsOf(after);
  const uncut = withOldOutput(before, after, request, isShortened);
  if (prose(before) !== prose(uncut)) return "changes a prompt or reply";
  if (!isSubsequence(callOrder(after), callOrder(before))) return "reorders the conversation";
  if (!pairsAreWhole(oldPairs, newPairs, after)) return "parts a call from its result";
  for (const id of protectedIds(before, oldPairs, newest)) {
    if (!isUnchanged(oldPairs.get(id), newPairs.get(id))) return "changes a protected call";
  }
  return findHiddenDamage(before, after, uncut, request, false);
}

function findHiddenDamage(before: Rows, after: Rows, uncut: Rows, request: Asked, isUndo: boolean): string | undefined {
  const { view } = request.host;
  if (!restoresOnlyHidden(before, after, view, isUndo)) {
    return "changes what the user attached";
  }
  if (!keepsHidden(before, after, uncut, view)) return "loses what the user attached";
  const untouched = new Set(after);
  const losesBlock = (row: SessionMessage, at: number): boolean =>
    request.messages[at]?.block !== undefined && !untouched.has(row);
  if (before.some(losesBlock)) return "loses a block that fjcd does not understand";
  return undefined;
}

function isRow<R extends SessionMessage>(value: unknown): value is R {
  const row = value as SessionMessage | undefined;
  const hasParts = typeof row?.text === "string" && Array.isArray(row.toolUses);
  return hasParts && ["user", "assistant"].includes(row.role) && row.toolResults !== null;
}

const hasProse = (row: SessionMessage): boolean => row.text !== "" && !isRestored(row);

/** The new history, with the old row in place of each machine output whose change `isAllowed`. */
function withOldOutput(before: Rows, after: Rows, { messages }: Asked, isAllowed: typeof isShortened): Rows {
  const isUserText = (row: SessionMessage): boolean => row.role === "user" && hasProse(row);
  const oldRows = [...before.entries()].filter(([, row]) => isUserText(row)).values();
  return after.map((row) => {
    const [at = 0, old] = (isUserText(row) && oldRows.next().value) || [];
    if (!old || old === row) return row;
    const isNotification = messages[at]?.isNotification === true || old.text.startsWith(NOT_TYPED);
    const mayChange = isNotification ? row.text.startsWith(NOT_TYPED) : followsItsCommand(old, before[at - 1]);
    return mayChange && isAllowed(old.text, row.text) ? old : row;
  });
}

/** All prompts and replies as one text. Texts of one speaker in a row may have been joined by a blank line. */
function prose(rows: Rows): string {
  let text = "";
  let speaker: string | undefined;
  for (const row of rows.filter(hasProse)) {
    text += row.role === speaker ? "\n\n" : `\0${row.role}\0`;
    text += row.text;
    speaker = row.role;
  }
  return wellFormed(text);
}

/** Each call, with the number of prompts before it. */
function callOrder(rows: Rows): string[] {
  const calls: string[] = [];
  let prompts = 0;
  for (const row of rows) {
    if (row.role === "user" && hasProse(row)) prompts += 1;
    for (const { tool_use_id, tool } of row.toolUses) calls.push(`${prompts} ${tool} ${tool_use_id}`);
  }
  return calls;
}

function isSubsequence(part: string[], whole: string[]): boolean {
  let found = 0;
  for (const item of whole) {
    if (item === part[found]) found += 1;
  }
  return found === part.length;
}

function pairsOf(rows: Rows): Map<string, Pair> {
  const pairs = new Map<string, Pair>();
  const pairFor = (id: string): Pair => {
    const pair = pairs.get(id) ?? { calls: [], results: [] };
    pairs.set(id, pair);
    return pair;
  };
  for (const row of rows) {
    for (const call of row.toolUses) pairFor(call.tool_use_id).calls.push(call);
    for (const result of row.toolResults ?? []) pairFor(result.tool_use_id).results.push(result);
  }
  return pairs;
}

const isOneCallAndResult = (pair?: Pair): boolean => pair?.calls.length === 1 && pair.results.length === 1;

/** What is left of a pair is all of it, with its result after its call. */
function pairsAreWhole(oldPairs: Map<string, Pair>, newPairs: Map<string, Pair>, after: Rows): boolean {
  const unanswered = new Set<string>();
  for (const row of after) {
    for (const call of row.toolUses) unanswered.add(call.tool_use_id);
    for (const { tool_use_id: id } of row.toolResults ?? []) {
      const followsItsCall = unanswered.delete(id);
      if (!followsItsCall && isOneCallAndResult(oldPairs.get(id))) return false;
    }
  }
  for (const [id, { calls, results }] of newPairs) {
    const old = oldPairs.get(id);
    if (calls.length !== old?.calls.length || results.length !== old.results.length) return false;
  }
  return true;
}

/** The calls of the first and the newest rows, those that are no plain pair, and those that load a skill or tool. */
function protectedIds(rows: Rows, pairs: Map<string, Pair>, newest: number): string[] {
  const firstAndNewest = rows.filter((_, at) => at === 0 || at >= rows.length - newest);
  const ids = [...pairsOf(firstAndNewest).keys()];
  for (const [id, pair] of pairs) {
    if (!isOneCallAndResult(pair) || pair.calls.some(({ tool }) => LOADING_TOOLS.includes(tool))) ids.push(id);
  }
  return ids;
}

/** A result with no text, such as an image, gets a note where the host needs every row rebuilt. */
function isUnchanged(old?: Pair, now?: Pair): boolean {
  const keepsText = ({ text }: ToolResultSummary, at: number): boolean =>
    text === "" || wellFormed(text) === wellFormed(now?.results[at]?.text ?? "");
  return inputsAsJson(old) === inputsAsJson(now) && (old?.results ?? []).every(keepsText);
}

function inputsAsJson(pair?: Pair): string {
  const inputs = pair?.calls.map(({ input }) => input) ?? null;
  return JSON.stringify(inputs, (_, value) => (typeof value === "string" ? wellFormed(value) : value));
}
