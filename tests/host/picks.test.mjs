// Asking the model for its picks, in the real Claude Code.

import assert from "node:assert/strict";
import { NEWEST } from "../support/claude.mjs";
import { failure, reply, SUBTASK, use } from "../support/model.mjs";
import { pick } from "../support/rows.mjs";
import { until } from "../support/wait.mjs";
import { eachHostTest, hostTest } from "./scene.mjs";
import { inTerminal } from "./terminal-scene.mjs";

const ANSWER = reply(pick("file2", 120, 123));
const PICKED = /file2 line 120 of.*\n.*\n.*\n.*file2 line 123 of/;
/** With this, the host compacts at 367,000 tokens. */
const env = { CLAUDE_CODE_AUTO_COMPACT_WINDOW: "400000" };
/** Its window is 200,000 tokens. */
const args = ["--model", "claude-sonnet-4-5"];
const withoutCacheMarks = (value) => JSON.stringify(value, (key, part) => (key === "cache_control" ? undefined : part));
const sized = (scene, tokens) => ({ ...reply(scene.read()), tokens });

eachHostTest("/compact asks on the conversation's own prefix, and leaves no trace of that", async (scene) => {
  const { model } = scene;
  scene.start();
  const before = await scene.work();
  model.picksScript.push(ANSWER);
  const after = await scene.compact();

  assert.match(after.text, PICKED);
  assert.doesNotMatch(after.text, /fjcd-picks/);
  const [question, ...others] = model.all("picks");
  assert.deepEqual(others, []);
  for (const part of ["model", "tools", "thinking"]) {
    assert.equal(withoutCacheMarks(question.body[part]), withoutCacheMarks(before.body[part]));
  }
  assert.ok(question.text.startsWith(before.text));
});

eachHostTest("straight after a resume, /compact prunes without picks and says so", async (scene) => {
  scene.start();
  const before = await scene.work();
  await scene.resume();
  scene.assertPruned(before, await scene.compact());
  await scene.toast(/without picks: the model cannot be asked/);
});

eachHostTest("a headless run is asked in mid-turn, ahead of the host's threshold", async (scene) => {
  const { model } = scene;
  scene.start({ env });
  model.picksScript.push(ANSWER);
  const steps = [300_000, 320_000, 330_000, 380_000].map((tokens) => sized(scene, tokens));
  const after = await scene.turn("PROMPT-WORK", ...scene.reads(20), ...steps, reply("REPLY-WORK"));
  assert.match(after.text, PICKED);
  assert.deepEqual([model.all("picks").length, model.all("summary").length], [1, 0]);
  await scene.toast(/The model picked 1 passage/);
});

eachHostTest("a subagent gets its own model's picks, or none", async (scene) => {
  const { model } = scene;
  model.subScript.push(...scene.reads(20), ...[320_000, 330_000, 380_000].map((tokens) => sized(scene, tokens)));
  model.picksScript.push(ANSWER);
  scene.start({ env });
  const task = { description: "Read", prompt: `${SUBTASK} PROMPT-SUB`, run_in_background: false };
  await scene.turn("PROMPT-MAIN", reply(use("Agent", task)), reply("Done."));

  const isNewest = scene.host === NEWEST;
  await scene.toast(isNewest ? /The model picked 1 passage/ : /without picks/);
  assert.equal(PICKED.test(model.last("sub").text), isNewest);
  assert.deepEqual(
    model.all("picks").map(({ text }) => text.includes("PROMPT-MAIN")),
    isNewest ? [false] : [],
  );
});

hostTest("a context that is too long to ask about is pruned all the same", async (scene) => {
  scene.start();
  const before = await scene.work();
  scene.model.picksScript.push(failure(400, "prompt is too long: 250000 tokens > 200000 maximum"));
  scene.assertPruned(before, await scene.compact());
  await scene.toast(/without picks: the question failed \(400/);
});

eachHostTest("in a terminal, Esc ends the wait, and a later turn prunes with the answer", async (scene) => {
  const { model } = scene;
  scene.start({ args });
  await scene.work();
  await scene.claude.close();
  const session = await inTerminal(scene);
  const before = await session.turn("4");
  model.picksScript.push(() => new Promise(() => {}), ANSWER);
  await session.run("/compact", "Asking the model");
  await until("the question", () => model.last("picks"));
  session.terminal.tmux("send-keys", "Escape");
  await until("the end of the wait", () => !/Asking the model|Compacting/.test(session.terminal.screen()));
  session.terminal.tmux("send-keys", "C-u");
  assert.deepEqual((await session.turn("5")).results.length, before.results.length);
  assert.deepEqual(await scene.compactions(), []);

  await session.turn("6", { tokens: 125_000 });
  await scene.toast(/The model picked 1 passage/);
  assert.match((await session.turn("7")).text, PICKED);
});
