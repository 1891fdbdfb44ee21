// `/fjcd undo`, which needs a terminal.

import assert from "node:assert/strict";
import { join } from "node:path";
import { NEWEST } from "../support/claude.mjs";
import { reply, think, use } from "../support/model.mjs";
import { filler } from "../support/rows.mjs";
import { until } from "../support/wait.mjs";
import { hostTest } from "./scene.mjs";
import { inTerminal } from "./terminal-scene.mjs";

/** Its window is 200,000 tokens. */
const args = ["--model", "claude-sonnet-4-5"];

/** Each prompt, reply and call in order, a call with its input and its result. */
function story(sent) {
  const resultOf = (call) => sent.resultOf(call).split("<system-reminder>")[0].trim();
  return sent.blocks.flatMap((block) =>
    block.type === "tool_use"
      ? [[block.id, block.input, resultOf(block)]]
      : (block.text?.match(/(PROMPT|REPLY)-\w+/g) ?? []),
  );
}

function assertStartsWith(sent, earlier) {
  assert.deepEqual(story(sent).slice(0, story(earlier).length), story(earlier));
}

hostTest("undo puts every cut back after a resume and a restart, and keeps the later turns", async (scene) => {
  const write = use("Write", { file_path: `${scene.box.project}/new.txt`, content: filler("new", 400) });
  scene.box.write("sub/CLAUDE.md", "NESTED-RULE");
  const nested = use("Read", { file_path: scene.box.write("sub/a.txt", filler("a", 200)) });
  scene.start();
  const before = await scene.work(
    reply(think("first"), "REPLY-PARALLEL", scene.read(), scene.read(), scene.read()),
    reply("REPLY-WRITE", write),
  );
  await scene.claude.say("/fjcd pin file2.txt");
  scene.assertPruned(before, await scene.compact());
  const later = await scene.turn("PROMPT-LATER", reply(think("second"), scene.read(), nested), reply("REPLY-LATER"));
  await scene.claude.close();
  await scene.box.fjcd(["stop"]);

  const session = await inTerminal(scene);
  await session.run("/fjcd undo", /Put back \d+ tool calls/);
  await session.terminal.shows(/Cannot come back: Claude's thinking/);
  const after = await session.turn("AFTER");
  assertStartsWith(after, before);
  assert.deepEqual(story(after).slice(-5), [...story(later).slice(-3), "REPLY-LATER", "PROMPT-AFTER"]);
  assert.equal(after.text.match(/NESTED-RULE/g).length, 1);
  await session.run("/fjcd undo", "Nothing was undone: the archive has no prune");
  await session.close();

  scene.start({ args: ["--resume", scene.claude.sessionId] });
  assertStartsWith(await scene.turn("RESUMED"), after);
  assert.equal(scene.model.all("summary").length, 0);
});

hostTest("in a fork, each undo takes one more prune back, and says that an image cannot return", async (scene) => {
  scene.start();
  const first = await scene.work();
  await scene.compact();
  const image = scene.readImage();
  const second = await scene.work(reply(image));
  await scene.compact();
  await scene.claude.close();

  const session = await inTerminal(scene, "--fork-session");
  await session.run("/fjcd undo", /Cannot come back: the images of 1 call/);
  const once = await session.turn("ONCE");
  const withoutImage = (sent) => story(sent).filter(([id]) => id !== image.id);
  assert.deepEqual(withoutImage(once).slice(0, withoutImage(second).length), withoutImage(second));
  const [, reference] = /removed an image here\] \S+ (\w{12})/.exec(once.resultOf(image));
  assert.equal((await scene.box.hook("recall", { ref: reference })).json.media.length, 1);
  await session.run(
    "/fjcd undo",
    /Put back \d+ tool calls, about \S+ tokens, and kept all that was said since\.(?! Cannot)/,
  );
  assertStartsWith(await session.turn("TWICE"), first);
});

