// What ten times the size costs, for each shape of conversation.

import { writeFileSync } from "node:fs";
import { conversation } from "../tests/support/rows.mjs";
import { request } from "./material.mjs";
import { NAME, SHAPES } from "./shapes.mjs";
import { memory, prune, timed } from "./timing.mjs";

/** @typedef {import("./timing.mjs").Sandbox} Sandbox */
/** @typedef {{time: number, grown: number}} Cost Milliseconds, and the megabytes by which the daemon's peak grew. */

const SMALL_BYTES = 1e6;
const RUNS = 3;
/** Less than this is noise, and would make a ratio of nothing. */
const LEAST = { time: 1, grown: 1 };
const SESSION = { sessionId: "bench" };

/** @type {(box: Sandbox, route: string, body: object) => Promise<void>} */
async function succeed(box, route, body) {
  const { json } = await box.post(route, body);
  if (json.error || json.total === 0) throw new Error(`${route}: ${json.error ?? "nothing found"}`);
}

/** @type {(box: Sandbox, step: () => Promise<unknown>) => Promise<Cost>} In a new daemon, whose heap is still small. */
async function costOf(box, step) {
  const { pid } = await box.serve();
  await prune(box, request(conversation({ calls: 2 }), { sessionId: "other" }));
  writeFileSync(`/proc/${pid}/clear_refs`, "5");
  const idle = memory(pid, "VmRSS");
  const time = await timed(step);
  const grown = memory(pid, "VmHWM") - idle;
  await box.fjcd(["stop"]);
  return { time, grown };
}

/** @type {(box: Sandbox, body: Buffer) => Promise<Record<string, Cost>>} The least of a few runs of each step. */
async function costs(box, body) {
  const steps = {
    compact: () => prune(box, body),
    search: () => succeed(box, "/v1/search", { ...SESSION, query: `${NAME} file updated` }),
    hint: () => succeed(box, "/v1/hint", { ...SESSION, prompt: `What is ${NAME} in /src/main.ts?` }),
    purge: () => succeed(box, "/v1/purge", SESSION),
  };
  const least = {};
  for (let run = 0; run < RUNS; run++) {
    for (const [name, step] of Object.entries(steps)) {
      const { time, grown } = await costOf(box, step);
      least[name] = {
        time: Math.min(time, least[name]?.time ?? time),
        grown: Math.min(grown, least[name]?.grown ?? grown),
      };
    }
  }
  return least;
}

/** @type {(box: Sandbox) => Promise<string>} A line for each shape. */
export async function scale(box) {
  const lines = [
    "ten times the size, in times the time/memory; then the larger compaction, and its peak by its request",
  ];
  for (const [name, shape] of Object.entries(SHAPES)) {
    const [small, large] = [SMALL_BYTES, 10 * SMALL_BYTES].map((bytes) => request(shape(bytes)));
    const [one, ten] = [await costs(box, small), await costs(box, large)];
    const ratio = (step, key) => (ten[step][key] / Math.max(one[step][key], LEAST[key])).toFixed(1).padStart(4);
    const ratios = Object.keys(one).map((step) => `${step} ${ratio(step, "time")}/${ratio(step, "grown")}`);
    const peak = (1e6 * ten.compact.grown) / large.length;
    lines.push(`${name.padEnd(28)} ${ratios.join("  ")}  ${ten.compact.time.toFixed(0)} ms, ${peak.toFixed(1)} times`);
  }
  return lines.join("\n  ");
}
