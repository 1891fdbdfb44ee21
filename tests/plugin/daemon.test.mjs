// How the plugin reaches the daemon, and brings one back.

import assert from "node:assert/strict";
import { reply } from "../support/model.mjs";
import { SYSTEM_PATH } from "../support/sandbox.mjs";
import { eachReleaseTest, pluginTest } from "./scene.mjs";

eachReleaseTest("a daemon that was stopped before the compaction is started for it", async (scene) => {
  await scene.start();
  const before = await scene.work();
  assert.deepEqual((await scene.box.fjcd(["stop", "--json"])).json, { stopped: true });
  scene.assertPruned(before, await scene.compact());
});

pluginTest("a hung daemon is replaced", async (scene) => {
  await scene.start();
  const before = await scene.work();
  process.kill(await scene.box.pid(), "SIGSTOP");
  scene.assertPruned(before, await scene.compact());
});

pluginTest("where fjc-hook cannot be run, the plugin calls the socket", async (scene) => {
  await scene.box.serve();
  await scene.start({ env: { PATH: SYSTEM_PATH } });
  scene.assertPruned(await scene.work(), await scene.compact());
});

pluginTest("turns start no process while a daemon answers, and bring one back that has gone", async (scene) => {
  const daemon = await scene.box.serve();
  const { transport } = await scene.start();
  const reported = async (tokens) => {
    await scene.turn("Work.", { ...reply("Done."), tokens });
    return (await scene.box.get("/v1/status")).json.sessions[0].tokens;
  };
  for (const tokens of [30_000, 40_000]) assert.equal(await reported(tokens), tokens);
  assert.deepEqual(
    transport.asked.filter(({ by }) => by === "program").map(({ route }) => route),
    ["hello"],
  );
  daemon.kill("SIGKILL");
  await daemon.done;
  assert.equal(await reported(50_000), 50_000);
});
