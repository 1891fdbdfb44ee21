// Clocks and gauges.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

/** @typedef {import("../tests/support/sandbox.mjs").Sandbox} Sandbox */

/** @type {(value: number) => string} */
export const ms = (value) => `${value.toPrecision(3)} ms`;

/** @type {(ratio: number) => string} */
export const times = (ratio) => `${ratio.toPrecision(3)} times`;

/** @type {(values: number[], share?: number) => number} */
export const quantile = (values, share = 0.5) => values.toSorted((a, b) => a - b)[Math.floor(values.length * share)];

/** @type {(action: () => Promise<unknown>) => Promise<number>} Milliseconds. */
export async function timed(action) {
  const started = performance.now();
  await action();
  return performance.now() - started;
}

/** @type {(count: number, measure: (run: number) => Promise<number>) => Promise<number[]>} One after the other. */
export async function repeat(count, measure) {
  const values = [];
  for (let run = 0; run < count; run++) values.push(await measure(run));
  return values;
}

/** @type {(box: Sandbox, body: Buffer) => Promise<any>} The answer, which has to be a prune. */
export async function prune(box, body) {
  const { json } = await box.post("/v1/compact", body);
  if (json.outcome !== "pruned") throw new Error(json.toast ?? json.error);
  return json;
}

/** @type {(box: Sandbox, commands: string[], how?: {input?: string, runs?: number}) => number[]} The median milliseconds of whole processes. */
export function processes(box, commands, { input = "null", runs = 60 } = {}) {
  const report = `${box.root}/hyperfine.json`;
  const flags = ["-N", "--warmup", "3", "--runs", `${runs}`, "--input", input, "--export-json", report];
  execFileSync(`${box.tools}/hyperfine`, [...flags, ...commands], { env: box.env, stdio: "pipe" });
  return JSON.parse(readFileSync(report)).results.map(({ median }) => median * 1e3);
}

/** @type {(pid: number, field: "VmRSS" | "VmHWM") => number} Megabytes, on Linux. */
export const memory = (pid, field) =>
  new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] * 1.024e-3;
