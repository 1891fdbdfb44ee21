// Prints what ten times the archive costs a search and a hint, for shapes that could be worse than linear.

import { readFileSync } from "node:fs";
import { compact } from "../tests/support/daemon.mjs";
import { conversation, filler, pair } from "../tests/support/rows.mjs";
import { Sandbox } from "../tests/support/sandbox.mjs";

const RUNS = 3;
/** @type {<T>(count: number, make: (at: number) => T) => T[]} */
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
/** @type {(output: string, at?: number) => any[]} */
const command = (output, at = 0) => ["Bash", { command: `./run ${at}` }, output];
/** @type {(at: number) => object} */
const change = (at) => ({ old_string: `item_limit = ${at};`, new_string: `item_limit = ${at + 1};` });

/** The calls of each shape at a scale of 1 or 10. */
const SHAPES = {
  "short lines": (scale) => [command("item_limit\n".repeat(30_000 * scale))],
  "one long line": (scale) => [command("item_limit, ".repeat(30_000 * scale))],
  "many strings": (scale) => [["Grep", { paths: times(10_000 * scale, (at) => `item_limit ${at}`) }, "None."]],
  "many calls": (scale) => times(300 * scale, (at) => command(filler(`item ${at}`, 20), at)),
  "equal results": (scale) =>
    times(300 * scale, (at) => ["Edit", { file_path: "/a", ...change(at), why: filler(`${at}`, 20) }, "File updated."]),
  "each result twice": (scale) => times(300 * scale, (at) => command(filler(`item ${at % (150 * scale)}`, 20), at)),
  "an edit of many parts": (scale) => [
    ["MultiEdit", { file_path: "/a", edits: times(3_000 * scale, change) }, "Done."],
  ],
};
const REQUESTS = { search: { query: "item_limit updated item" }, hint: { prompt: "What is item_limit?" } };

/** @type {(calls: any[][]) => Promise<Record<string, number>>} The least milliseconds, and the rise in peak memory. */
async function measure(calls) {
  const box = new Sandbox();
  try {
    await box.serve();
    const messages = conversation({ calls: 0 });
    messages.splice(1, 0, ...calls.flatMap((call, at) => pair(`call${at}`, ...call)));
    await compact(box, { messages, fallback: "asked for" });
    // A new daemon, so that the peak is not that of the compaction.
    await box.fjcd(["stop"]);
    const { pid } = await box.serve();
    const peak = () => /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] / 1024;
    const [before, figures] = [peak(), {}];
    for (const [route, request] of Object.entries(REQUESTS)) {
      figures[`${route} ms`] = Infinity;
      for (let run = 0; run < RUNS; run++) {
        const started = performance.now();
        const { status, text } = await box.post(`/v1/${route}`, { sessionId: "s", ...request });
        if (status !== 200) throw new Error(text);
        figures[`${route} ms`] = Math.min(figures[`${route} ms`], performance.now() - started);
      }
    }
    return { ...figures, MB: peak() - before };
  } finally {
    await box.close();
  }
}

for (const [name, callsAt] of Object.entries(SHAPES)) {
  const [small, large] = [await measure(callsAt(1)), await measure(callsAt(10))];
  const change = (key) =>
    `${key} ${small[key].toFixed(0)} → ${large[key].toFixed(0)} (${(large[key] / small[key]).toFixed(1)}×)`;
  console.log(name.padEnd(22), ...Object.keys(small).map((key) => change(key).padEnd(32)));
}
