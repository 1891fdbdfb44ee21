// When a prune cannot make room, the built-in summary replaces only the oldest part.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { debugLog, NEWEST } from "../support/claude.mjs";
import { failure, reply, SUBTASK, SUMMARY, think, use } from "../support/model.mjs";
import { until } from "../support/wait.mjs";
import { eachHostTest, hostTest, referenceIn } from "./scene.mjs";
import { inTerminal } from "./terminal-scene.mjs";

/** With this, the host compacts the default model's context at 367,000 tokens. */
const env = { CLAUDE_CODE_AUTO_COMPACT_WINDOW: "400000" };
const FULL = 380_000;
/** Past the plugin's trigger, which a headless run ignores, and under the host's. */
const NEARLY_FULL = 340_000;

const essay = (name) => `${name} ${"is a long answer that no prune may touch. ".repeat(100)}END-${name}`;
const count = (sent, text) => sent.text.split(text).length - 1;

/** Turns `from` to `to`, each with a read and much prose. The last reply reports this many tokens. */
async function discuss(scene, from, to, tokens) {
  const reads = [];
  for (let turn = from; turn <= to; turn++) {
    reads.push(scene.read(30));
    // The host itself sends the stale thinking of the reply that it keeps after a whole summary, or over an old resume.
    const answer = essay(`REPLY-${turn}.`);
    const last = {
      ...(turn < to && scene.host === NEWEST ? reply(think("hmm"), answer) : reply(answer)),
      ...(turn === to && { tokens }),
    };
    await scene.turn(`PROMPT-${turn}.`, reply(think("let me look"), reads.at(-1)), last);
  }
  return reads;
}

function assertVerbatim(sent, from, to) {
  for (let turn = from; turn <= to; turn++) {
    assert.equal(count(sent, `PROMPT-${turn}.`), 1, `prompt ${turn}`);
    assert.equal(count(sent, essay(`REPLY-${turn}.`)), 1, `reply ${turn}`);
  }
}

eachHostTest("the oldest part is summarised and archived, and the newest turns stay over a resume", async (scene) => {
  const log = join(scene.box.root, "hook.log");
  const hook = { type: "command", command: `echo ran >> ${log}; echo HOOK-SAYS` };
  scene.start({ env, settings: { hooks: { PreCompact: [{ hooks: [hook] }] } } });
  const reads = await discuss(scene, 1, 20, NEARLY_FULL);
  const after = await scene.compact("mind the schema");

  const [asked, ...others] = scene.model.all("summary");
  assert.deepEqual(others, []);
  assert.match(asked.text, /PROMPT-1\./);
  assert.doesNotMatch(asked.text, /PROMPT-17\./);
  assert.match(asked.newest, /mind the schema.*HOOK-SAYS/s);
  assert.equal(readFileSync(log, "utf8"), "ran\n");
  assert.ok(after.text.indexOf(SUMMARY) < after.text.indexOf("PROMPT-17."));
  assertVerbatim(after, 17, 20);
  assert.doesNotMatch(after.text, /PROMPT-1\./);
  await scene.toast(/fjcd keeps the newest \d+ of 40 prompts and replies/);

  assert.equal((await scene.box.fjcd(["search", "END-REPLY-2."])).code, 0);
  const cut = reads.slice(16).map((read) => referenceIn(after, read));
  assert.match((await scene.box.fjcd(["recall", cut.find(Boolean)])).stdout, /line 15 of/);

  await scene.resume();
  const resumed = await scene.turn("After the resume.");
  assertVerbatim(resumed, 17, 20);
  assert.equal(count(resumed, SUMMARY), 1);
  assert.doesNotMatch(resumed.text, /PROMPT-1\./);
});

