// The report at the end of each turn.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { debugLog, NEWEST } from "../support/claude.mjs";
import { reply } from "../support/model.mjs";
import { until } from "../support/wait.mjs";
import { hostTest } from "./scene.mjs";

/** The session as the daemon knows it after a turn in which the model thinks for this long. */
async function reported(scene, tokens, thinkingMs = 0) {
  await scene.turn("Work.", () => sleep(thinkingMs).then(() => ({ ...reply("Done."), tokens })));
  const sessions = async () => (await scene.box.get("/v1/status").catch(() => undefined))?.json.sessions;
  return until("the report", async () => (await sessions())?.find((session) => session.tokens >= tokens));
}

hostTest("the threshold that is read while the model thinks is that of the turn's own model", async (scene) => {
  scene.start({ options: { compactAtPercent: 95 } });
  const quick = await reported(scene, 30_000);
  assert.ok(quick.trigger < 0.9 * quick.window, "the host's threshold sets the trigger");
  assert.equal((await reported(scene, 40_000, 800)).trigger, quick.trigger);
  await scene.claude.say("/model claude-sonnet-4-5");
  assert.equal((await reported(scene, 50_000, 800)).trigger, 0.9 * 167_000);
});

hostTest(
  "turns start no process while a daemon answers, and bring one back that has gone",
  async (scene) => {
    const daemon = await scene.box.serve();
    scene.start();
    for (const tokens of [30_000, 40_000]) await reported(scene, tokens);
    await until("the log", () => debugLog(scene.box).match(/turn\.complete settled.*worker/g)?.length === 2);
    assert.equal(debugLog(scene.box).match(/fjc-hook with/g).length, 1, "only the greeting");
    daemon.kill("SIGKILL");
    await daemon.done;
    await reported(scene, 50_000);
  },
  [NEWEST],
);
