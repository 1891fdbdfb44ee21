// When the model is asked for its picks, who waits for the answer, and what happens without one.

import assert from "node:assert/strict";
import { CACHE_MS } from "../support/fake-host.mjs";
import { reply } from "../support/model.mjs";
import { pick } from "../support/rows.mjs";
import { eachReleaseTest, pluginTest } from "./scene.mjs";

const PICK = pick("file2", 120, 123);
const PICKED = /file2 line 120 of.*\n.*\n.*\nfile2 line 123 of/;
const never = new Promise(() => {});
/** The trigger is at 120,000 tokens, and the host's threshold at 167,000. */
const turn = (scene, tokens, ...work) =>
  scene.turn("PROMPT-ON", ...work, { ...reply("REPLY-ON"), tokens, cached: true });

async function worked(scene, answer = () => [PICK], launch = {}) {
  const host = await scene.start(launch);
  host.answerQuestion = answer;
  await scene.work();
  return host;
}

eachReleaseTest("/compact asks once, shows that, and keeps what was picked", async (scene) => {
  const host = await worked(scene);
  assert.deepEqual(host.questions, []);
  assert.match((await scene.compact("keep the schema")).text, PICKED);
  assert.equal(host.questions.length, 1);
  assert.match(host.questions[0].prompt, /^<fjcd-picks>[\s\S]*keep the schema/);
  assert.deepEqual(host.statuses.map(Boolean), [true, false]);
  scene.assertToast(/The model picked 1 passage/);
  assert.match((await scene.box.fjcd(["show"])).stdout, /picked by the model/);
  assert.match((await scene.box.fjcd(["status"])).stdout, /1\s+question,\s+9\.0k\s+tokens\s+read/);
});

pluginTest("with askModel off, nothing is asked and the ranking decides", async (scene) => {
  const host = await worked(scene, undefined, { options: { askModel: false } });
  await turn(scene, 110_000, { ...reply(scene.read()), tokens: 109_000 });
  assert.doesNotMatch((await scene.compact()).text, PICKED);
  assert.deepEqual(host.questions, []);
  assert.doesNotMatch(host.toasts[0], /pick/);
});

eachReleaseTest("one question is asked ahead, and the prune at the trigger uses its answer", async (scene) => {
  const host = await worked(scene);
  await turn(scene, 100_000);
  assert.equal(host.questions.length, 0);
  for (const tokens of [103_000, 110_000, 118_000]) await turn(scene, tokens);
  assert.deepEqual([host.questions.length, host.toasts], [1, []]);
  await turn(scene, 121_000);
  await host.advance(2 * CACHE_MS);
  assert.match((await turn(scene, 50_000)).text, PICKED);
  assert.deepEqual([host.questions.length, host.toasts.length, host.statuses], [1, 1, []]);
});

pluginTest("/compact uses fresh picks, but asks again after much more work", async (scene) => {
  const host = await worked(scene);
  await turn(scene, 103_000);
  assert.match((await scene.compact()).text, PICKED);
  assert.equal(host.questions.length, 1);

  await turn(scene, 103_000, ...scene.reads(6));
  await turn(scene, 104_000, ...scene.reads(12));
  assert.equal(host.questions.length, 2);
  await scene.compact();
  assert.equal(host.questions.length, 3);
});

pluginTest("/compact waits 30 seconds at most, and uses the part of the answer that has come", async (scene) => {
  const host = await worked(scene, () => [PICK, never]);
  const compacting = host.compact();
  await host.advance(29_000);
  assert.deepEqual(host.toasts, []);
  await host.advance(1_000);
  await compacting;
  assert.match((await scene.turn("FOLLOW-UP")).text, PICKED);
  assert.ok(host.questions[0].signal.aborted);
});

