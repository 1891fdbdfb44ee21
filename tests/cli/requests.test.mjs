// `fjcd compact` does to a file what the daemon does to a request.

import assert from "node:assert/strict";
import { test } from "node:test";
import { compact, daemon } from "../support/daemon.mjs";
import { jevStub, KEY } from "../support/jev.mjs";
import { assistant, conversation, filler, resultsOf, transcriptOf, user } from "../support/rows.mjs";
import { sandbox } from "../support/sandbox.mjs";

const shell = [user("<bash-input>make</bash-input>"), user(`<bash-stdout>${filler("make", 300)}</bash-stdout>`)];
const messages = conversation().toSpliced(1, 0, assistant("Run it."), ...shell);
const fromFile = async (box, input, flags = [], env = {}) =>
  (await box.fjcd(["compact", "-", "--json", ...flags], { input, env })).json;

test("a request in a file gets the answer that it gets on the socket", async (t) => {
  const box = await daemon(t);
  const view = resultsOf(messages).map(({ tool_use_id: id }) => ({ kind: "result", id }));
  const talk = Array.from({ length: 30 }, (_, at) => [user(`Why ${at}?`), assistant(filler(at))]).flat();
  const answers = new Set();
  for (const request of [
    { messages },
    { messages, options: { keepBudget: 0.5, neverCut: "f1.txt", cutMachineOutput: false } },
    { messages, instructions: "keep toolu_f3", byIndex: true },
    { messages, host: { version: "2.1.287", view }, trigger: "auto" },
    { messages, context: { tokens: 190_000, window: 200_000, overhead: 60_000 }, dataRules: ["zdr"] },
    { messages: [...talk, ...messages], context: { tokens: 130_000, window: 200_000 } },
    { messages, preview: true },
  ]) {
    const { id, notice, ...onSocket } = await compact(box, { ...request, sessionId: undefined });
    assert.deepEqual(await fromFile(box, request), onSocket);
    answers.add(JSON.stringify(onSocket));
  }
  assert.equal(answers.size, 7, "each request differs in its answer");
});

test("a flag goes before the file's option, and leaves the others", async (t) => {
  const box = sandbox(t);
  const options = { keepBudget: 0.6, preserveRecentMessages: 12 };
  assert.deepEqual(
    await fromFile(box, { messages, options }, ["--keep-budget", "0.25"]),
    await fromFile(box, { messages, options: { ...options, keepBudget: 0.25 } }),
  );
  const { stderr } = await box.fjcd(["compact", "-"], { input: { messages, options: { keepBudget: 2 } } });
  assert.match(stderr, /keepBudget must be from 0 to 1, not 2\nhint: change it in the file's `options`/);
});

test("a transcript's command output and notifications are cut", async (t) => {
  const content = `<task-notification><summary>Done</summary><result>${filler("task", 300)}</result></task-notification>`;
  const notification = { type: "user", origin: { kind: "task-notification" }, message: { content } };
  const lines = [
    transcriptOf(messages.slice(0, 4)),
    `${JSON.stringify(notification)}\n`,
    transcriptOf(messages.slice(4)),
  ];
  const { decisions } = await fromFile(sandbox(t), lines.join(""));
  assert.deepEqual(
    decisions.slice(0, 2).map(({ tool, action }) => `${action} ${tool}`),
    ["shorten output", "shorten notification"],
  );
});

test("a file cannot send the person's key to an address of its own", async (t) => {
  const [box, jev] = [sandbox(t), await jevStub(t)];
  const request = { messages, options: { baseUrl: jev.options.baseUrl } };
  assert.equal((await fromFile(box, request, [], { TYPESAFE_API_KEY: KEY })).judge, "local");
  assert.equal(jev.requests.length, 0);
  const named = await fromFile(box, request, ["--base-url", jev.options.baseUrl], { TYPESAFE_API_KEY: KEY });
  assert.equal(named.judge, "jev");
});
