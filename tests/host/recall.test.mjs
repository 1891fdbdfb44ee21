// Claude gets back what was cut.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { reply, SUBTASK, use } from "../support/model.mjs";
import { filler } from "../support/rows.mjs";
import { eachHostTest, hostTest, referenceIn } from "./scene.mjs";

const recall = (input) => use("mcp__fjcd__recall", input);
/** Enough for a stub behind each report, and for nothing more. */
const options = { keepBudget: 0.01 };

/** Prints a value that cannot be had again, in the middle of a long output. */
async function printOnce(scene) {
  const secret = `lease_id = ${randomUUID()}\t«é»  😀 "q" \\n`;
  // The line is too long to be kept on what the budget leaves.
  const line = `${secret}${" and so on".repeat(16)}`;
  scene.box.write("once.txt", `${filler("before", 100)}\n${line}\n${filler("after", 100)}`);
  const call = use("Bash", { command: "cat once.txt && rm once.txt" });
  const before = await scene.work(reply(call), reply("Leased.", scene.read()));
  return { secret, call, output: before.resultOf(call).split("\n\n<system-reminder>")[0].trim() };
}

async function fetched(scene, input) {
  const call = recall(input);
  return (await scene.turn("Look it up.", reply(call), reply("Found."))).resultOf(call);
}

eachHostTest("a one-time value comes back byte for byte, before and after a resume, and in a fork", async (scene) => {
  scene.start({ options });
  const { secret, call, output } = await printOnce(scene);
  const after = await scene.compact();
  assert.ok(!after.text.includes(secret));
  assert.ok(after.body.tools.some(({ name, defer_loading }) => name === "mcp__fjcd__recall" && !defer_loading));
  const ref = referenceIn(after, call);

  assert.ok((await fetched(scene, { ref })).includes(output));
  await scene.box.fjcd(["stop"]);
  await scene.resume();
  const line = await fetched(scene, { ref, lines: "101-101" });
  assert.ok(line.includes(`\n${secret} and so on`) && !line.includes("line 100"));
  assert.match(line, /Old tool output/);

  const parent = scene.claude.sessionId;
  await scene.resume("--fork-session");
  assert.ok((await fetched(scene, { query: "lease_id" })).includes(secret));
  assert.notEqual(scene.claude.sessionId, parent);
});

hostTest(
  "after a fallback Claude is told so, and finds prose and output, also after a resume and a fork",
  async (scene) => {
    scene.start({ options: { judge: "jev" } });
    const { secret, output } = await printOnce(scene);
    const after = await scene.compact();
    scene.assertSummarised(after);
    const outline = /\[fjcd archived the conversation before this summary.* ref (\w{12})\]/.exec(after.prose)[1];

    const ref = /ref (\w{12}): Bash/.exec(await fetched(scene, { query: "lease_id" }))[1];
    assert.ok((await fetched(scene, { ref })).includes(output));
    await scene.resume();
    assert.match(await fetched(scene, { ref: outline }), /prompt: PROMPT-WORK/);
    await scene.resume("--fork-session");
    assert.ok((await fetched(scene, { query: "lease_id" })).includes(secret));
  },
);

hostTest("a subagent searches the session's archive, and another session does not", async (scene) => {
  scene.start({ options });
  const { secret } = await printOnce(scene);
  await scene.compact();
  const search = recall({ query: "lease_id" });
  scene.model.subScript.push(reply(search), reply("Found."));
  const task = { description: "Find", prompt: `${SUBTASK} find it`, run_in_background: false };
  await scene.turn("Delegate.", reply(use("Agent", task)), reply("Done."));
  assert.ok(scene.model.last("sub").resultOf(search).includes(secret));

  await scene.claude.close();
  scene.start();
  assert.match(await fetched(scene, { query: "lease_id" }), /Nothing in this conversation's archive/);
});

eachHostTest("a prompt that names something archived brings its lines back, once", async (scene) => {
  scene.start({ options });
  await printOnce(scene);
  await scene.compact();
  assert.doesNotMatch((await scene.turn("Is once.txt plain filler text?")).newest, /fjcd-archive/);

  // The plugin gives up on a slow lookup, so a busy machine may need more than one prompt. Each one leaves its words
  // in the conversation, so each names another line.
  let [sent, name] = [];
  for (let line = 10; line < 30 && !sent?.newest.includes("fjcd-archive"); line++) {
    name = `before line ${line} of`;
    sent = await scene.turn(`What came after \`${name}\`?`);
  }
  assert.ok(sent.newest.includes(`${name} plain filler text`), sent.newest);
  assert.match(sent.newest, /<fjcd-archive>\nOld tool output.*\nref \w{12}: Bash/);
  assert.doesNotMatch((await scene.turn(`Again: \`${name}\`?`)).newest, /fjcd-archive/);
});

eachHostTest("a recall that fails is an error, and the next one works", async (scene) => {
  scene.start({ options });
  const { secret } = await printOnce(scene);
  await scene.compact();
  // First, since a late report of the turn would start the daemon again.
  scene.box.config("not a config");
  await scene.box.fjcd(["stop"]);
  const call = recall({ query: "lease_id" });
  const sent = await scene.turn("Look it up.", reply(call), reply("It failed."));
  assert.match(sent.resultOf(call), /fjcd could not answer: /);
  const blocks = sent.body.messages.flatMap(({ content }) => content);
  assert.equal(blocks.find(({ tool_use_id }) => tool_use_id === call.id).is_error, true);

  scene.box.config("");
  assert.ok((await fetched(scene, { query: "lease_id" })).includes(secret));
});

eachHostTest("/fjcd shows the fill, the last compaction and the balance, and knows a headless run", async (scene) => {
  scene.start();
  await scene.work();
  await scene.compact();
  const { result } = await scene.claude.say("/fjcd");
  assert.match(
    result,
    /^(fjcd: )?Context: \d+% full; compacts at \d+%.*\nLast compaction: pruned \d+% \(local judge\)\. More: fjcd show 1\nSo far fjcd has cost .*$/,
  );
  assert.match((await scene.claude.say("/fjcd undo")).result, /needs an interactive session/);
});
