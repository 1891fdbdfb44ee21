// Whether a call would write or run one of fjcd's markers. It is `check_call` of engine/src/note/guard.rs, and knows
// no host.

import { GUARD, RECALL_TOOL } from "./wire.ts";

/** Names of tools and of their inputs' keys, in any case and with any separators. `GUARD.tools` has all that fjcd knows. */
export type ToolNames = typeof GUARD.tools;
/** Gives a file's text, and rejects if there is none. */
export type ReadFile = (path: string) => Promise<string>;
type Input = Record<string, unknown>;

const MARKER = new RegExp(GUARD.markerPattern, "gu");
const SEARCH = new RegExp(GUARD.searchPattern, "u");

/**
 * The error to give the model instead of running this call, if any. Only an input with a marker has a file read. A
 * marker in `typed`, the user's own words, may be written.
 */
export async function checkCall(
  tool: string,
  input: Input,
  readFile: ReadFile,
  names: ToolNames,
  typed = "",
): Promise<string | undefined> {
  const isEdit = isAmong(tool, names.editing);
  const replaced: string[] = [];
  const written: string[] = [];
  for (const [key, text] of stringsIn("", input)) {
    const found = isEdit && isAmong(key, names.oldTextKeys) ? replaced : written;
    for (const marker of findMarkers(text)) found.push(marker);
  }
  // An edit only succeeds if its old text is in the file, so it may reword the markers that it takes out.
  if (written.length <= replaced.length || onlyLooks(tool, input, names)) return undefined;
  const path = firstString(input, names.pathKeys);
  const file = path === undefined ? "" : await readFile(path).catch(() => "");
  const held = new Set([...replaced, ...findMarkers(file), ...findMarkers(typed)]);
  const marker = written.find((candidate) => !held.has(candidate));
  if (marker === undefined) return undefined;
  return GUARD.refusal.replace("{marker}", () => marker);
}

function findMarkers(text: string): string[] {
  if (!GUARD.markerHints.some((hint) => text.includes(hint))) return [];
  return text.replaceAll(GUARD.escapedEllipsis, "…").match(MARKER) ?? [];
}

/** Each string at any depth, with the nearest key above it. */
function* stringsIn(key: string, value: unknown): Generator<[string, string]> {
  if (typeof value === "string") {
    yield [key, value];
  } else if (Array.isArray(value)) {
    for (const item of value) yield* stringsIn(key, item);
  } else if (typeof value === "object" && value !== null) {
    for (const [name, item] of Object.entries(value)) yield* stringsIn(name, item);
  }
}

function onlyLooks(tool: string, input: Input, names: ToolNames): boolean {
  if (!isAmong(tool, names.shells)) return tool === RECALL_TOOL || isAmong(tool, names.looking);
  return SEARCH.test(firstString(input, names.commandKeys) ?? "");
}

/** Whether a list has this name, whatever its case and separators. */
export function isAmong(name: string, names: string[]): boolean {
  const plain = (text: string): string => text.replace(/[_-]/g, "").toLowerCase();
  return names.map(plain).includes(plain(name));
}

function firstString(input: Input, keys: string[]): string | undefined {
  const under = (wanted: string): unknown =>
    Object.entries(input).find(([key, value]) => isAmong(key, [wanted]) && value !== null)?.[1];
  return keys.map(under).find((value) => typeof value === "string");
}
