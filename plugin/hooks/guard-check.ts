// Whether a call would write or run one of fjcd's markers. It is `check_call` of engine/src/note/guard.rs, and knows
// no host.

import { GUARD, RECALL_TOOL } from "./wire.ts";

/** A host's names for its tools and for the keys of their inputs. */
export type ToolNames = typeof GUARD.tools;
/** Gives a file's text, and rejects if there is none. */
export type ReadFile = (path: string) => Promise<string>;
type Input = Record<string, unknown>;

const MARKER = new RegExp(GUARD.markerPattern, "gu");
const SEARCH = new RegExp(GUARD.searchPattern, "u");

/** The error to give the model instead of running this call, if any. Only an input with a marker has a file read. */
export async function checkCall(
  tool: string,
  input: Input,
  readFile: ReadFile,
  names: ToolNames,
): Promise<string | undefined> {
  const replaced: string[] = [];
  const written: string[] = [];
  for (const [key, text] of stringsIn("", input)) {
    const found = key === names.oldTextKey && names.editing.includes(tool) ? replaced : written;
    for (const marker of findMarkers(text)) found.push(marker);
  }
  // An edit only succeeds if its old text is in the file, so it may reword the markers that it takes out.
  if (written.length <= replaced.length || onlyLooks(tool, input, names)) return undefined;
  const path = names.pathKeys.map((key) => input[key]).find((value) => typeof value === "string");
  const file = path === undefined ? "" : await readFile(path).catch(() => "");
  const held = new Set([...replaced, ...findMarkers(file)]);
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
  if (tool !== names.shell) return tool === RECALL_TOOL || names.looking.includes(tool);
  const command = input[names.commandKey];
  return typeof command === "string" && SEARCH.test(command);
}
