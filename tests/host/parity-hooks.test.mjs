// The user's own hooks around a compaction.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { jevStub } from "../support/jev.mjs";
import { reply, SUBTASK, use } from "../support/model.mjs";
import { Terminal } from "../support/terminal.mjs";
import { until } from "../support/wait.mjs";
import { eachHostTest } from "./scene.mjs";

const env = { CLAUDE_CODE_AUTO_COMPACT_WINDOW: "400000" };
const FULL = 380_000;

/** Settings with a PreCompact hook that records its run, and then runs `command`. */
const preCompact = (command, matcher) => ({
  hooks: { PreCompact: [{ matcher, hooks: [{ type: "command", command: `echo run >> runs; ${command}` }] }] },
});

function runs({ box }) {
  const file = join(box.project, "runs");
  return existsSync(file) ? readFileSync(file, "utf8").match(/run/g).length : 0;
}

eachHostTest("a PreCompact hook runs once, and ends before Jev is asked or anything is cut", async (scene) => {
  const jev = await jevStub(scene.t);
  scene.start({ options: jev.options, settings: preCompact("until [ -e go ]; do sleep 0.05; done") });
  const before = await scene.work();
  const compacting = scene.compact();
  await until("the hook", () => runs(scene) > 0);
  assert.deepEqual([await scene.compactions(), jev.requests], [[], []]);
  scene.box.write("go", "");

  scene.assertPruned(before, await compacting);
  assert.deepEqual([runs(scene), jev.requests.length], [1, 1]);
  assert.doesNotMatch(JSON.stringify(scene.claude.events), /blocked by PreCompact/);
});

eachHostTest("the veto of a PreCompact hook holds, by exit code and by decision", async (scene) => {
  const jev = await jevStub(scene.t);
  const settings = preCompact(`[ -e json ] || { echo NOT-NOW >&2; exit 2; }; cat json`);
  scene.start({ env, options: jev.options, settings });
  const before = await scene.work();
  await scene.compact();
  assert.match(JSON.stringify(scene.claude.events), /blocked by PreCompact.*NOT-NOW/);
  assert.equal(runs(scene), 1);

  scene.box.write("json", JSON.stringify({ decision: "block", reason: "NOT-NOW" }));
  const after = await scene.turn("Go on.", { ...reply(scene.read()), tokens: FULL }, reply("Done."));
  assert.equal(runs(scene), 2);
  for (const call of before.calls) assert.match(after.resultOf(call), /line 1 of[\s\S]*line 100 of[\s\S]*line 200 of/);
  assert.deepEqual([await scene.compactions(), jev.requests, scene.model.all("summary")], [[], [], []]);
});

eachHostTest("when the summary has to run, a PreCompact hook runs once and instructs it", async (scene) => {
  scene.start({ settings: preCompact("echo HOOK-INSTRUCTION") });
  await scene.talk();
  scene.assertSummarised(await scene.compact("TYPED-INSTRUCTION"));
  assert.match(scene.model.last("summary").newest, /TYPED-INSTRUCTION\s+HOOK-INSTRUCTION/);
  assert.equal(runs(scene), 1);
  assert.equal((await scene.compactions())[0].outcome, "fallback");
});

eachHostTest("subagents that compact at once each get a run of the hook, and their own history", async (scene) => {
  const work = {};
  for (const name of ["ALPHA", "BETA"]) {
    work[name] = [...scene.reads(20), { ...reply(scene.read()), tokens: FULL }, reply(`${name}-REPORT`)];
  }
  const nameOf = (sent) => /ALPHA|BETA/.exec(sent.prose)[0];
  scene.model.subScript.push(...Array(44).fill((sent) => work[nameOf(sent)].shift()));
  // Neither hook ends before both have started.
  scene.start({ env, settings: preCompact("until [ $(wc -l < runs) -ge 2 ]; do sleep 0.05; done") });
  const delegate = (name) =>
    use("Agent", { description: "Read", prompt: `${SUBTASK} PROMPT-${name}`, run_in_background: false });
  await scene.turn("Delegate.", reply(delegate("ALPHA"), delegate("BETA")), reply("Done."));

  for (const name of ["ALPHA", "BETA"]) {
    const [before, after] = scene.model
      .all("sub")
      .filter((sent) => nameOf(sent) === name)
      .slice(-2);
    scene.assertPruned(before, after);
  }
  assert.equal(runs(scene), 2);
  assert.equal(new Set((await scene.compactions()).map(({ agentId }) => agentId)).size, 2);
});

eachHostTest("a compaction that the plugin starts runs the hooks for `auto`, and shows no veto", async (scene) => {
  const { box, model, host } = scene;
  const args = ["--model", "claude-sonnet-4-5"];
  const terminal = await Terminal.claude(box, { host, args, settings: preCompact("true", "auto") });
  model.script.push(...scene.reads(16), { ...reply("REPLY-WORK"), tokens: 125_000 });
  await terminal.say("PROMPT-WORK");
  await terminal.shows(/fjcd pruned \d+%/);
  assert.doesNotMatch(await terminal.shows(/[Cc]ompacted/), /blocked/);
  assert.deepEqual([runs(scene), model.all("summary").length], [1, 0]);
});
