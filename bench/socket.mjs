// How soon a small request is answered: by a busy daemon, and through the hook client.

import { once } from "node:events";
import { Agent, request as post } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { Sandbox } from "../tests/support/sandbox.mjs";
import { fresh, request } from "./material.mjs";
import { ms, processes, prune, quantile, repeat, timed, times } from "./timing.mjs";

/** @typedef {import("./measures.mjs").Measure} Measure */

const TURN = JSON.stringify({ sessionId: "other", context: { tokens: 1, window: 100 } });
const SAMPLES = 2_000;
const PURGED_COMPACTIONS = 60;

/** @type {(box: Sandbox) => Promise<() => Promise<number>>} Starts a daemon, and gives the function that times a report. */
async function sampler(box) {
  await box.serve();
  const route = { socketPath: box.socket, path: "/v1/turn", method: "POST", agent: new Agent({ keepAlive: true }) };
  box.defer(() => route.agent.destroy());
  const report = async () => {
    const [response] = await once(post(route).end(TURN), "response");
    await once(response.resume(), "end");
    if (response.statusCode !== 200) throw new Error(`/v1/turn answered ${response.statusCode}`);
  };
  return () => sleep(2).then(() => timed(report));
}

/** @type {Measure} */
export async function turn(box, { usual }) {
  // A daemon with nothing to do shows how much of the wait is the busy machine's.
  const bystander = new Sandbox();
  box.defer(() => bystander.close());
  const [sample, sampleBystander] = [await sampler(box), await sampler(bystander)];
  const idle = await repeat(SAMPLES, sample);
  const purging = await whilePurging(box, usual, sample);
  const pairs = await whileCompacting(box, usual, async () => [await sample(), await sampleBystander()]);
  const p99 = (values) => ms(quantile(values, 0.99));
  const [own, floor] = [0, 1].map((side) => p99(pairs.map((pair) => pair[side])));
  const during = `${p99(purging)} during purges (${purging.length} requests)`;
  return `p99 ${own} while 16 sessions compact (an idle daemon beside it: ${floor}), ${during}, and ${p99(idle)} idle`;
}

async function whileCompacting(box, usual, sample) {
  const bodies = Array.from({ length: 16 }, (_, at) => request(fresh(usual[at % 10]), { sessionId: `s${at}` }));
  const load = new Worker(new URL("load.mjs", import.meta.url), { workerData: { socketPath: box.socket, bodies } });
  await once(load, "message");
  const samples = await repeat(SAMPLES, sample);
  await load.terminate();
  return samples;
}

/** A fork has borrowed each text, so a purge has to move them all. Purges follow each other for up to 30 seconds. */
async function whilePurging(box, usual, sample) {
  const [samples, started] = [[], performance.now()];
  while (samples.length < SAMPLES / 2 && performance.now() - started < 30_000) {
    await repeat(PURGED_COMPACTIONS, async (at) => {
      const rows = fresh(usual[at % 10]);
      for (const sessionId of ["parent", "fork"]) await prune(box, request(rows, { sessionId }));
    });
    for (const sessionId of ["parent", "fork"]) {
      let answer;
      box.post("/v1/purge", { sessionId }).then((given) => {
        answer = given;
      });
      while (!answer) samples.push(await sample());
      if (answer.status !== 200) throw new Error(answer.text);
    }
  }
  return samples;
}

/** @type {Measure} */
export async function hook(box) {
  await box.serve();
  const curl = `curl -sf --unix-socket ${box.socket} --data-binary @- http://fjcd/v1/turn`;
  const [own, rival] = processes(box, ["fjc-hook turn", curl], { input: box.write("turn.json", TURN) });
  return `${times(rival / own)} faster than curl: ${ms(own)} against ${ms(rival)}`;
}