eachHostTest("in one long turn, the split falls between two replies", async (scene) => {
  scene.start({ env });
  const steps = Array.from({ length: 20 }, (_, at) => reply(essay(`STEP-${at}.`), scene.read(5), scene.read(5)));
  const newest = scene.read();
  const full = { ...reply(think("still working"), newest), tokens: FULL };
  const after = await scene.turn("PROMPT-WORK", ...steps, full, reply("REPLY-WORK"));

  assert.equal(scene.claude.events.at(-1).result, "REPLY-WORK");
  assert.equal(count(after, SUMMARY), 1);
  assert.equal(count(after, essay("STEP-18.")), 1);
  assert.doesNotMatch(after.text, /STEP-3\.|Tool result missing/);
  assert.match(after.resultOf(newest), /line 200/);
});

hostTest("a subagent keeps its newest replies", async (scene) => {
  const steps = Array.from({ length: 20 }, (_, at) => reply(essay(`STEP-${at}.`), scene.read(5)));
  scene.model.subScript.push(...steps, { ...reply(scene.read(5)), tokens: FULL });
  // The word tells the scripted model that the next request is still the subagent's.
  scene.model.summaryScript.push(reply(`<summary>${SUMMARY} ${SUBTASK}</summary>`));
  scene.start({ env });
  const task = { description: "Read", prompt: SUBTASK, run_in_background: false };
  await scene.turn("Delegate.", reply(use("Agent", task)), reply("Done."));

  const after = scene.model.last("sub");
  assert.equal(count(after, SUMMARY), 1);
  assert.equal(count(after, essay("STEP-18.")), 1);
  assert.doesNotMatch(after.text, /STEP-3\./);
});

hostTest("if the summary of the oldest part fails, everything is summarised", async (scene) => {
  const refuseAPart = ({ text }) => (text.includes("PROMPT-11.") ? reply(SUMMARY) : failure(400, "not this time"));
  scene.model.summaryScript.push(...Array(10).fill(refuseAPart));
  scene.start({ env });
  await discuss(scene, 1, 12, NEARLY_FULL);
  assert.equal(count(await scene.compact(), SUMMARY), 1);
  assert.match(scene.model.last("summary").text, /PROMPT-11\./);
  const [logged, ...others] = await scene.compactions();
  assert.deepEqual(
    others.map(({ reason }) => reason),
    ["the client rejected these cuts"],
  );
  assert.doesNotMatch(logged.reason, /only the oldest/);
});

hostTest("through ten compactions and two resumes, nothing that the host adds piles up", async (scene) => {
  scene.box.write("CLAUDE.md", "ROOT-RULE");
  scene.start({ env });
  await discuss(scene, 1, 6);
  const sizes = [];
  for (let last = 10; last < 50; last += 4) {
    await discuss(scene, last - 3, last, FULL);
    const after = await scene.turn("Go on.");
    assertVerbatim(after, last, last);
    assert.equal(count(after, SUMMARY), 1);
    assert.equal(count(after, "[fjcd archived"), 1);
    assert.equal(count(after, "ROOT-RULE"), 1);
    sizes.push(after.size);
    if (last % 16 === 2) await scene.resume();
  }
  const summaries = scene.model.all("summary");
  assert.equal(summaries.length, 10);
  assert.ok(summaries.slice(1).every(({ text }) => text.includes(SUMMARY)));
  assert.ok(sizes.at(-1) < 1.1 * sizes[2], `${sizes}`);
  assert.equal((await scene.box.fjcd(["search", "END-REPLY-1."])).code, 0);
});

hostTest("Esc during a summary of the oldest part leaves the conversation as it is", async (scene) => {
  scene.start({ env });
  await discuss(scene, 1, 12, NEARLY_FULL);
  await scene.claude.close();
  scene.model.summaryScript.push(() => new Promise(() => {}));
  const session = await inTerminal(scene);
  await session.terminal.say("/compact");
  await until("the summary to start", () => scene.model.last("summary"));
  session.terminal.tmux("send-keys", "Escape");
  // The host puts the command back into the prompt.
  await session.terminal.shows("optional custom summarization instructions");
  session.terminal.tmux("send-keys", "C-u");

  assertVerbatim(await session.turn("AFTER"), 1, 12);
  assert.equal(scene.model.all("summary").length, 1);
  assert.doesNotMatch(debugLog(scene.box), /fjcd fell back/);
});
