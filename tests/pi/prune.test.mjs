import assert from "node:assert/strict";
import { test } from "node:test";
import { png } from "../support/images.mjs";
import { jevStub, KEY } from "../support/jev.mjs";
import { reply, think, use } from "../support/model.mjs";
import { needsPi, Pi } from "../support/pi.mjs";
import { filler } from "../support/rows.mjs";
import { sandbox } from "../support/sandbox.mjs";
import { afterReads, at, DUE, names, PAST_THRESHOLD, RECALL, scene, shortened } from "./scene.mjs";

test("a prune comes ahead of pi's threshold, and lasts through a resume and a fork", needsPi, async (t) => {
  const { box, model, pi, calls, summaries } = await afterReads(t);
  model.script.push(at(DUE, "First answer."));
  await pi.say("First question?");
  const whole = model.last();
  await pi.say("Second question?");
  const pruned = model.last();

  assert.ok(pruned.size < whole.size / 2);
  assert.equal(pruned.prose, `${whole.prose}\nFirst answer.\nSecond question?`);
  assert.deepEqual(summaries(), []);
  assert.equal(pi.toasts.length, 1);
  assert.match(pi.toasts[0], /^fjcd pruned \d+%.* and kept all 4 prompts and replies/);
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

test("a long input is shortened beside its sibling, and a result before a system message stays", needsPi, async (t) => {
  const box = sandbox(t);
  const source = 'export default (pi) => pi.on("tool_result", () => pi.setActiveTools(["read", "write"]));';
  const args = ["--extension", box.write("../fewer-tools.ts", source)];
  const { model, pi, read, reads } = await scene(t, { box, args });
  const [first] = reads("first.txt");
  const writes = names("w", 8).map((path) => use("write", { path, content: filler(path, 200) }));
  model.script.push(
    ...writes.map((write, turn) => reply(think("Both"), write, read(`r${turn}.txt`))),
    at(DUE, "Done."),
  );
  for (const prompt of ["Write the sources.", "Go on."]) await pi.say(prompt);

  const sent = model.last();
  assert.equal(sent.resultOf(first), filler("first.txt", 200));
  const cut = sent.calls.find(({ input }) => /lines cut by fjcd/.test(input.content));
  assert.equal(cut.input.path, writes.find(({ id }) => id === cut.id).input.path);
});

test("an image in a cut result comes back, and a pasted one stays", needsPi, async (t) => {
  const { box, model, pi, reads } = await scene(t);
  box.write("shot.png", png());
  model.script.push(reply(use("read", { path: "shot.png" })));
  reads(...names("f", 8));
  model.script.push(at(DUE, "I read them."));
  const pasted = png().toString("base64");
  await pi.say("Read the sources.", { images: [{ type: "image", data: pasted, mimeType: "image/png" }] });
  const imageIn = (result) => result.content.find(({ type }) => type === "image").source.data;
  const shown = imageIn(model.last().results[0]);

  await pi.say("Go on.");
  const sent = JSON.stringify(model.last().body);
  assert.deepEqual([sent.includes(shown), sent.includes(pasted)], [false, true]);
  const { decisions } = (await box.get("/v1/compactions/latest")).json;
  model.script.push(reply(use(RECALL, { ref: decisions[0].ref })));
  await pi.say("Show it again.");
  assert.equal(imageIn(model.last().results.at(-1)), shown);
});

test("pi's settings set the options and the threshold, and Jev sees no output", needsPi, async (t) => {
  const jev = await jevStub(t);
  const settings = { fjcd: { ...jev.options, apiKey: undefined }, compaction: { reserveTokens: 60_000 } };
  const { model, pi, reads, summaries } = await scene(t, { settings, env: { TYPESAFE_API_KEY: KEY } });
  await pi.send("bash", { command: "echo PRIVATE-$((6 * 7))" });
  reads(...names("f", 12));
  // Under 60% of the window, and past 90% of pi's threshold.
  model.script.push(at(37_000, "I read them."));
  await pi.say("Read the sources.");
  await pi.say("Go on.");

  assert.match(pi.toasts.join(), /^fjcd pruned .*\(Jev\)/);
  assert.deepEqual(summaries(), []);
  assert.match(model.last().prose, /PRIVATE-42/);
  const told = jev.requests.map(({ text }) => text).join();
  assert.match(told, /Read the sources/);
  assert.doesNotMatch(told, /PRIVATE-42|plain filler/);
});

test("with pi's compaction turned off, only /fjcd prune prunes", needsPi, async (t) => {
  const { model, pi } = await afterReads(t, { settings: { compaction: { enabled: false } } });
  model.script.push(at(DUE, "Full."));
  for (const prompt of ["Fill it.", "Go on."]) await pi.say(prompt);
  assert.deepEqual([pi.toasts, model.all("picks")], [[], []]);
  await pi.say("/fjcd prune");
  assert.match(pi.toasts.join("\n"), /fjcd pruned/);
});

test("the file of a skill stays whole", needsPi, async (t) => {
  const { model, pi, reads } = await scene(t, { settings: { fjcd: { keepBudget: 0 } } });
  const [skill, other] = reads("deploy/SKILL.md", ...names("f", 12));
  for (const prompt of ["Read.", "/fjcd prune", "Go on."]) await pi.say(prompt);
  assert.deepEqual(
    [model.last().resultOf(skill), model.last().resultOf(other)],
    [filler("deploy/SKILL.md", 200), undefined],
  );
});