pluginTest("Esc while it asks leaves the conversation as it was", async (scene) => {
  const host = await worked(scene, () => [pick("file3", 1, 2), never]);
  const [interrupt, before] = [new AbortController(), [...host.conversation.rows]];
  const compacting = host.compact({ interrupt });
  await host.advance(1_000);
  interrupt.abort();
  await compacting;
  assert.deepEqual([host.conversation.rows, host.summaries, await scene.compactions()], [before, [], []]);
  assert.equal(host.statuses.at(-1), undefined);
  host.answerQuestion = () => [PICK];
  assert.match((await scene.compact()).text, PICKED);
});

const fails = () => {
  throw 529;
};
for (const [name, answer, reason] of [
  ["fails", fails, /without picks: the question failed \(529/],
  ["refuses", () => ["I would rather not."], /without picks: the model's answer named no passage/],
  ["says nothing", () => [], /without picks: the model's answer was empty/],
]) {
  eachReleaseTest(`a model that ${name} costs only the picks`, async (scene) => {
    const { conversation } = await worked(scene, answer);
    scene.assertPruned(conversation.sent, await scene.compact());
    scene.assertToast(reason);
  });
}

pluginTest("the host's own compaction does not wait for a slow answer", async (scene) => {
  const host = await worked(scene, () => [never], { isInteractive: false });
  await host.submit("PROMPT-LONG");
  await host.answer({ ...reply(scene.read()), tokens: 130_000 });
  assert.equal(host.questions.length, 0, "a headless run is only pruned at the host's threshold");
  await host.answer({ ...reply(scene.read()), tokens: 150_000 });
  const compacting = host.compact({ trigger: "auto" });
  await host.advance(2_000);
  assert.ok((await compacting).messages);
  scene.assertToast(/without picks: the model did not answer in time/);
  assert.deepEqual([host.questions.length, host.statuses], [1, []]);
});

pluginTest("a prune that is due lets the next prompt go first, and follows that turn", async (scene) => {
  let answer;
  const host = await worked(scene, () => [
    new Promise((resolve) => {
      answer = resolve;
    }),
  ]);
  const ending = turn(scene, 121_000);
  await host.advance(1_000);
  await host.advance(1_000);
  await host.submit("PROMPT-NEXT");
  answer(PICK);
  await ending;
  assert.deepEqual(host.toasts, []);
  await host.answer({ ...reply("REPLY-NEXT"), tokens: 121_500 });
  assert.match((await scene.turn("FOLLOW-UP")).text, PICKED);
  assert.deepEqual([host.questions.length, host.toasts.length], [1, 1]);
});

pluginTest("before an idle prune, the model is asked while the cache is still warm", async (scene) => {
  const host = await worked(scene);
  await turn(scene, 90_000);
  await host.advance(CACHE_MS - 60_000);
  assert.equal(host.questions.length, 0);
  await host.advance(59_000);
  assert.deepEqual([host.questions.length, host.toasts], [1, []]);
  await host.advance(2_000);
  assert.match((await turn(scene, 30_000)).text, PICKED);
  assert.equal(host.toasts.length, 1);
});

pluginTest("picks do not outlive their session", async (scene) => {
  const host = await worked(scene);
  await turn(scene, 103_000);
  host.sessionId = "another";
  await host.compact({ trigger: "auto" });
  assert.doesNotMatch((await scene.turn("FOLLOW-UP")).text, PICKED);
  scene.assertToast(/without picks/);
});

pluginTest("a passage stays through a prune without picks, until an answer passes it over", async (scene) => {
  const host = await worked(scene);
  const again = async (answer) => {
    host.answerQuestion = answer;
    await scene.work();
    return (await scene.compact()).text;
  };
  await scene.compact();
  await scene.box.fjcd(["stop"]);
  assert.match(await again(fails), PICKED);
  assert.match(await again(fails), PICKED);
  scene.assertToast(/kept the earlier picks/);
  assert.doesNotMatch(await again(() => [pick("file30", 5, 150)]), PICKED);
});
