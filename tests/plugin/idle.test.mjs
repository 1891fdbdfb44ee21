// The prune that follows once the prompt cache has expired.

import assert from "node:assert/strict";
import { OLDEST } from "../support/claude.mjs";
import { CACHE_MS } from "../support/fake-host.mjs";
import { reply } from "../support/model.mjs";
import { filler } from "../support/rows.mjs";
import { pluginTest } from "./scene.mjs";

/** The trigger is at 120,000 tokens. */
const PAST_HALF = 90_000;
const A_MINUTE_MS = 60_000;

const turn = (scene, label, tokens, ...work) =>
  scene.turn(`PROMPT-${label}`, ...work, { ...reply(`REPLY-${label}`), tokens, cached: true });

async function work(scene, tokens, reads = 12) {
  await turn(scene, "WORK", tokens - 3_000, ...scene.reads(reads));
  await turn(scene, 1, tokens - 2_000);
  await turn(scene, 2, tokens - 1_000);
  return turn(scene, 3, tokens);
}

/** After this wait, there are `count` prunes in all, and no sign of any other compaction. */
async function assertPrunesAfter(scene, ms, count) {
  const { host } = scene;
  await host.advance(ms);
  const outcomes = (await scene.compactions()).map(({ outcome }) => outcome);
  assert.deepEqual(outcomes, Array(count).fill("pruned"));
  assert.deepEqual([host.commands.length, host.hookRuns, host.toasts.length], [count, count, count]);
  if (count > 0) assert.equal(host.hookTrigger, "auto");
  assert.deepEqual(host.summaries, []);
}

pluginTest("an expired cache brings one prune, which rewrites nothing extra", async (scene) => {
  await scene.start({ options: { keepBudget: 0 } });
  // Some prose, or the notes that the first prune leaves would be enough for a second.
  await scene.turn(filler("brief", 200));
  const before = await work(scene, PAST_HALF, 40);
  await assertPrunesAfter(scene, CACHE_MS - 1, 0);
  await assertPrunesAfter(scene, A_MINUTE_MS, 1);
  await assertPrunesAfter(scene, 2 * CACHE_MS, 1);

  scene.assertPruned(before, await turn(scene, 4, 40_000, reply(scene.read(2)), reply(scene.read(2))));
  const { trigger, balance } = (await scene.box.fjcd(["show", "--json"])).json;
  assert.deepEqual([trigger, balance.tokensRewritten, balance.requests], ["plugin", 0, 3]);

  // Only prose has come since, so what the first prune cut must not count as a gain again.
  await turn(scene, 5, 41_000);
  await turn(scene, 6, PAST_HALF);
  await assertPrunesAfter(scene, 2 * CACHE_MS, 1);

  // Nor does what it cut make new work look small.
  await turn(scene, "MORE", 100_000, ...scene.reads(8));
  for (const label of [7, 8, 9]) await turn(scene, label, 105_000 + label * 1_000);
  await assertPrunesAfter(scene, 2 * CACHE_MS, 2);
});

pluginTest("an idle session that is mostly the output of commands is pruned", async (scene) => {
  const host = await scene.start();
  await turn(scene, "START", 20_000);
  host.conversation.addPrompt("<bash-input>make</bash-input>");
  host.conversation.addPrompt(`<bash-stdout>${filler("make", 2_000)}</bash-stdout>`);
  await work(scene, PAST_HALF, 0);
  await assertPrunesAfter(scene, 2 * CACHE_MS, 1);
});

pluginTest("a context under half its trigger is left alone", async (scene) => {
  await scene.start();
  await work(scene, 55_000);
  await assertPrunesAfter(scene, 2 * CACHE_MS, 0);
});

for (const [what, launch] of Object.entries({
  "`pruneWhenIdle = false`": { options: { pruneWhenIdle: false } },
  "a headless run": { isInteractive: false },
  "a host that does not tell of its cache": { release: OLDEST },
})) {
  pluginTest(`${what} leaves an idle session alone`, async (scene) => {
    await scene.start(launch);
    await work(scene, PAST_HALF);
    await assertPrunesAfter(scene, 2 * CACHE_MS, 0);
  });
}

pluginTest("an idle prune that would gain too little leaves no trace, and no summary", async (scene) => {
  await scene.start();
  await work(scene, PAST_HALF, 0);
  await assertPrunesAfter(scene, 2 * CACHE_MS, 0);
});

pluginTest("an idle prune that fails after its preview changes nothing, and is no summary", async (scene) => {
  const host = await scene.start({ options: { judge: "jev" } });
  await work(scene, PAST_HALF);
  const before = host.conversation.messages;
  await host.advance(2 * CACHE_MS);
  assert.match(host.skips.join(), /no key for Jev/);
  assert.deepEqual([host.conversation.messages, await scene.compactions(), host.summaries], [before, [], []]);
});

pluginTest("an idle prune waits for a draft and for a dialog", async (scene) => {
  const host = await scene.start();
  await work(scene, PAST_HALF);
  host.draft = "half a thought";
  await assertPrunesAfter(scene, 2 * CACHE_MS, 0);
  Object.assign(host, { draft: "", status: "waiting" });
  await assertPrunesAfter(scene, CACHE_MS, 0);
  host.status = "idle";
  await assertPrunesAfter(scene, A_MINUTE_MS, 1);
});

pluginTest("a cache that expires during a turn brings no prune", async (scene) => {
  const host = await scene.start();
  await work(scene, PAST_HALF);
  await host.submit("PROMPT-SLOW");
  await assertPrunesAfter(scene, 2 * CACHE_MS, 0);
  await host.answer({ ...reply("REPLY-SLOW"), tokens: PAST_HALF + 1_000, cached: true });
  await assertPrunesAfter(scene, CACHE_MS - 1, 0);
  await assertPrunesAfter(scene, A_MINUTE_MS, 1);
});
