// The ways in which a compaction starts without /compact.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { NEWEST, transcript } from "../support/claude.mjs";
import { jevStub } from "../support/jev.mjs";
import { failure, reply, SUBTASK, think, use } from "../support/model.mjs";
import { filler } from "../support/rows.mjs";
import { Terminal } from "../support/terminal.mjs";
import { until } from "../support/wait.mjs";
import { eachHostTest, hostTest } from "./scene.mjs";

/** With this, the host compacts the default model's context at 367,000 tokens. */
const env = { CLAUDE_CODE_AUTO_COMPACT_WINDOW: "400000" };
const FULL = 380_000;
/** Its window is 200,000 tokens, and the host compacts it only once a request is refused as too long. */
const args = ["--model", "claude-sonnet-4-5"];

eachHostTest("the host's own compaction in mid-turn prunes, and leaves the newest call as it is", async (scene) => {
  const jev = await jevStub(scene.t);
  const newest = scene.read();
  scene.start({ env, options: { baseUrl: jev.url }, settings: { env: { TYPESAFE_API_KEY: jev.key } } });
  const full = { ...reply(think("still working"), newest), tokens: FULL };
  const after = await scene.turn("PROMPT-WORK", ...scene.reads(20), full, reply("REPLY-WORK"));

  scene.assertPruned(scene.model.all().at(-2), after);
  assert.equal(jev.requests[0].status, 200);
  assert.match(after.resultOf(newest), /file1 line 200/);
  assert.doesNotMatch(JSON.stringify(after.body.messages), /still working/);
  assert.deepEqual(
    (await scene.compactions()).map(({ trigger, outcome }) => [trigger, outcome]),
    [["auto", "pruned"]],
  );
});

eachHostTest("an image that the model has yet to see survives the host's own compaction", async (scene) => {
  scene.start({ env });
  const full = { ...reply(scene.readImage()), tokens: FULL };
  const after = await scene.turn("PROMPT-WORK", ...scene.reads(20), full, reply("REPLY-WORK"));
  assert.match(JSON.stringify(after.body.messages), /"type":"image"/);
  assert.equal((await scene.compactions())[0].outcome, scene.host === NEWEST ? "pruned" : "fallback");
});

eachHostTest("the project's rules are sent once after compactions in mid-turn, and the skills too", async (scene) => {
  scene.box.write("CLAUDE.md", "ROOT-RULE");
  scene.start({ env });
  for (let round = 0; round < 3; round++) {
    const full = { ...reply(scene.read()), tokens: FULL };
    const { text } = await scene.turn("PROMPT-WORK", ...scene.reads(30), full, reply("REPLY-WORK"));
    assert.equal(text.match(/ROOT-RULE/g).length, 1);
    assert.equal(text.match(/The following skills are available/g).length, 1);
    await scene.resume();
  }
  assert.equal(scene.model.all("summary").length, 0);
});

eachHostTest("a request that is refused as too long is pruned and sent again", async (scene) => {
  scene.start({ args });
  const tooLong = failure(400, "prompt is too long: 201000 tokens > 200000 maximum");
  const after = await scene.turn("PROMPT-WORK", ...scene.reads(20), tooLong, reply("REPLY-WORK"));
  scene.assertPruned(scene.model.all().at(-2), after);
  assert.equal(scene.claude.events.at(-1).result, "REPLY-WORK");
});

hostTest("a prune that would leave no room gives way to the summary, and the turn goes on", async (scene) => {
  scene.start({ env, options: { summarise: "all" } });
  await scene.turn(`A long brief. ${"Every word of it stays. ".repeat(1_200)}`, reply("Noted."));
  await scene.turn("PROMPT-WORK", ...scene.reads(8), { ...reply(scene.read()), tokens: 900_000 }, reply("REPLY-WORK"));

  assert.equal(scene.claude.events.at(-1).result, "REPLY-WORK");
  assert.equal(scene.model.all("summary").length, 1);
  assert.match((await scene.compactions())[0].reason, /too close to its limit/);
});

