// What `/fjcd undo` refuses, and what follows one.

import assert from "node:assert/strict";
import { reply } from "../support/model.mjs";
import { filler } from "../support/rows.mjs";
import { eachReleaseTest, pluginTest } from "./scene.mjs";

const turn = (scene, name, tokens) => scene.turn(`PROMPT-${name}`, { ...reply(`REPLY-${name}`), tokens });

/** All that the person is shown for an undo: by the command, by its compaction, and after that. */
async function undo(host) {
  const [skips, logs] = [host.skips.length, host.logs.length];
  return [await host.fjcd("undo"), ...host.skips.slice(skips), ...host.logs.slice(logs)].join("\n");
}

async function assertRefused(host, reason) {
  const [messages, summaries] = [host.conversation.messages, host.summaries.length];
  assert.match(await undo(host), reason);
  assert.deepEqual([host.conversation.messages, host.summaries.length], [messages, summaries]);
}

eachReleaseTest("the trigger does not prune straight after an undo, but once the context has grown", async (scene) => {
  const host = await scene.start();
  const before = await scene.work(...scene.reads(20));
  await turn(scene, "FULL", 125_000);
  scene.assertToast(/fjcd pruned/);
  await scene.box.fjcd(["stop"]);
  assert.match(await undo(host), /Put back/);

  await turn(scene, "ONE", 126_000);
  await turn(scene, "TWO", 127_000);
  const grown = await turn(scene, "GROWN", 140_000);
  assert.deepEqual(grown.blocks.slice(0, before.blocks.length), before.blocks);
  assert.equal((await scene.compactions()).length, 2);
  scene.assertPruned(grown, await turn(scene, "LAST"));
});

eachReleaseTest("undo refuses what would not fit, and what the archive lacks", async (scene) => {
  const host = await scene.start({ options: { compactAtPercent: 99 } });
  await scene.work(...scene.reads(30));
  await scene.compact();
  await turn(scene, "LARGE", 148_000);
  await assertRefused(host, /would not fit: about \S+ tokens, and Claude Code has room for/);

  await turn(scene, "SMALL");
  await scene.box.hook("purge", { all: true });
  await assertRefused(host, /the archive lacks the last prune/);
});

pluginTest("undo refuses after a summary of the oldest part", async (scene) => {
  const host = await scene.start({ options: { keepBudget: 0.2 } });
  await scene.work();
  await scene.compact();
  for (let turn = 0; turn < 12; turn++) {
    await scene.turn("Say more.", { ...reply(filler(`essay${turn}`)), tokens: 108_000 + turn * 1_000 });
  }
  assert.match((await scene.compact()).prose, /THE-BUILT-IN-SUMMARY[\s\S]*essay10 line/);
  await assertRefused(host, /a summary cannot be taken back/);
});

pluginTest("an answer that loses a prompt undoes nothing, and costs no summary", async (scene) => {
  const host = await scene.start();
  host.transport.spoilAnswer.undo = (answer) => ({ ...answer, messages: answer.messages?.slice(1) });
  await scene.work();
  await scene.compact();
  await assertRefused(host, /Nothing has changed: the daemon's answer changes a prompt or reply/);
  assert.equal((await scene.compactions())[0].effect, "pruned");
});
