// Conversations to measure with, made from the transcripts that were given.

import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { callsOf, resultsOf } from "../tests/support/rows.mjs";
import { BIN_DIR } from "../tests/support/sandbox.mjs";

/** @typedef {{role: string, text: string, toolUses: any[], toolResults?: any[]}} Row */

export const USUAL_CHARS = 200_000;
const LARGE_BYTES = 1.9e6;

/** @type {(verb: "rows" | "serde", input: string | Buffer) => any} */
export const baseline = (verb, input) =>
  JSON.parse(execFileSync(join(BIN_DIR, "examples/baseline"), [verb], { input, maxBuffer: 2 ** 30 }));

/** @type {(row: Row) => number} */
const charsOf = (row) =>
  [
    row.text,
    ...row.toolUses.map(({ input }) => JSON.stringify(input)),
    ...resultsOf([row]).map(({ text }) => text),
  ].join("").length;

/**
 * The transcripts over 1.9 MB, and the first 200,000 characters of up to ten that are that long.
 * @param {string[]} files
 * @returns {{large: Buffer[], usual: Row[][]}}
 */
export function material(files) {
  const texts = files.map((file) => (file.endsWith(".gz") ? gunzipSync(readFileSync(file)) : readFileSync(file)));
  const start = (rows) => {
    let chars = 0;
    const isEnd = (row, at) => {
      chars += charsOf(row);
      return chars >= USUAL_CHARS && row.role === "user" && rows[at + 1]?.role === "assistant";
    };
    return rows.slice(0, rows.findIndex(isEnd) + 1);
  };
  const usual = texts.map((text) => start(baseline("rows", text))).filter((rows) => rows.length > 0);
  if (usual.length === 0) throw new Error(`no transcript has a live history of ${USUAL_CHARS} characters`);
  const spread = Array.from({ length: 10 }, (_, at) => usual[Math.floor((at * usual.length) / 10)]);
  return { large: texts.filter((text) => text.length > LARGE_BYTES), usual: spread };
}

/**
 * A copy with new ids and a new line in each result, so that the archive has to store all of it.
 * @type {(rows: Row[]) => Row[]}
 */
export function fresh(rows) {
  const [copy, salt] = [structuredClone(rows), randomBytes(6).toString("hex")];
  for (const part of [...callsOf(copy), ...resultsOf(copy)]) part.tool_use_id += salt;
  for (const result of resultsOf(copy)) result.text += `\n${salt}`;
  return copy;
}

/** @type {(messages: Row[], more?: object) => Buffer} A request as the plugin sends it. */
export const request = (messages, more) =>
  Buffer.from(JSON.stringify({ sessionId: "bench", byIndex: true, ...more, messages }));
