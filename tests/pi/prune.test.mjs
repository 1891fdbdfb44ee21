import assert from "node:assert/strict";
import { test } from "node:test";
import { reply, think, use } from "../support/model.mjs";
import { needsPi, Pi } from "../support/pi.mjs";
import { filler } from "../support/rows.mjs";
import { at, DUE, names, PAST_THRESHOLD, scene, shortened } from "./scene.mjs";

const RECALL = "mcp__fjcd__recall";

test("a prune comes ahead of pi's threshold, and lasts through a resume and a fork", needsPi, async (t) => {
  const { box, model, pi, reads, summaries } = await scene(t);
  const calls = reads(...names("f", 12));
  model.script.push(reply("I read them."), at(DUE, "First answer."));
  await pi.say("Read the sources.");
  await pi.say("First question?");
  const whole = model.last();
  await pi.say("Second question?");
  const pruned = model.last();

  assert.ok(pruned.size < whole.size / 2);
  assert.equal(pruned.prose, `${whole.prose}\nFirst answer.\nSecond question?`);
  assert.deepEqual(summaries(), []);
  assert.equal(pi.toasts.length, 1);
  assert.match(pi.toasts[0], /^fjcd pruned \d+% and kept all 4 prompts and replies/);
  await pi.close();

  const resumed = new Pi(box, { args: ["--continue"] });
  await resumed.say("Third question?");
  const shown = (sent) =>
    JSON.stringify(sent.blocks.slice(0, pruned.blocks.length).map((block) => ({ ...block, cache_control: undefined })));
  assert.equal(shown(model.last()), shown(pruned));

  const { sessionId } = await resumed.send("get_state");
  await resumed.send("fork", (await resumed.send("get_fork_messages")).messages.at(-1));
  assert.notEqual((await resumed.send("get_state")).sessionId, sessionId);
  const { call, ref } = shortened(pruned, calls);
  const gone = calls.map(({ input }) => `${input.path} line 117 of`).find((line) => !pruned.text.includes(line));
  const [fetch, search] = [use(RECALL, { ref }), use(RECALL, { query: gone })];
  model.script.push(reply(fetch, search));
  await resumed.say("Look it up.");
  assert.ok(model.last().resultOf(fetch).includes(filler(call.input.path, 200)));
  assert.ok(model.last().resultOf(search).includes(`${gone} plain filler text`));
});

test("a run of parallel calls is pruned twice on its way, the second time past pi's threshold", needsPi, async (t) => {
  const { model, pi, read, summaries } = await scene(t);
  const step = (name) => [think(`About ${name}`), `Reading ${name}.`, ...names(name, 3).map(read)];
  const steps = (letters) => [...letters].map((name) => reply(...step(name)));
  model.script.push(...steps("abcd"), at(DUE, ...step("e")), ...steps("fghi"), at(PAST_THRESHOLD, ...step("j")));
  model.script.push(...steps("k"));
  await pi.say("Read the sources.");

  const sent = model.all();
  assert.equal(sent.length, 12);
  for (const first of [5, 10]) {
    assert.ok(sent[first].size < sent[first - 1].size * 0.75, `request ${first}`);
    const thoughts = sent[first].blocks.filter(({ type }) => type === "thinking");
    assert.equal(thoughts.at(-1).thinking, `About ${first === 5 ? "e" : "j"}`);
  }
  assert.equal(
    model.last().prose,
    ["Read the sources.", ...[..."abcdefghijk"].map((name) => `Reading ${name}.`)].join("\n"),
  );
  assert.deepEqual(summaries(), []);
  assert.deepEqual(
    pi.toasts.map((toast) => toast.slice(0, 11)),
    ["fjcd pruned", "fjcd pruned"],
  );
});
