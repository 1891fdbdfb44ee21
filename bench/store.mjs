// The measures of the store: what it costs as it grows.

import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { conversation, resultsOf } from "../tests/support/rows.mjs";
import { fresh, request } from "./material.mjs";
import { memory, ms, prune, quantile, repeat, timed, times } from "./timing.mjs";

/** @typedef {import("./measures.mjs").Measure} Measure */

/** By then the daemon has closed its index, and given that memory back. */
const SETTLING_MS = 20_000;

/** @type {Measure} */
export async function idle(box, { usual }) {
  const { pid } = await box.serve();
  const sizes = [];
  for (const count of [0, 1_000, 1_000, 3_000, 5_000]) {
    await repeat(count, (at) => prune(box, request(fresh(usual[at % 10]), { sessionId: `s${at % 50}` })));
    await sleep(SETTLING_MS);
    sizes.push(memory(pid, "VmRSS").toFixed(0));
  }
  return `${sizes.join(", ")} MB after 0, 1,000, 2,000, 5,000 and 10,000 compactions`;
}

/** @type {Measure} */
export async function archive(box, { usual }) {
  const { pid } = await box.serve();
  const store = async () => (await box.get("/v1/status")).json.store;
  // Noise beside the real text fills the archive in minutes instead of hours.
  const ballast = (rows) => {
    for (const result of resultsOf(rows).slice(0, 8)) result.text += `\n${randomBytes(40_000).toString("base64")}`;
    return rows;
  };
  for (let serial = 0, last = -1; ; serial++) {
    await prune(
      box,
      request(ballast(fresh(usual[serial % 10])), { sessionId: `old${serial >> 3}`, options: { keepBudget: 0 } }),
    );
    const { archiveBytes } = await store();
    if (archiveBytes < last) break;
    last = archiveBytes;
  }
  const answers = await repeat(20, (at) => prune(box, request(fresh(usual[at % 10]), { sessionId: "a-long-session" })));
  const refs = answers.flatMap(({ decisions }) => decisions.map(({ ref }) => ref).filter(Boolean));
  const found = (route, body) =>
    timed(async () => {
      const { json } = await box.post(route, body);
      if (json.error || json.total === 0) throw new Error(`${route} found nothing`);
    });
  const recalls = await repeat(500, (at) => found("/v1/recall", { ref: refs[(at * 37) % refs.length] }));
  const queries = ["error", "test failed", "import type from", "function that returns the config"];
  const searches = await repeat(100, (at) =>
    found("/v1/search", { sessionId: "a-long-session", query: queries[at % 4] }),
  );
  await sleep(SETTLING_MS);
  const [recall, search] = [recalls, searches].map(
    (values) => `${ms(quantile(values))} (p99 ${ms(quantile(values, 0.99))})`,
  );
  const size = ((await store()).archiveBytes / 2 ** 20).toFixed(0);
  return `at ${size} MiB, recall ${recall}, a search of 20 compactions ${search}, idle ${memory(pid, "VmRSS").toFixed(0)} MB`;
}

/** @type {Measure} */
export async function purge(box) {
  const { pid } = await box.serve();
  const written = () => /wchar: (\d+)/.exec(readFileSync(`/proc/${pid}/io`, "utf8"))[1] / 1e6;
  const cost = async (packs) => {
    const parts = Array.from({ length: packs }, (_, at) => conversation({ id: `p${packs}_${at}_`, calls: 4 }));
    for (const result of resultsOf(parts.flat())) result.text = randomBytes(17_000).toString("base64");
    for (const rows of parts) await prune(box, request(rows, { sessionId: "parent" }));
    await prune(box, request(parts.flat(), { sessionId: "fork" }));
    const [size, before] = [(await box.get("/v1/status")).json.store.archiveBytes / 1e6, written()];
    const [time, other] = await Promise.all([
      timed(() => box.post("/v1/purge", { sessionId: "parent" })),
      sleep(2).then(() => timed(() => prune(box, request(fresh(conversation()))))),
    ]);
    const wrote = written() - before;
    await box.post("/v1/purge", { all: true });
    return { time, other, size, wrote };
  };
  const [small, { time, other, size, wrote }] = [await cost(20), await cost(200)];
  const bytes = `${wrote.toFixed(0)} MB written for ${size.toFixed(0)} MB`;
  return `200 packs that a fork borrowed: ${ms(time)}, ${times(time / small.time)} that of 20; ${bytes}; a compaction meanwhile ${ms(other)}`;
}
