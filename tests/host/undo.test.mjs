// `/fjcd undo`, which needs a terminal.

import assert from "node:assert/strict";
import { reply, think, use } from "../support/model.mjs";
import { filler } from "../support/rows.mjs";
import { eachHostTest, hostTest } from "./scene.mjs";
import { inTerminal } from "./terminal-scene.mjs";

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

eachHostTest("undo puts every cut back after a resume and a restart, and keeps the later turns", async (scene) => {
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
  await session.run("/fjcd undo", "Nothing was undone: no prune in the archive matches");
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

eachHostTest("undo puts back what a `!` command printed", async (scene) => {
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
