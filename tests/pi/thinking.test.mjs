// What becomes of reasoning in a prune. The scripted model fails a test that breaks its provider's rule.

import assert from "node:assert/strict";
import { test } from "node:test";
import { reply, think, use } from "../support/model.mjs";
import { needsPi } from "../support/pi.mjs";
import { until } from "../support/wait.mjs";
import { afterReads, at, DUE } from "./scene.mjs";

const thoughts = (sent) => sent.blocks.flatMap((block) => block.thinking ?? []);
const wasPruned = (pi) => pi.toasts.some((toast) => toast.startsWith("fjcd pruned"));

test("a prune in mid-run takes the newest reply's thinking out, and later thinking stays", needsPi, async (t) => {
  const { model, pi, read } = await afterReads(t);
  model.script.push(at(DUE, think("stale"), read("a.txt")), reply(think("newer"), read("b.txt")));
  for (const prompt of ["More.", "Again."]) await pi.say(prompt);
  assert.ok(wasPruned(pi) && !thoughts(model.last()).includes("stale"));
  assert.equal(thoughts(model.last()).at(-1), "newer");
});

test("so does /fjcd prune after Escape", needsPi, async (t) => {
  const { model, pi } = await afterReads(t);
  model.script.push(reply(think("stale"), use("bash", { command: "sleep 20" })));
  const from = pi.events.length;
  await pi.send("prompt", { message: "Run it." });
  await until("the tool", () => pi.events.slice(from).some(({ type }) => type === "tool_execution_start"));
  await pi.send("abort");
  for (const prompt of ["/fjcd prune", "Go on."]) await pi.say(prompt);
  assert.ok(wasPruned(pi) && !thoughts(model.last()).includes("stale"));
});

test("a model that wants its reasoning back gets it with every call that stays", needsPi, async (t) => {
  const { model, pi, read } = await afterReads(t, { settings: { defaultModel: "deepseek" } });
  model.script.push(at(DUE, think("newest"), read("a.txt")));
  await pi.say("More.");
  assert.ok(wasPruned(pi) && model.last().calls.length > 3);
  assert.equal(thoughts(model.last()).length, model.last().calls.length);
});
