// Task notifications and the output of `!` commands are cut like results. What a person typed never is.

import assert from "node:assert/strict";
import { reply, SUBTASK, use } from "../support/model.mjs";
import { filler } from "../support/rows.mjs";
import { Terminal } from "../support/terminal.mjs";
import { until } from "../support/wait.mjs";
import { eachHostTest, hostTest } from "./scene.mjs";

const TYPED = [
  `<task-notification>\n<task-id>x</task-id>\n<result>${filler("pasted", 40)}</result>\n</task-notification>`,
  `<bash-stdout>${filler("typed", 40)}</bash-stdout><bash-stderr></bash-stderr>`,
];
const referencesIn = ({ prose }) => [...prose.matchAll(/mcp__fjcd__recall (\w{12})\]/g)].map((found) => found[1]);

/** A background agent whose long report arrives as a notification, between turns. */
async function delegate(scene) {
  const { model, claude } = scene;
  const afterTheTurn = async () => {
    await until("the end of the turn", () =>
      claude.events.some(({ message }) => message?.content?.[0]?.text === "Started."),
    );
    return reply(filler("report", 400));
  };
  model.subScript.push(afterTheTurn);
  const task = use("Agent", { description: "Survey", prompt: SUBTASK, run_in_background: true });
  await scene.turn("Delegate.", reply(task), reply("Started."), reply("Thanks for the report."));
  while (claude.events.findLast(({ type }) => type === "result").result !== "Thanks for the report.") {
    await claude.result();
  }
}

eachHostTest("a notification is cut and archived, twice, and a prompt that looks like one is not", async (scene) => {
  scene.start();
  await delegate(scene);
  for (const prompt of TYPED) await scene.turn(prompt);
  await scene.talk();
  const after = await scene.compact();

  assert.equal(scene.model.all("summary").length, 0);
  assert.ok(after.prose.match(/report line/g).length < 200);
  assert.match(after.prose, /The user did not write it.*\n<task-notification>.*<status>completed.*<\/result>/s);
  for (const prompt of TYPED) assert.ok(after.prose.includes(prompt));
  const [reference] = referencesIn(after);
  assert.equal((await scene.box.fjcd(["recall", reference])).stdout.trim(), filler("report", 400));

  await scene.resume();
  await scene.work();
  const again = await scene.compact();
  assert.deepEqual(referencesIn(again), [reference]);
  assert.equal(again.prose.match(/The user did not write it/g).length, 1);
  assert.equal(scene.model.all("summary").length, 0);
});

hostTest("with cutMachineOutput off, a notification stays whole", async (scene) => {
  scene.start({ options: { cutMachineOutput: false } });
  await delegate(scene);
  await scene.work();
  assert.ok((await scene.compact()).prose.includes(filler("report", 400)));
});

hostTest("the output of a ! command is cut, and its command stays", async ({ box, model, host }) => {
  box.write("log.txt", filler("log", 500));
  const terminal = await Terminal.claude(box, { host });
  const say = async (prompt, answer) => {
    model.script.push(reply(answer));
    await terminal.say(prompt);
    await terminal.shows(answer);
  };
  await say("Hello.", "REPLY-HELLO");
  terminal.tmux("send-keys", "-l", "!");
  await say("cat log.txt", "REPLY-LOG");
  for (const turn of [1, 2, 3]) await say(`PROMPT-${turn}`, `REPLY-${turn}`);
  await terminal.say("/compact");
  await terminal.shows(/fjcd pruned \d+%/);
  await say("Go on.", "REPLY-AFTER");

  const after = model.last();
  assert.match(after.prose, /<bash-input>cat log.txt<\/bash-input>\s*<bash-stdout>.*<\/bash-stdout><bash-stderr>/s);
  assert.ok((after.prose.match(/log line/g) ?? []).length < 250);
  assert.match((await box.fjcd(["recall", referencesIn(after)[0]])).stdout, /log line 250 of/);
});
