// The plugin reports what a prune's balance needs.

import assert from "node:assert/strict";
import { NEWEST } from "../support/claude.mjs";
import { reply, SUBTASK, use } from "../support/model.mjs";
import { until } from "../support/wait.mjs";
import { eachHostTest } from "./scene.mjs";

eachHostTest("a prune's balance has the warm cache, and each later request of the main conversation", async (scene) => {
  const { box, model } = scene;
  scene.start({ args: ["--model", "claude-sonnet-4-5"] });
  await scene.work();
  await scene.turn("And on.", { ...reply("Cached."), tokens: 90_000, cached: true });
  const earlier = model.all().length;
  await scene.compact();
  model.subScript.push(...scene.reads(3), reply("SUB-REPORT"));
  const task = use("Agent", { description: "Read", prompt: SUBTASK, run_in_background: false });
  await scene.turn("More.", reply(scene.read(), scene.read()), reply(task), { ...reply("Done."), tokens: 50_000 });

  const status = async () => (await box.hook("status")).json;
  await until("the turn's report", async () => Math.abs((await status()).sessions[0].tokens - 50_000) < 100);
  const [{ requests, tokensRewritten, tokensFreed, questionCost, breaksEvenAfter }] = (await status()).balances;
  assert.equal(requests, model.all().length - earlier);
  // An older host does not tell of its cache.
  assert.ok(scene.host === NEWEST ? tokensRewritten > 0 : tokensRewritten === null);
  if (scene.host !== NEWEST) return;
  // The host's name for its model has found the row with reads at 0.1.
  const requestsNeeded = (questionCost + tokensRewritten * 1.15) / (tokensFreed * 0.1);
  assert.ok(questionCost > 0 && Math.abs(breaksEvenAfter - requestsNeeded) <= 1, `${breaksEvenAfter}`);
});
