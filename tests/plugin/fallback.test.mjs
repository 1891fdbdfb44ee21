// Whatever goes wrong, the built-in summary runs, the person is told why, and the next compaction works.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { jevStub } from "../support/jev.mjs";
import { reply } from "../support/model.mjs";
import { until } from "../support/wait.mjs";
import { eachReleaseTest, pluginTest } from "./scene.mjs";

eachReleaseTest("judge = jev with no key", async (scene) => {
  await scene.start({ options: { judge: "jev" } });
  await scene.work();
  scene.assertSummarised(await scene.compact());
  scene.assertToast(/there is no key for Jev/);
});

eachReleaseTest("a cut that is too small", async (scene) => {
  await scene.start();
  await scene.turn(`A long brief. ${"Every word of it stays. ".repeat(2_000)}`, reply(scene.read()), reply("Noted."));
  await scene.talk();
  scene.assertSummarised(await scene.compact());
  scene.assertToast(/only \d+% could be cut, under the 25% of minReductionRatio/);
});

eachReleaseTest("an option out of range is named, and the conversation is archived all the same", async (scene) => {
  await scene.start({ options: { keepThreshold: 1.01 } });
  await scene.work();
  scene.assertSummarised(await scene.compact());
  scene.assertToast(/keepThreshold must be from 0 to 1, not 1.01/);
  assert.equal((await scene.box.fjcd(["search", "PROMPT-WORK"])).code, 0);
});

pluginTest(
  "a mistake in a service's config file is named, and the next compaction works once it is mended",
  async (scene) => {
    const { box } = scene;
    box.config("\nretention_dais = 7");
    const service = box.spawn("fjcd", ["serve", "--managed"]);
    await until("the socket", () => existsSync(box.socket));
    await scene.start();
    await scene.work();
    scene.assertSummarised(await scene.compact());
    scene.assertToast(/summary: the daemon did not start: .*config\.toml, line 2: `retention_dais`: unknown key/);

    box.config("retention_days = 7");
    await scene.work();
    await scene.compact();
    assert.deepEqual([(await scene.compactions())[0].outcome, await box.pid()], ["pruned", service.pid]);
  },
);

eachReleaseTest("the daemon is killed in mid-request", async (scene) => {
  const jev = await jevStub(scene.t, { faults: ["hang"] });
  await scene.start({ options: jev.options });
  await scene.work();
  const compacting = scene.compact();
  await until("the request to Jev", () => jev.requests.length > 0);
  process.kill(await scene.box.pid(), "SIGKILL");
  scene.assertSummarised(await compacting);
  scene.assertToast(/the daemon went away before it answered/);

  await scene.work();
  await scene.compact();
  assert.deepEqual(
    (await scene.compactions()).map(({ outcome }) => outcome),
    ["pruned", "fallback"],
  );
});

pluginTest("a display that throws costs neither the prune nor the fallback", async (scene) => {
  const host = await scene.start();
  host.$.ui.toast = host.$.ui.log = () => assert.fail("no display");
  scene.assertPruned(await scene.work(), await scene.compact());
  await scene.turn(`A long brief. ${"Every word of it stays. ".repeat(4_000)}`);
  scene.assertSummarised(await scene.compact());
});