hostTest("a subagent's conversation is pruned, and the main one is left alone", async (scene) => {
  const own = scene.read();
  scene.model.subScript.push(...scene.reads(20), { ...reply(scene.read()), tokens: FULL }, reply("SUB-REPORT"));
  scene.start({ env });
  const task = { description: "Read", prompt: `${SUBTASK} PROMPT-SUB`, run_in_background: false };
  const main = await scene.turn("Delegate.", reply(own), reply(use("Agent", task)), reply("Done."));

  scene.assertPruned(scene.model.all("sub").at(-2), scene.model.last("sub"));
  assert.match(main.text, /SUB-REPORT/);
  assert.match(main.resultOf(own), /file1 line 100 of/);
  const [compaction, ...others] = await scene.compactions();
  assert.ok(compaction.agentId && others.length === 0);
});

eachHostTest("in a terminal, the plugin compacts once at 60% and shows a toast", async (scene) => {
  const { box, model, host } = scene;
  const jev = await jevStub(scene.t);
  const terminal = await Terminal.claude(box, { host, args, options: jev.options });
  const turn = async (name, tokens, ...work) => {
    model.script.push(...work, { ...reply(`REPLY-${name}`), tokens });
    await terminal.say(`PROMPT-${name}`);
    await until("the turn's report", async () => {
      const { sessions } = (await box.hook("status")).json;
      return model.script.length === 0 && (sessions[0]?.estimated || Math.abs(sessions[0]?.tokens - tokens) < 100);
    });
    return model.last();
  };

  await turn("WORK", 100_000, ...scene.reads(12));
  await turn("1", 110_000);
  await turn("2", 119_000);
  assert.deepEqual(await scene.compactions(), []);
  await until("the warm-up", () => jev.others.length > 0);
  const connections = jev.connections;

  const before = await turn("3", 121_000);
  await terminal.shows(/fjcd pruned \d+%/);
  // The host says so on the screen only once its other notices have timed out.
  await until("the end of the compaction", () => readFileSync(transcript(box), "utf8").includes("compact_boundary"));
  scene.assertPruned(before, await turn("4", 123_000));
  await turn("5", 124_000);
  assert.deepEqual(
    (await scene.compactions()).map(({ trigger }) => trigger),
    ["plugin"],
  );
  assert.equal(jev.connections, connections);
});

hostTest("a headless run is left to the host's threshold", async (scene) => {
  scene.start({ args });
  await scene.work();
  await scene.turn("Go on.", { ...reply("PRINTED"), tokens: 130_000 });
  assert.equal(scene.claude.events.at(-1).result, "PRINTED");
  const isReported = ({ tokens, trigger }) => tokens >= 130_000 && trigger === 120_000;
  await until("the turn's report", async () => (await scene.box.hook("status")).json.sessions.some(isReported));
  await scene.turn("And on.");
  assert.deepEqual(await scene.compactions(), []);
});

for (const [name, launch] of Object.entries({
  "the setting": { settings: { autoCompactEnabled: false } },
  DISABLE_AUTO_COMPACT: { env: { DISABLE_AUTO_COMPACT: "1" } },
})) {
  eachHostTest(
    `with automatic compaction turned off by ${name}, only /compact prunes`,
    async ({ box, model, host }) => {
      const terminal = await Terminal.claude(box, { host, args: ["--model", "claude-sonnet-4-5"], ...launch });
      const reads = Array.from({ length: 16 }, (_, at) =>
        reply(use("Read", { file_path: box.write(`f${at}.txt`, filler(`f${at}`, 200)) })),
      );
      model.script.push(...reads, { ...reply("REPLY-WORK"), tokens: 150_000 });
      await terminal.say("PROMPT-WORK");
      const status = async () => (await box.hook("status")).json;
      await until("the turn's report", async () => (await status())?.sessions[0]?.tokens >= 150_000);
      await terminal.say("/fjcd status");
      await terminal.shows(/automatic compaction is turned off/);
      assert.deepEqual([(await status()).compactions, model.all("picks"), model.all("summary")], [[], [], []]);
      assert.match((await box.fjcd(["doctor"])).stdout, /automatic compaction is off in 1 live session/);
      await terminal.say("/compact");
      await terminal.shows(/fjcd pruned \d+%/);
    },
  );
}
