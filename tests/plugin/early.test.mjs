// The prune that comes ahead of the trigger, because it pays.

import assert from "node:assert/strict";
import { reply } from "../support/model.mjs";
import { pick } from "../support/rows.mjs";
import { pluginTest } from "./scene.mjs";

const PICKED = /file2 line 120 of.*\n.*\n.*\nfile2 line 123 of/;

/** A session in a large window that has carried its reads through many requests. The trigger is at 330,300. */
async function longSession(scene, { answer = () => [pick("file2", 120, 123)], tokens = 200_000, options } = {}) {
  const host = await scene.start({ options });
  Object.assign(host, { window: 1_000_000, threshold: 367_000, answerQuestion: answer });
  await scene.turn("PROMPT-WORK", ...Array.from({ length: 40 }, () => reply(scene.read())), reply("REPLY-WORK"));
  await scene.talk();
  await scene.turn("PROMPT-ON", ...Array.from({ length: 120 }, () => reply(scene.read(1))), {
    ...reply("REPLY-ON"),
    tokens,
  });
  return host;
}

pluginTest("stale text that has cost enough is pruned early, with picks", async (scene) => {
  const host = await longSession(scene);
  assert.deepEqual([host.questions.length, host.summaries], [1, []]);
  assert.deepEqual(
    (await scene.compactions()).map(({ effect }) => effect),
    ["pruned"],
  );
  assert.match((await scene.turn("NEXT")).text, PICKED);
});

for (const [why, session, questions] of [
  ["the context is small", { tokens: 150_000 }, 0],
  ["pruneEarly is off", { options: { pruneEarly: false } }, 0],
  ["the model is not to be asked", { options: { askModel: false } }, 0],
  ["too little could be cut", { options: { minReductionRatio: 1 } }, 0],
  ["the model gives no picks", { answer: () => [""] }, 1],
]) {
  pluginTest(`nothing is pruned or summarised early if ${why}`, async (scene) => {
    const host = await longSession(scene, session);
    assert.deepEqual([host.questions.length, host.hookRuns, await scene.compactions()], [questions, 0, []]);
  });
}
