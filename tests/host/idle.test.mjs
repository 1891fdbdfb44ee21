// The prune that follows once the prompt cache has expired, in a terminal.

import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { NEWEST } from "../support/claude.mjs";
import { reply } from "../support/model.mjs";
import { Terminal } from "../support/terminal.mjs";
import { gate, until } from "../support/wait.mjs";
import { hostTest } from "./scene.mjs";

/** The trigger is at 120,000 tokens. */
const PAST_HALF = 90_000;
/** Longer than the plugin waits between two looks at a session that is in use. */
const SEVERAL_CHECKS_MS = 5_000;

/** A second mod, which spares the five minutes: while `flag` exists the cache has expired, and else it is about to. */
const expiryMod = (flag) => `
export const register = (on) => {
  on("session.usage", async ($, event, next) => {
    const answer = await next(event);
    const { promptCache } = answer.value;
    if (promptCache?.expiresAt === undefined) return answer;
    const isWarm = !(await $.fs.exists(${JSON.stringify(flag)}));
    const expiresAt = (await $.clock.now()) + (isWarm ? 200 : -200);
    return { value: { ...answer.value, promptCache: { ...promptCache, isWarm, expiresAt } } };
  });
};`;

/** A session in a terminal, with a PreCompact hook of the user's. Only the newest host tells of its cache. */
function idleTest(name, body, options) {
  const run = async (scene) => {
    const { box, model } = scene;
    const [flag, hookMark, mod] = ["expired", "hook-ran", "expiry"].map((file) => join(box.root, file));
    box.write(join(mod, ".claude-plugin/plugin.json"), JSON.stringify({ name: "expiry", version: "1.0.0" }));
    box.write(join(mod, "hooks/hooks.json"), JSON.stringify({ modules: ["./expiry.ts"] }));
    box.write(join(mod, "hooks/expiry.ts"), expiryMod(flag));
    const settings = { hooks: { PreCompact: [{ hooks: [{ type: "command", command: `touch ${hookMark}` }] }] } };
    const args = ["--model", "claude-sonnet-4-5", "--plugin-dir", mod];
    const terminal = await Terminal.claude(box, { args, settings, options });

    const expire = () => box.write(flag, "");
    const warmUp = () => rmSync(flag, { force: true });
    const turn = async (label, tokens, ...work) => {
      warmUp();
      model.script.push(...work, { ...reply(`REPLY-${label}`), tokens, cached: true });
      await terminal.say(`PROMPT-${label}`);
      await terminal.shows(`REPLY-${label}`);
      await until("the turn's report", async () =>
        (await box.hook("status")).json.sessions.some((session) => Math.abs(session.tokens - tokens) < 100),
      );
      return model.last();
    };
    const work = async (tokens, reads = 12) => {
      await turn("WORK", tokens - 3_000, ...scene.reads(reads));
      await turn("1", tokens - 2_000);
      await turn("2", tokens - 1_000);
      return turn("3", tokens);
    };
    /** No sign of a compaction, beyond the `earlier` ones. */
    const assertNothingHappens = async (earlier = 0) => {
      rmSync(hookMark, { force: true });
      expire();
      await sleep(SEVERAL_CHECKS_MS);
      assert.equal((await scene.compactions()).length, earlier);
      assert.equal(terminal.screen().split("❯ /compact").length - 1, earlier, terminal.screen());
      assert.ok(!existsSync(hookMark), "the PreCompact hook ran");
      assert.equal(model.all("summary").length, 0);
    };
    const pruned = async () => {
      const screen = await terminal.shows(/fjcd pruned \d+%/);
      await terminal.shows(/Compacted/);
      assert.ok(existsSync(hookMark));
      return screen;
    };
    await body({ scene, terminal, turn, work, expire, warmUp, assertNothingHappens, pruned });
  };
  hostTest(name, run, [NEWEST]);
}

idleTest(
  "an expired cache brings one prune, which rewrites nothing extra",
  async (idle) => {
    const { scene } = idle;
    const before = await idle.work(PAST_HALF, 40);
    await sleep(1_000);
    assert.deepEqual(await scene.compactions(), []);
    idle.expire();
    await idle.pruned();
    await idle.assertNothingHappens(1);

    scene.assertPruned(before, await idle.turn("4", 40_000, reply(scene.read(2)), reply(scene.read(2))));
    const { trigger, balance } = (await scene.box.fjcd(["show", "--json"])).json;
    assert.deepEqual([trigger, balance.tokensRewritten, balance.requests], ["plugin", 0, 3]);

    // Only prose has come since, so what the first prune cut must not count as a gain again.
    await idle.turn("5", 41_000);
    await idle.turn("6", PAST_HALF);
    await idle.assertNothingHappens(1);

    // Nor does what it cut make new work look small.
    await idle.turn("MORE", 100_000, ...scene.reads(8));
    for (const label of [7, 8, 9]) await idle.turn(label, 105_000 + label * 1_000);
    idle.expire();
    await until("the next spell's prune", async () => (await scene.compactions()).length === 2, 10_000);
  },
  { keepBudget: 0 },
);

idleTest("a context under half its trigger is left alone", async (idle) => {
  await idle.work(55_000);
  await idle.assertNothingHappens();
});

idleTest(
  "`pruneWhenIdle = false` leaves an idle session alone",
  async (idle) => {
    await idle.work(PAST_HALF);
    await idle.assertNothingHappens();
  },
  { pruneWhenIdle: false },
);

idleTest("an idle prune that would gain too little leaves no trace, and no summary", async (idle) => {
  await idle.work(PAST_HALF, 0);
  await idle.assertNothingHappens();
  assert.doesNotMatch(idle.terminal.screen(), /fjcd (pruned|fell)/);
  assert.doesNotMatch((await idle.turn("4", PAST_HALF + 1_000)).text, /\/compact/);
});

idleTest(
  "an idle prune that fails after its preview changes nothing, and is no summary",
  async (idle) => {
    const before = await idle.work(PAST_HALF);
    idle.expire();
    await idle.terminal.shows("no key for Jev");
    const after = await idle.turn("4", PAST_HALF + 1_000);
    assert.equal(after.results.length, before.results.length);
    assert.ok(after.size > before.size);
    assert.deepEqual([await idle.scene.compactions(), idle.scene.model.all("summary")], [[], []]);
  },
  { judge: "jev" },
);

idleTest("an idle prune waits for a draft and for a dialog", async (idle) => {
  const { terminal } = idle;
  await idle.work(PAST_HALF);
  terminal.tmux("send-keys", "-l", "half a thought");
  await terminal.shows("half a thought");
  await idle.assertNothingHappens();
  await terminal.shows("half a thought");

  idle.warmUp();
  terminal.tmux("send-keys", "C-u");
  await terminal.say("/model");
  await terminal.shows("Select model");
  await idle.assertNothingHappens();
  await terminal.shows("Select model");
  terminal.tmux("send-keys", "Escape");
  await idle.pruned();
});

idleTest("a cache that expires during a turn brings no prune", async (idle) => {
  await idle.work(PAST_HALF);
  const [asked, answered] = [gate(), gate()];
  const slow = async () => {
    asked.open();
    await answered;
    return reply(idle.scene.read());
  };
  const turn = idle.turn("SLOW", PAST_HALF + 1_000, slow);
  await asked;
  await idle.assertNothingHappens();
  idle.warmUp();
  answered.open();
  await turn;
  await sleep(SEVERAL_CHECKS_MS);
  assert.doesNotMatch(idle.terminal.screen(), /\/compact/);
});
