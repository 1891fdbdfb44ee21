// How the user's PreCompact hooks get their turn, in today's host and in one that has changed.

import assert from "node:assert/strict";
import { reply } from "../support/model.mjs";
import { pluginTest } from "./scene.mjs";

async function pruneTwice(scene, leastRows, settings) {
  const host = await scene.start({ settings });
  Object.assign(host.leastRows, leastRows);
  for (const _ of [1, 2]) {
    const before = await scene.work();
    const after = await scene.compact();
    assert.ok(after.size < 0.75 * before.size);
    assert.match(after.prose, /PROMPT-WORK/);
  }
  assert.equal(host.hookRuns, 2);
  return host;
}

for (const settings of [{}, { hooks: { PreCompact: [{}] } }, { enabledPlugins: { "other@market": true } }]) {
  pluginTest(`a prune blocks nothing, with the settings ${JSON.stringify(settings)}`, async (scene) => {
    const host = await pruneTwice(scene, {}, settings);
    assert.deepEqual([host.blocks, host.summaries.length], [0, 0]);
  });
}

pluginTest("a host that counts the rows before it runs the hooks is blocked", async (scene) => {
  const host = await pruneTwice(scene, { beforeHooks: 2 });
  assert.deepEqual([host.blocks, host.summaries.length], [2, 0]);
});

pluginTest("a host that summarises even one row gets none of the conversation, and is then blocked", async (scene) => {
  const host = await pruneTwice(scene, { afterHooks: 1 });
  assert.equal(host.blocks, 1);
  assert.equal(host.summaries.length, 1);
  assert.doesNotMatch(JSON.stringify(host.summaries), /PROMPT/);
});

pluginTest("every kind of compaction leaves one line in the scrollback", async (scene) => {
  const host = await scene.start();
  for (const trigger of ["manual", "auto", "plugin"]) {
    await scene.work();
    await host.compact({ trigger });
    await host.advance(0);
    assert.match(
      host.logs.splice(0).join("\n"),
      /^Pruned from [\d.]+k to [\d.]+k tokens, .*local judge.*undo.*$/,
      trigger,
    );
  }
  await scene.turn("PROMPT-LONG", reply("prose ".repeat(50_000)));
  await host.compact();
  await host.advance(0);
  assert.match(host.logs.join("\n"), /^fell back to the built-in summary.*$/);
});
