// What Claude Code attaches, and recent results, are cut where a summary would otherwise run.

import assert from "node:assert/strict";
import { reply, use } from "../support/model.mjs";
import { filler, pick } from "../support/rows.mjs";
import { eachHostTest, hostTest } from "./scene.mjs";
import { inTerminal } from "./terminal-scene.mjs";

const count = (text, words) => text.split(words).length - 1;

eachHostTest("files that a prompt mentions are cut, picked, recalled and undone like reads", async (scene) => {
  const names = Array.from({ length: 12 }, (_, at) => `doc${at}`);
  for (const name of names) scene.box.write(`${name}.txt`, filler(name, 200));
  scene.start();
  await scene.turn(`PROMPT-WORK ${names.map((name) => `@${name}.txt`).join(" ")}`, reply("REPLY-WORK"));
  const before = await scene.talk();
  scene.model.picksScript.push(reply(pick("doc2", 120, 123)));
  const after = await scene.compact();

  scene.assertPruned(before, after);
  assert.match(after.text, /doc2 line 122 of/);
  const refs = [...after.text.matchAll(/mcp__fjcd__recall (\w{12})\]/g)].map(([, ref]) => ref);
  assert.match((await scene.box.fjcd(["recall", refs[0]])).stdout, /doc\d+ line 1 of[\s\S]*line 200 of/);

  await scene.claude.close();
  const session = await inTerminal(scene);
  await session.run("/fjcd undo", "Put back");
  assert.equal(count((await session.turn("4")).text, "plain filler text"), 12 * 200);
});

hostTest("an old list of tasks goes", async (scene) => {
  scene.start({ args: ["--model", "claude-sonnet-4-5"], env: { CLAUDE_CODE_ENABLE_TASKS: "1" } });
  await scene.turn(
    "PROMPT-0",
    reply(use("TaskCreate", { subject: "SUBJECT", description: "Do it" })),
    reply("REPLY-0"),
  );
  const done = reply(use("TaskUpdate", { taskId: "1", status: "completed" }));
  const before = await scene.work(...scene.reads(14), done);
  assert.match(before.text, /\[pending\] SUBJECT/);
  assert.doesNotMatch((await scene.compact()).text, /\[pending\] SUBJECT/);
});

eachHostTest("answered results among the newest messages are cut instead of summarised", async (scene) => {
  const reads = [scene.read(1200), scene.read(1200)];
  scene.start();
  await scene.talk();
  const before = await scene.turn("PROMPT-WORK", ...reads.map((call) => reply(call)), reply("REPLY-WORK"));
  const after = await scene.compact();
  scene.assertPruned(before, after);
  assert.deepEqual(
    after.calls.map(({ id }) => id),
    reads.map(({ id }) => id),
  );
});
