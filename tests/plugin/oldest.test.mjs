// When a prune cannot make room, the built-in summary replaces only the oldest part.

import assert from "node:assert/strict";
import { reply, SUMMARY } from "../support/model.mjs";
import { eachReleaseTest, pluginTest } from "./scene.mjs";

const NEARLY_FULL = 155_000;
const FULL = 175_000;

const essay = (turn) => `REPLY-${turn}. ${"is a long answer that no prune may touch. ".repeat(100)}END-${turn}.`;
const count = (sent, text) => sent.text.split(text).length - 1;
const textOf = ({ messages }) => messages.map(({ text }) => text).join("\n");

/** Turns `from` to `to`, each with a read and much prose. The last reply reports this many tokens. */
async function discuss(scene, from, to, tokens) {
  for (let turn = from; turn <= to; turn++) {
    await scene.turn(`PROMPT-${turn}.`, reply(scene.read(30)), {
      ...reply(essay(turn)),
      ...(turn === to && { tokens }),
    });
  }
}

eachReleaseTest("summarise = all is the whole summary", async (scene) => {
  const host = await scene.start({ isInteractive: false, options: { summarise: "all" } });
  await discuss(scene, 1, 12, NEARLY_FULL);
  assert.doesNotMatch((await scene.compact()).text, /PROMPT-11\./);
  assert.match(textOf(host.summaries[0]), /PROMPT-11\./);
});

pluginTest("a split that parts a call from its result costs the whole summary", async (scene) => {
  const { transport } = await scene.start({ isInteractive: false });
  transport.spoilAnswer.compact = (answer) => {
    const messages = Array.from({ length: answer.stats.messagesBefore - 2 }, (_, at) => at + 2);
    return { ...answer, kept: answer.kept && { after: 2, messages } };
  };
  await discuss(scene, 1, 12, NEARLY_FULL);
  scene.assertSummarised(await scene.compact());
  scene.assertToast(/the daemon's answer parts a call from its result/);
});

pluginTest("through fifty compactions with growing prose, the newest turns are always verbatim", async (scene) => {
  const host = await scene.start({ isInteractive: false });
  await discuss(scene, 1, 6);
  const sizes = [];
  for (let last = 10; last < 210; last += 4) {
    await discuss(scene, last - 3, last, FULL);
    await host.compact({ trigger: "auto" });
    const after = await scene.turn("Go on.");
    for (const once of [`PROMPT-${last}.`, essay(last), SUMMARY, "[fjcd archived"])
      assert.equal(count(after, once), 1, once);
    sizes.push(after.size);
  }
  assert.equal(host.summaries.length, 50);
  assert.ok(host.summaries.slice(1).every((summary) => textOf(summary).includes(SUMMARY)));
  assert.ok(sizes.at(-1) < 1.5 * sizes[2], `${sizes}`);
  assert.equal((await scene.box.fjcd(["search", "END-1."])).code, 0);
});

pluginTest("with a PreCompact hook in the settings, a conversation is still pruned only once", async (scene) => {
  const host = await scene.start({ settings: { hooks: { PreCompact: [] } } });
  scene.assertPruned(await scene.work(), await scene.compact());
  assert.deepEqual([(await scene.compactions()).length, host.hookRuns], [1, 1]);
});

pluginTest("a pinned call in the oldest part is carried over", async (scene) => {
  const host = await scene.start({ isInteractive: false });
  await discuss(scene, 1, 12, NEARLY_FULL);
  await host.fjcd("pin file2.txt");
  const after = await scene.compact();
  assert.deepEqual([count(after, SUMMARY), count(after, "PROMPT-2."), count(after, "file2 line ")], [1, 0, 30]);
});
