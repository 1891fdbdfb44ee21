// The report at the end of each turn.

import assert from "node:assert/strict";
import { reply } from "../support/model.mjs";
import { until } from "../support/wait.mjs";
import { eachHostTest } from "./scene.mjs";

/** The session as the daemon knows it after a turn that ends at this size. */
async function reported(scene, tokens) {
  await scene.turn("Work.", { ...reply("Done."), tokens });
  const sessions = async () => (await scene.box.get("/v1/status").catch(() => undefined))?.json.sessions;
  return until("the report", async () => (await sessions())?.find((session) => session.tokens >= tokens));
}

eachHostTest("the host tells of its threshold, and of another after a change of model", async (scene) => {
  scene.start({ options: { compactAtPercent: 95 } });
  const first = await reported(scene, 30_000);
  assert.ok(first.trigger < 0.9 * first.window, "the host's threshold sets the trigger");
  await scene.claude.say("/model claude-sonnet-4-5");
  assert.equal((await reported(scene, 50_000)).trigger, 0.9 * 167_000);
});
