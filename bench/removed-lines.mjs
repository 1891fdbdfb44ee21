// Judges hints apart from the daemon, by playing a whole conversation's edits on the text that it showed of each file.

import { basename } from "node:path";

/** @typedef {{file: string, line: string, now: string[], isElsewhere: boolean}} Removed `now` is all that is known of the file. */

const GUTTER = /^ *\d+[\t→]/;
/** A shorter line, such as a closing brace, stands everywhere. */
const LEAST_CHARS = 12;

/** @type {(text: string) => string[]} */
const linesOf = (text) => text.split("\n").map((line) => line.trim());

/**
 * The lines that a change took out of a file, and that nothing later showed in it again.
 * @type {(calls: {tool: string, input: any, text: string, isError: boolean}[]) => Removed[]}
 */
export function removedLines(calls) {
  const files = new Map();
  for (const { tool, input, text } of calls.filter(({ input, isError }) => input.file_path && !isError)) {
    if (!files.has(input.file_path)) files.set(input.file_path, { parts: [], removed: new Set() });
    const file = files.get(input.file_path);
    const change = (parts, old = "") => {
      for (const line of linesOf([old, ...file.parts].join("\n"))) file.removed.add(line);
      for (const line of linesOf(parts.join("\n"))) file.removed.delete(line);
      file.parts = parts;
    };
    if (tool === "Write") change([input.content]);
    if (tool === "Read") {
      const numbered = text.split("\n").filter((line) => GUTTER.test(line));
      change([...file.parts, numbered.map((line) => line.replace(GUTTER, "")).join("\n")]);
    }
    for (const { old_string: old, new_string: now } of { Edit: [input], MultiEdit: input.edits }[tool] ?? []) {
      if (old) change([...file.parts.map((part) => part.replaceAll(old, () => now)), now], old);
    }
  }
  const listed = [...files].flatMap(([file, { removed, parts }]) =>
    [...removed].map((line) => ({ file, line, now: parts })),
  );
  const standing = new Set([...files.values()].flatMap(({ parts }) => linesOf(parts.join("\n"))));
  const long = listed.filter(({ line }) => line.length >= LEAST_CHARS);
  return long.map((gone) => ({ ...gone, isElsewhere: standing.has(gone.line) }));
}

/**
 * The hint's lines that show a removed line and do not say so. Under a call that names no file, such as a search, the
 * line may follow a path and a number. Without a path, it counts if the hint names its file or no other file has it.
 * @type {(hint: string, removed: Removed[]) => string[]}
 */
export function shownAsCurrent(hint, removed) {
  const wrong = [];
  let title = "";
  for (const shown of hint.replaceAll("‹", "<").split("\n")) {
    if (shown.startsWith("ref ")) title = shown;
    const path = /^ref \w+: (?:Read|Write|Edit|MultiEdit) (.*?)…?$/.exec(title)?.[1];
    const [, label, rest] = /^ {2}([\w ()]+): (.*)/.exec(shown) ?? [];
    if (!label || label.includes("old") || rest.startsWith("old_string: ")) continue;
    const text = rest
      .replace(/^(new_string|content): /, "")
      .replace(GUTTER, "")
      .trim();
    const bare = path ? text : text.replace(/^(\S+?[:-])?\d+[:-]/, "").trim();
    // The start of a long line is only wrong if the file no longer has that much of it.
    const start = bare.length > 100 && bare.endsWith("…") ? bare.slice(0, -1) : undefined;
    const isIt = ({ line, now }) =>
      line === bare || (start && line.startsWith(start) && !now.some((part) => part.includes(start)));
    const isNamed = ({ file }) => `${title}${text}`.includes(basename(file));
    const printedPath = /^([^\s:…]+\.\w+):\d+:/.exec(text)?.[1];
    const isOfFile = (gone) => {
      if (path) return gone.file.startsWith(path);
      return printedPath ? basename(printedPath) === basename(gone.file) : isNamed(gone) || !gone.isElsewhere;
    };
    if (removed.some((gone) => isIt(gone) && isOfFile(gone))) wrong.push(shown);
  }
  return wrong;
}
