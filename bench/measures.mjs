// One function for each row of the table. Each gets a sandbox of its own, and returns what it found.

import { setTimeout as sleep } from "node:timers/promises";
import { jevStub } from "../tests/support/jev.mjs";
import { resultsOf } from "../tests/support/rows.mjs";
import { baseline, fresh, request } from "./material.mjs";
import { ms, processes, prune, quantile, repeat, timed, times } from "./timing.mjs";

/** @typedef {(box: import("./timing.mjs").Sandbox, material: {large: Buffer[], usual: any[][]}) => Promise<string>} Measure */

const sum = (values) => values.reduce((total, value) => total + value);
const stub = (box, settings) => jevStub({ after: (cleanup) => box.defer(cleanup) }, settings);
const nearTrigger = (box, options) =>
  box.post("/v1/turn", { sessionId: "bench", context: { tokens: 55, window: 100 }, options });

/** The median time of a compaction whose text is new to the archive. */
async function compaction(box, rows, runs, more) {
  const one = () => {
    const body = request(fresh(rows), more);
    return timed(() => prune(box, body));
  };
  return quantile(await repeat(runs, one));
}

/** @type {Measure} */
export async function command(box, { large }) {
  if (large.length === 0) return "no transcript is over 1.9 MB";
  const pairs = large.map((text) => {
    const file = box.write("large.jsonl", text);
    const commands = [`fjcd compact --judge local --json ${file}`, `${box.tools}/trimwire preview ${file} --json`];
    return processes(box, commands, { runs: 11 });
  });
  const ratios = pairs.map(([own, rival]) => rival / own);
  const spread = [Math.min(...ratios), quantile(ratios), Math.max(...ratios)].map(times).join(", ");
  const owns = pairs.map(([own]) => own);
  const slow = ratios.filter((ratio) => ratio < 3).length;
  return `least, median and most: ${spread} faster than trimwire; under 3 on ${slow} of ${large.length}; ${ms(quantile(owns))}, at most ${ms(Math.max(...owns))}`;
}

/** @type {Measure} */
export async function socket(box, { usual }) {
  await box.serve();
  const own = await repeat(usual.length, (at) => compaction(box, usual[at], 21));
  const serde = usual.map((rows) => baseline("serde", request(rows)));
  return `${times(sum(own) / sum(serde))} serde_json: ${ms(sum(own) / own.length)} against ${ms(sum(serde) / own.length)}`;
}

/** @type {Measure} */
export async function jev(box, { usual }) {
  // The stub's own count of tokens would take a core from the daemon.
  const answer = ([key]) => [key, { noul: key.startsWith("call_") ? 0.3 : 0.15 }];
  const fault = ({ body }) => ({
    status: 200,
    body: { answers: Object.fromEntries(Object.entries(body?.questions ?? {}).map(answer)) },
  });
  const { options, url, requests } = await stub(box, { delay: 300, fault });
  await box.serve();
  await nearTrigger(box, options);
  const [own, batches] = [[], []];
  for (const rows of usual) {
    const count = (await prune(box, request(fresh(rows), { options }))).stats.jevRequests;
    if (count > 4) continue;
    batches.push(count);
    own.push(await compaction(box, rows, 5, { options }));
  }
  const bare = () =>
    timed(async () => (await fetch(`${url}/v1/systemone`, { method: "POST", body: requests[0].text })).text());
  const trip = quantile(await repeat(5, bare));
  const [median, most] = [quantile(own), Math.max(...own)].map((value) => (value / trip).toFixed(2));
  return `${median} round trips of ${ms(trip)}, at most ${most}, with ${Math.min(...batches)} to ${Math.max(...batches)} batches`;
}

/** @type {Measure} */
export async function warm(box, { usual: [rows] }) {
  const jev = await stub(box, { tls: true, connectDelay: 500 });
  box.config(`extra_ca = "${jev.caFile}"`);
  const one = async () => {
    const before = jev.connections;
    const time = await compaction(box, rows, 1, { options: jev.options });
    return `${ms(time)} and ${jev.connections - before} new connections`;
  };
  await box.serve();
  const cold = await one();
  await box.fjcd(["stop"]);
  await box.serve();
  await nearTrigger(box, jev.options);
  await sleep(3_000);
  const warmed = await one();
  await sleep(180_000);
  return `cold ${cold}; warmed ${warmed}; after three idle minutes ${await one()}`;
}

/** @type {Measure} */
export async function picks(box, { usual }) {
  await box.serve();
  const rows = usual.slice(0, 5).flatMap(fresh);
  const words = resultsOf(rows).map(({ text }) => text.replace(/^ *\d+[\t→]/gm, "").split(/\s+/));
  const long = words.filter((all) => all.length > 70);
  const line = (all) => `${all.slice(10, 17).join(" ")} ... ${all.slice(60, 67).join(" ")}`;
  const answer = Array.from({ length: 80 }, (_, at) => line(long[Math.floor((at * long.length) / 80)])).join("\n");
  const [plain, picked] = [request(rows, { preview: true }), request(rows, { preview: true, picks: answer })];
  const added = await repeat(
    21,
    async () => (await timed(() => prune(box, picked))) - (await timed(() => prune(box, plain))),
  );
  return `${(await prune(box, picked)).stats.picks} passages found in ${(plain.length / 1e6).toFixed(1)} MB add ${ms(quantile(added))}`;
}
