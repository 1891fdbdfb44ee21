// The prune that follows once the prompt cache has expired, in a terminal. Only the newest host tells of its cache.

import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { reply } from "../support/model.mjs";
import { Terminal } from "../support/terminal.mjs";
import { gate, until } from "../support/wait.mjs";
import { hostTest } from "./scene.mjs";

/** The trigger is at 120,000 tokens. */
const PAST_HALF = 90_000;

/** Spares the five minutes: while `flag` exists the cache has expired, and else it is about to. */
const expiryHook = (flag) => `
  on("session.usage", async ($, event, next) => {
    const answer = await next(event);
    const { promptCache } = answer.value;
    if (promptCache?.expiresAt === undefined) return answer;
    const isWarm = !(await $.fs.exists(${JSON.stringify(flag)}));
    const expiresAt = (await $.clock.now()) + (isWarm ? 200 : -200);
    return { value: { ...answer.value, promptCache: { ...promptCache, isWarm, expiresAt } } };
  });`;

/** Keeps writing to `file` the two signs by which the plugin knows that a session is in use. */
const watchingHook = (file) => `
  on("session.start", ($, event, next) => {
    const look = async () => {
      const signs = (await $.session.info()).state.status + "|" + (await $.prompt.read()).text + "|";
      await $.fs.write(${JSON.stringify(file)}, signs);
      $.clock.after(50, look);
    };
    $.clock.after(0, look);
    return next(event);
  });`;

/** A terminal with a second mod, which has this hook. */
function terminalWith({ box }, hook, launch) {
  const mod = join(box.root, "mod");
  box.write(join(mod, ".claude-plugin/plugin.json"), JSON.stringify({ name: "mod", version: "1.0.0" }));
  box.write(join(mod, "hooks/hooks.json"), JSON.stringify({ modules: ["./register.ts"] }));
  box.write(join(mod, "hooks/register.ts"), `export const register = (on) => {${hook}\n};`);
  return Terminal.claude(box, { args: ["--model", "claude-sonnet-4-5", "--plugin-dir", mod], ...launch });
}

hostTest("an expired cache brings a prune, which rewrites nothing extra, and so does the next", async (scene) => {
  const { box, model } = scene;
  const [flag, hookMark] = ["expired", "hook-ran"].map((file) => join(box.root, file));
  const settings = { hooks: { PreCompact: [{ hooks: [{ type: "command", command: `touch ${hookMark}` }] }] } };
  const terminal = await terminalWith(scene, expiryHook(flag), { settings, options: { keepBudget: 0 } });
  const turn = async (label, tokens, ...work) => {
    rmSync(flag, { force: true });
    model.script.push(...work, { ...reply(`REPLY-${label}`), tokens, cached: true });
    await terminal.say(`PROMPT-${label}`);
    await terminal.shows(`REPLY-${label}`);
    await until("the turn's report", async () =>
      (await box.hook("status")).json.sessions.some((session) => Math.abs(session.tokens - tokens) < 100),
    );
    return model.last();
  };

  await turn("WORK", PAST_HALF - 3_000, ...scene.reads(12));
  await turn("1", PAST_HALF - 2_000);
  await turn("2", PAST_HALF - 1_000);
  const before = await turn("3", PAST_HALF);
  assert.deepEqual(await scene.compactions(), []);
  box.write(flag, "");
  await terminal.shows(/fjcd pruned \d+%/);
  await terminal.shows(/Compacted/);
  assert.ok(existsSync(hookMark));

  scene.assertPruned(before, await turn("4", 40_000, reply(scene.read(2)), reply(scene.read(2))));
  const { trigger, balance } = (await box.fjcd(["show", "--json"])).json;
  assert.deepEqual([trigger, balance.tokensRewritten, balance.requests], ["plugin", 0, 3]);

  // By now the host's rows hold two histories.
  await turn("MORE", 100_000, ...scene.reads(8));
  for (const label of [5, 6, 7]) await turn(label, 105_000 + label * 1_000);
  box.write(flag, "");
  await until("the next prune", async () => (await scene.compactions()).length === 2);
});

hostTest("the host tells of a running turn, a draft and a dialog", async (scene) => {
  const file = scene.box.write("signs", "");
  const terminal = await terminalWith(scene, watchingHook(file));
  const signs = () => readFileSync(file, "utf8");
  const tells = (pattern) =>
    until(
      () => `${pattern}, not ${signs()}`,
      () => pattern.test(signs()),
    );
  const [FREE, BUSY] = [/^idle\|\|$/, /^(?!idle)\w+\|\|$/];

  const answered = gate();
  scene.model.script.push(() => answered.then(() => reply("Done.")));
  await tells(FREE);
  await terminal.say("PROMPT-SLOW");
  await tells(BUSY);
  answered.open();
  await tells(FREE);

  terminal.tmux("send-keys", "-l", "half a thought");
  await tells(/^idle\|half a thought\|$/);
  terminal.tmux("send-keys", "C-u");
  await tells(FREE);

  await terminal.say("/model");
  await terminal.shows("Select model");
  // What was written before the dialog opened must not count.
  scene.box.write(file, "");
  await tells(BUSY);
  terminal.tmux("send-keys", "Escape");
  await tells(FREE);
});