hostTest("the trigger does not prune straight after an undo, but once the context has grown", async (scene) => {
  scene.start({ args });
  const before = await scene.work(...scene.reads(20));
  await scene.claude.close();
  const session = await inTerminal(scene);
  await session.turn("FULL", { tokens: 125_000 });
  await session.terminal.shows(/fjcd pruned/);
  await scene.box.fjcd(["stop"]);
  await session.run("/fjcd undo", /Put back/);

  await session.turn("ONE", { tokens: 126_000 });
  await session.turn("TWO", { tokens: 127_000 });
  assertStartsWith(await session.turn("GROWN", { tokens: 140_000 }), before);
  await until("the next prune", async () => (await scene.compactions()).length === 1);
});

hostTest("undo refuses what would not fit, and what the archive lacks", async (scene) => {
  scene.start({ args, options: { compactAtPercent: 99 } });
  await scene.work(...scene.reads(30));
  const pruned = await scene.compact();
  await scene.claude.close();
  const session = await inTerminal(scene);
  await session.turn("LARGE", { tokens: 148_000 });
  await session.run("/fjcd undo", /would not fit: about \S+ tokens, and Claude Code has room for/);

  await session.turn("SMALL");
  await scene.box.hook("purge", { all: true });
  await session.run("/fjcd undo", "the archive lacks the last prune");
  assertStartsWith(await session.turn("LAST"), pruned);
  assert.equal(scene.model.all("summary").length, 0);
});

hostTest("undo puts back what a `!` command printed", async (scene) => {
  scene.box.write("log.txt", filler("printed", 400));
  scene.start();
  await scene.talk();
  await scene.claude.close();
  const session = await inTerminal(scene);
  // The first turn after a resume carries reminders, and such a row is never cut.
  await session.turn("FIRST");
  session.terminal.tmux("send-keys", "-l", "!");
  scene.model.script.push(reply("REPLY-LOG"));
  await session.run("cat log.txt", "REPLY-LOG");
  for (const name of ["A", "B", "C", "D"]) await session.turn(name);
  const lines = async (name) => (await session.turn(name)).prose.match(/printed line/g)?.length ?? 0;
  await session.run("/compact", "Compacted");
  assert.ok((await lines("CUT")) < 400);
  await session.run("/fjcd undo", /Put back .*1 other output/);
  assert.equal(await lines("BACK"), 400);
});

hostTest(
  "undo refuses after a summary of the oldest part",
  async (scene) => {
    scene.start({ args });
    await scene.work();
    await scene.compact();
    for (let turn = 0; turn < 12; turn++) {
      await scene.turn("Say more.", { ...reply(filler(`essay${turn}`)), tokens: 110_000 + turn * 1_000 });
    }
    assert.match((await scene.compact()).prose, /THE-BUILT-IN-SUMMARY[\s\S]*essay10 line/);
    await scene.claude.close();
    await (await inTerminal(scene)).run("/fjcd undo", "a summary cannot be taken back");
  },
  [NEWEST],
);

hostTest(
  "an answer that loses a prompt undoes nothing, and costs no summary",
  async (scene) => {
    const faulty = `#!${process.execPath}
      const answer = JSON.parse(require("node:child_process").execFileSync("fjc-hook", [process.argv[2]], { stdio: [0] }));
      if (process.argv[2] === "undo") answer.messages.shift();
      console.log(JSON.stringify(answer));`;
    const hook = scene.box.write("faulty-hook.cjs", faulty, { mode: 0o755 });
    scene.box.write(join(scene.box.state, "install.json"), JSON.stringify({ hook }));
    scene.start();
    await scene.work();
    const pruned = await scene.compact();
    await scene.claude.close();
    const session = await inTerminal(scene);
    await session.run("/fjcd undo", "Nothing has changed: the daemon's answer changes a prompt or reply");
    const after = await session.turn("AFTER");
    assertStartsWith(after, pruned);
    assert.deepEqual(after.calls, pruned.calls);
  },
  [NEWEST],
);
