// The report at the end of each turn, and the compaction that it may start.

import assert from "node:assert/strict";
import { reply } from "../support/model.mjs";
import { gate } from "../support/wait.mjs";
import { eachReleaseTest, pluginTest } from "./scene.mjs";

eachReleaseTest("the threshold that is read while the model thinks is that of the turn's own model", async (scene) => {
  const host = await scene.start({ options: { compactAtPercent: 95 } });
  const triggerAfter = async (thinkingMs, tokens) => {
    await host.submit("Work.");
    await host.advance(thinkingMs);
    await host.answer({ ...reply("Done."), tokens });
    return (await scene.box.get("/v1/status")).json.sessions[0].trigger;
  };
  Object.assign(host, { window: 1_000_000, threshold: 367_000 });
  assert.equal(await triggerAfter(0, 30_000), 0.9 * 367_000);
  assert.equal(await triggerAfter(800, 40_000), 0.9 * 367_000);
  Object.assign(host, { window: 200_000, threshold: 167_000 });
  assert.equal(await triggerAfter(800, 50_000), 0.9 * 167_000);
});

pluginTest("turns that end together start one compaction", async (scene) => {
  const [host, held] = [await scene.start(), gate()];
  const compact = scene.t.mock.method(host.$.session, "compact", () => held);
  const { usage } = host.$.session;
  host.tokens = 100_000;
  // Each report has grown enough for the daemon to say yes again.
  host.$.session.usage = (request) => {
    host.tokens += 30_000;
    return usage(request);
  };
  const turns = [1, 2, 3].map(() => host.raise("turn.complete", { reason: "answer" }));
  await host.settle();
  held.open();
  await Promise.all(turns);
  assert.equal(compact.mock.callCount(), 1);
});
