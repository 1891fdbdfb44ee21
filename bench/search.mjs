// Prints the figures of docs/search.md: how often a search finds the right call, and whether hints are true.

import { readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { gunzipSync } from "node:zlib";
import { compact } from "../tests/support/daemon.mjs";
import { callsOf, resultsOf } from "../tests/support/rows.mjs";
import { parsed, Sandbox } from "../tests/support/sandbox.mjs";
import { baseline } from "./material.mjs";
import { removedLines, shownAsCurrent } from "./removed-lines.mjs";

/** @typedef {import("./material.mjs").Row} Row */
/** @typedef {{tool_use_id: string, tool: string, input: any, text: string, isError: boolean}} Call */

const NAMES_PER_TRANSCRIPT = 10;
const LATER_CALLS = 40;
const NAME = /[\w-]+(?:\/[\w.-]*\w)+|\w*(?:[a-z\d]_[a-z\d]|[A-Z\d]_[A-Z\d]|[a-z][A-Z])\w*/g;

const options = { labels: { type: "string" }, only: { type: "string" }, show: { type: "boolean" } };
const { values, positionals: files } = parseArgs({ allowPositionals: true, options });
const MEASURES = { names, descriptions, hints };
const chosen = values.only?.split(",") ?? Object.keys(MEASURES);
if (files.length === 0 || !chosen.every((name) => name in MEASURES)) {
  console.error(
    `usage: node bench/search.mjs [--labels FILE] [--only ${Object.keys(MEASURES)}] [--show] TRANSCRIPT...`,
  );
  process.exit(2);
}

/** @type {(text: string) => any[]} */
const jsonLines = (text) => text.split("\n").flatMap((line) => parsed(line) ?? []);
/** @type {(value: any) => string} */
const textOf = (value) =>
  value && typeof value === "object" ? Object.values(value).map(textOf).join("\n") : `${value}`;
/** @type {(text: string) => string[]} */
const namesIn = (text) =>
  [
    ...new Set(
      text
        .match(/[\w./-]{8,100}/g)
        ?.join(" ")
        .match(NAME),
    ),
  ].filter((name) => name.length >= 8);
/** @type {(text: string, name: string) => boolean} */
const hasWhole = (text, name) =>
  text.includes(name) && new RegExp(`(?<!\\w)${name.replaceAll(".", "\\.")}(?!\\w)`).test(text);
/** @type {<T>(all: T[]) => T[]} */
const spread = (all) => all.filter((_, at) => at % Math.ceil(all.length / NAMES_PER_TRANSCRIPT) === 0);

const labels = values.labels ? jsonLines(readFileSync(values.labels, "utf8")) : [];
const folders = [...new Set(files.map(dirname))].sort();
const tallies = new Map();
const box = new Sandbox();
let half = 0;
try {
  await box.serve();
  for (const file of files) {
    half = folders.indexOf(dirname(file)) % 2;
    const lines = jsonLines(String(file.endsWith(".gz") ? gunzipSync(readFileSync(file)) : readFileSync(file)));
    const boundary = lines.findIndex(({ subtype }) => subtype === "compact_boundary");
    const history = boundary < 0 ? lines : lines.slice(0, boundary);
    const name = basename(file).replace(/\.jsonl(\.gz)?$/, "");
    const transcript = { name, history, rows: rowsOf(history) };
    for (const measure of chosen) await MEASURES[measure](transcript);
    await box.post("/v1/purge", { all: true });
  }
} finally {
  await box.close();
}
const share = ([yes, of]) => `${yes} of ${of} (${((100 * yes) / (of || 1)).toFixed(1)}%)`.padEnd(24);
console.log("".padEnd(56), ...["All", "Odd folders", "Even folders"].map((title) => title.padEnd(24)));
for (const [what, [odd, even]] of [...tallies].sort()) {
  console.log(what.padEnd(56), share([odd[0] + even[0], odd[1] + even[1]]), share(odd), share(even));
}

/** @type {(what: string, isSo: boolean) => void} */
function count(what, isSo) {
  if (!tallies.has(what))
    tallies.set(what, [
      [0, 0],
      [0, 0],
    ]);
  const tally = tallies.get(what)[half];
  tally[0] += Number(isSo);
  tally[1] += 1;
}

/** @type {(lines: object[]) => Row[]} */
function rowsOf(lines) {
  return baseline("rows", lines.map((line) => JSON.stringify(line)).join("\n"));
}

/** @type {(rows: Row[]) => Call[]} */
function answeredCalls(rows) {
  const results = new Map(resultsOf(rows).map((result) => [result.tool_use_id, result]));
  return callsOf(rows).flatMap((call) =>
    results.has(call.tool_use_id) ? [{ ...call, ...results.get(call.tool_use_id) }] : [],
  );
}

/** @type {(rows: Row[], part: number) => number} The first end of a reply's results after this part of the rows. */
function cutAt(rows, part) {
  const end = rows.findIndex(
    (row, at) => at >= part * rows.length && row.role === "assistant" && rows[at - 1].role === "user",
  );
  return end < 0 ? rows.length : end;
}

/** Compacts in a project of its own. It gives the scope, the rows that stay, and the ids of the calls that were cut. */
async function archive(sessionId, messages, fallback) {
  const scope = { sessionId, project: `/${sessionId}` };
  const answer = await compact(box, { ...scope, messages, fallback, options: { judge: "local" } });
  const isPruned = answer.outcome === "pruned";
  const cut = isPruned ? answer.decisions.filter(({ action }) => action !== "keep") : callsOf(messages);
  return { scope, left: isPruned ? answer.messages : [], cut: new Set(cut.map(({ tool_use_id }) => tool_use_id)) };
}

/** @type {(what: string, scope: object, query: string, right: Call[]) => Promise<void>} */
async function search(what, scope, query, right) {
  const { hits } = (await box.post("/v1/search", { ...scope, query, limit: 3 })).json;
  const found = await Promise.all(hits.map(async ({ ref }) => (await box.post("/v1/recall", { ref })).json));
  const rank = found.findIndex(({ input, result }) =>
    right.some((call) => call.text === result && isDeepStrictEqual(call.input, input)),
  );
  count(`${what}: first`, rank === 0);
  count(`${what}: in the first three`, rank >= 0);
  if (values.show)
    console.log(`# ${query}: rank ${rank + 1}\n${(await box.post("/v1/tool", { ...scope, query })).json.text}`);
}

/** Searches for names that a prune took out of the conversation, and that one of the next calls used. */
async function names({ name, rows }) {
  const end = cutAt(rows, 0.6);
  const { scope, left, cut } = await archive(`${name}-names`, rows.slice(0, end));
  const visible = textOf(left);
  const archived = answeredCalls(rows.slice(0, end)).filter(({ tool_use_id }) => cut.has(tool_use_id));
  const texts = archived.map(({ input, text }) => textOf([input, text]));
  const queries = new Map();
  for (const { input } of callsOf(rows.slice(end)).slice(0, LATER_CALLS)) {
    for (const used of namesIn(textOf(input)).filter((used) => !queries.has(used) && !hasWhole(visible, used))) {
      const holding = archived.filter((_, at) => hasWhole(texts[at], used));
      const ofSameFile = holding.filter((call) => input.file_path && call.input.file_path === input.file_path);
      if (holding.length > 0) queries.set(used, ofSameFile.length > 0 ? ofSameFile : holding);
    }
  }
  for (const [query, right] of spread([...queries])) await search("A name, after a prune", scope, query, right);
}

/** Searches for each labelled piece by its `why`. */
async function descriptions({ name, history }) {
  const hasContent = ({ message, isSidechain }) =>
    !isSidechain && message?.content && [message.content].flat().some((block) => !/thinking/.test(block.type));
  for (const label of labels.filter(({ transcript }) => transcript === name)) {
    const last = history.filter(hasContent)[label.rows - 1];
    const rows = rowsOf(last ? history.slice(0, history.indexOf(last) + 1) : history);
    const calls = answeredCalls(rows);
    for (const [how, fallback] of [["prune"], ["summary", "asked for"]]) {
      const { scope, cut } = await archive(`${name}-${label.rows}-${how}`, rows, fallback);
      for (const { why, lines } of label.needs) {
        const right = calls.filter(({ tool_use_id: id }) => cut.has(id) && lines.some(([from]) => from === id));
        if (right.length > 0) await search(`A description, after a ${how}`, scope, why, right);
      }
    }
  }
}

/** Asks about the names in lines that an edit removed. */
async function hints({ name, rows }) {
  const removed = removedLines(answeredCalls(rows));
  const edited = spread(namesIn(removed.map(({ line }) => line).join("\n")));
  if (edited.length === 0) return;
  const summarised = await archive(`${name}-summary`, rows, "asked for");
  let [pruned, start] = [{ left: [] }, 0];
  for (const end of [cutAt(rows, 1 / 3), cutAt(rows, 2 / 3), rows.length]) {
    pruned = await archive(`${name}-prunes`, [...pruned.left, ...rows.slice(start, end)]);
    start = end;
  }
  for (const [how, { scope, left }] of Object.entries({ "a summary": summarised, "three prunes": pruned })) {
    const visible = textOf(left);
    // As the plugin does: it tells of the calls that stay, and attaches nothing about a name that Claude still sees.
    const calls = answeredCalls(left).filter(({ isError }) => !isError);
    for (const asked of edited.filter((asked) => !hasWhole(visible, asked))) {
      const { text } = (await box.post("/v1/hint", { ...scope, prompt: `What is ${asked} now?`, calls })).json;
      count(`Edited names, after ${how}: get a hint`, Boolean(text));
      if (!text) continue;
      const wrong = shownAsCurrent(text, removed);
      count(`Hints, after ${how}: a removed line as current`, wrong.length > 0);
      if (values.show)
        console.log(`# ${name}, ${how}: ${asked}\n${text}${wrong.map((line) => `\nWRONG: ${line}`).join("")}`);
    }
  }
}
