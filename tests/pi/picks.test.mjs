// Asking the model for its picks, in pi.

import assert from "node:assert/strict";
import { test } from "node:test";
import { failure, reply, use } from "../support/model.mjs";
import { needsPi } from "../support/pi.mjs";
import { pick } from "../support/rows.mjs";
import { until } from "../support/wait.mjs";
import { afterReads, at, DUE } from "./scene.mjs";

const ANSWER = reply(pick("f1.txt", 120, 123));
const PICKED = /f1.txt line 120 of.*\n.*\n.*\nf1.txt line 123 of/;

test("the model is asked once, ahead and on the session's own prefix", needsPi, async (t) => {
  const { pi, model } = await afterReads(t);
  model.picksScript.push(ANSWER);
  model.script.push(at(55_000, "Near."), at(DUE, "Due."));
  await pi.say("Go on.");
  const before = model.last();
  const question = await until("the question", () => model.last("picks"));
  assert.ok(question.text.startsWith(before.text));
  for (const part of ["model", "system", "tools", "thinking"]) assert.deepEqual(question.body[part], before.body[part]);

  await pi.say("And on.");
  await pi.say("Once more.");
  assert.ok(model.last().size < before.size * 0.6);
  assert.match(model.last().text, PICKED);
  assert.doesNotMatch(model.last().text, /fjcd-picks/);
  assert.equal(model.all("picks").length, 1);
});

for (const [name, answer, kept] of [
  ["keeps what is picked", ANSWER, true],
  ["prunes even if the question fails", failure(400, "no"), false],
]) {
  test(`/fjcd prune asks, and ${name}`, needsPi, async (t) => {
    const { pi, model } = await afterReads(t);
    const before = model.last();
    model.picksScript.push(answer);
    await pi.send("prompt", { message: "/fjcd prune" });
    await pi.say("Go on.");
    assert.ok(model.last().size < before.size * 0.6);
    assert.equal(PICKED.test(model.last().text), kept);
  });
}

test("in a large window, a prune that pays comes early, and only once there are picks", needsPi, async (t) => {
  const { pi, model } = await afterReads(t, { settings: { defaultModel: "claude-opus-4-6" } });
  const before = model.last();
  const work = async (tokens) => {
    const small = () => at(tokens, use("read", { path: "f0.txt", limit: 1 }));
    model.script.push(...Array.from({ length: 60 }, small), at(tokens, "Done."));
    await pi.say("Go on.");
    return model.last().resultOf(before.calls[5]) === before.resultOf(before.calls[5]);
  };
  model.picksScript.push(failure(400, "no"));
  assert.ok(await work(200_000));
  assert.equal(model.all("picks").length, 1);
  model.picksScript.push(ANSWER);
  assert.ok(!(await work(260_000)));
  assert.match(model.last().text, PICKED);
});
