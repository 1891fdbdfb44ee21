// Twenty shapes that a conversation can have, each at any size. Most of them strain one part of fjcd.

import { randomBytes } from "node:crypto";
import { assistant, call, filler, pair, result, resultsOf, user } from "../tests/support/rows.mjs";

/** @typedef {import("./material.mjs").Row} Row */
/** @typedef {(bytes: number) => object[]} Shape Rows or messages whose JSON is about that long. */

/** Every shape has this name in a call that can be cut, for a search and a hint to find. */
export const NAME = "retry_limit_7";

/** @type {<T>(count: number, make: (at: number) => T) => T[]} */
const many = (count, make) => Array.from({ length: Math.ceil(count) }, (_, at) => make(at));
/** @type {(bytes: number) => string} */
const hex = (bytes) => randomBytes(bytes).toString("hex");
/** @type {(name: string, lines: number) => string} About 60 bytes a line. */
const code = (name, lines) =>
  many(lines, (at) => `${at + 1}\t  const value_${at % 90} = load_${name}(options, ${at});`).join("\n");
/** @type {(id: string | number, output: string) => Row[]} */
const command = (id, output) => pair(`t${id}`, "Bash", { command: `./report ${id}` }, output);
/** @type {(id: string | number, path: string) => Row[]} About 3 kB. */
const read = (id, path) => pair(`t${id}`, "Read", { file_path: path }, code(`f${id}`, 55));

/** @type {(work: Row[]) => Row[]} */
function around(work) {
  // Any one call may be kept whole, so the name stands in every tenth too.
  for (const result of resultsOf(work).filter((_, at) => at % 10 === 0)) result.text += `\n${NAME} = 2`;
  return [
    user("Do the work."),
    ...command("named", `${filler("before", 20)}\n${NAME} = 3\n${filler("after", 20)}`),
    ...work,
    ...[1, 2, 3, 4].flatMap((turn) => [assistant(`Answer ${turn}.`), user(`Question ${turn}?`)]),
  ];
}
/** @type {(bytesEach: number, make: (at: number) => Row[]) => Shape} */
const repeated = (bytesEach, make) => (bytes) => around(many(bytes / bytesEach, make).flat());
/** @type {(bytesEach: number, joint: string, make: (at: number) => string) => Shape} */
const oneOutput = (bytesEach, joint, make) => (bytes) => around(command(0, many(bytes / bytesEach, make).join(joint)));

/** @type {(rows: Row[], image: () => object[]) => object[]} The rows as Anthropic messages, with more in each result. */
const withImages = (rows, image) =>
  rows.map(({ role, text, toolUses, toolResults = [] }) => ({
    role,
    content: [
      ...(text ? [{ type: "text", text }] : []),
      ...toolUses.map(({ tool_use_id, tool, input }) => ({ type: "tool_use", id: tool_use_id, name: tool, input })),
      ...toolResults.map(({ tool_use_id, text }) => ({
        type: "tool_result",
        tool_use_id,
        content: [{ type: "text", text }, ...image()],
      })),
    ],
  }));

/** @type {Record<string, Shape>} */
export const SHAPES = {
  "file reads": repeated(3_000, (at) => read(at, `/src/f${at}.ts`)),
  "one file, read often": repeated(3_000, (at) => read(at, "/src/main.ts")),
  "one long file": (bytes) => around(pair("t0", "Read", { file_path: "/src/all.ts" }, code("all", bytes / 58))),
  "short lines": oneOutput(9, "\n", (at) => `${1e6 + at}`),
  "short lines in many results": repeated(700, (id) => command(id, many(50, (at) => 1e6 + id * 50 + at).join("\n"))),
  "blank lines": oneOutput(2, "\n", () => ""),
  "equal lines": oneOutput(42, "\n", () => "warning: the connection is being retried"),
  "distinct ids": oneOutput(34, "\n", () => hex(16)),
  "deep paths": oneOutput(
    70,
    "\n",
    (at) => `/srv/app/node_modules/p${at % 977}/lib/d${at % 31}/inner/part/file_${at}.js`,
  ),
  "one long line": oneOutput(40, ",", (at) => JSON.stringify({ id: 1e6 + at, state: "running" })),
  "one line of numbers": oneOutput(8, ",", (at) => `${1e6 + at}`),
  "encoded data": (bytes) => around(command(0, randomBytes(bytes * 0.75).toString("base64"))),
  "other scripts": oneOutput(70, "\n", (at) => `第${at}行：设置已经保存，请重新启动服务 ошибка`),
  "many strings": (bytes) =>
    around(pair("t0", "mcp__table__insert", { rows: many(bytes / 14, (at) => `row_${1e6 + at}`) }, filler("ok", 40))),
  "many calls": repeated(330, (at) => command(at, `step ${at} is done\n${filler(`s${at}`, 3)}`)),
  "parallel calls": (bytes) =>
    around([
      ...many(bytes / 1_200, (at) => call(`t${at}`, "Grep", { pattern: `name_${at}` })),
      ...many(bytes / 1_200, (at) => result(`t${at}`, code(`g${at}`, 20))),
    ]),
  "equal results": repeated(800, (at) =>
    pair(
      `t${at}`,
      "Edit",
      { file_path: "/src/main.ts", old_string: code(`v${at}`, 5), new_string: code(`v${at + 1}`, 5) },
      "File updated.",
    ),
  ),
  "long inputs": repeated(12_000, (at) =>
    pair(`t${at}`, "Write", { file_path: `/src/w${at}.ts`, content: code(`w${at}`, 200) }, "File created."),
  ),
  "many turns": repeated(1_700, (at) => [
    ...command(at, code(`o${at}`, 24)),
    assistant(`The tests of step_${at} pass.`),
    user(`Now look at /src/f${at}.ts.`),
  ]),
  images: (bytes) =>
    withImages(repeated(41_000, (at) => command(at, filler(`shot${at}`, 20)))(bytes), () => [
      {
        type: "image",
        source: { type: "base64", media_type: "image/png", data: randomBytes(30_000).toString("base64") },
      },
    ]),
};
