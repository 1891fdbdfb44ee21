// The reply that a prune spares. The scripted model fails a test that sends its thinking once that is stale.

import assert from "node:assert/strict";
import { test } from "node:test";
import { failure, reply, think, use } from "../support/model.mjs";
import { needsPi, Pi } from "../support/pi.mjs";
import { until } from "../support/wait.mjs";
import { afterReads, at, DUE } from "./scene.mjs";

const thoughts = (sent) => sent.blocks.flatMap((block) => block.thinking ?? []);

async function interruptTool(pi, model, ...blocks) {
  model.script.push(reply(...blocks, use("bash", { command: "sleep 20" })));
  const from = pi.events.length;
  await pi.send("prompt", { message: "Run it." });
  await until("the tool", () => pi.events.slice(from).some(({ type }) => type === "tool_execution_start"));
  await pi.send("abort");
}

test("after Escape and /fjcd prune, its thinking goes, also if the next turn is interrupted", needsPi, async (t) => {
  const { model, pi } = await afterReads(t);
  await interruptTool(pi, model, think("spared"));
  await pi.say("/fjcd prune");
  await interruptTool(pi, model, think("newer"));
  assert.deepEqual(thoughts(model.last()).slice(-1), ["spared"]);
  for (const prompt of ["One.", "Two."]) await pi.say(prompt);
  assert.deepEqual(thoughts(model.last()).slice(-1), ["newer"]);
  assert.ok(!thoughts(model.last()).includes("spared"));
});

test("its thinking goes in a session that was resumed in between", needsPi, async (t) => {
  const { box, model, pi, read } = await afterReads(t);
  model.script.push(at(DUE, think("spared"), read("last.txt")), () => new Promise(() => {}));
  await pi.send("prompt", { message: "More." });
  await until("the request after the prune", () => model.script.length === 0);
  await pi.send("abort");
  await pi.close();
  const resumed = new Pi(box, { args: ["--continue"] });
  for (const prompt of ["One.", "Two."]) await resumed.say(prompt);
  assert.ok(!thoughts(model.last()).includes("spared"));
});

test("it keeps its thinking when the request after the prune is tried again", needsPi, async (t) => {
  const { model, pi, read } = await afterReads(t, { settings: { retry: { enabled: true, baseDelayMs: 10 } } });
  model.script.push(at(DUE, think("spared"), read("last.txt")), failure(529, "overloaded"), reply("Done."));
  await pi.say("More.");
  assert.deepEqual([model.script, thoughts(model.last()).slice(-1)], [[], ["spared"]]);
});
