// Message arrays over the socket and in `fjcd compact`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { compact, daemon } from "../support/daemon.mjs";
import { imageBlock, png } from "../support/images.mjs";
import { filler } from "../support/rows.mjs";

const talk = [1, 2, 3].flatMap((turn) => [
  { role: "assistant", content: `Answer ${turn}.` },
  { role: "user", content: `Question ${turn}?` },
]);
const output = (at) => filler(`step${at}`, 100);

/** A call of each shape, which like every other has the id `call_0`. */
const EXCHANGES = {
  Anthropic: (at, content = output(at)) => [
    {
      role: "assistant",
      content: [{ type: "tool_use", id: "call_0", name: "Bash", input: { command: `make ${at}` } }],
    },
    { role: "user", content: [{ type: "tool_result", tool_use_id: "call_0", content }] },
  ],
  OpenAI: (at) => [
    {
      role: "assistant",
      content: null,
      tool_calls: [
        { id: "call_0", type: "function", function: { name: "Bash", arguments: `{ "command":"make ${at}" }` } },
      ],
    },
    { role: "tool", tool_call_id: "call_0", content: output(at) },
  ],
};

const steps = (exchange, from, count) => Array.from({ length: count }, (_, at) => exchange(from + at)).flat();

for (const [shape, exchange] of Object.entries(EXCHANGES)) {
  const messages = [{ role: "user", content: "Build it." }, ...steps(exchange, 0, 20), ...talk];

  test(`${shape}: calls that share an id are pruned, keep that id, and are recalled whole after two prunes`, async (t) => {
    const box = await daemon(t);
    const first = await compact(box, { messages, options: { keepBudget: 0.3 } });
    const second = await compact(box, { messages: [...first.messages, ...steps(exchange, 20, 20), ...talk] });
    for (const answer of [first, second]) {
      assert.equal(answer.outcome, "pruned", answer.reason);
      assert.deepEqual(new Set(JSON.stringify(answer).match(/call[_#]\d+/g)), new Set(["call_0"]));
      const notes = JSON.stringify(answer.messages).match(/(?<=mcp__fjcd__recall )\w+/g);
      assert.ok(notes.every((note) => answer.decisions.some(({ ref }) => ref === note)));
      for (const { ref, target } of answer.decisions.filter(({ ref }) => ref)) {
        assert.equal((await box.post("/v1/recall", { ref })).json.result, output(target.split(" ")[1]));
      }
    }
    const shortened = first.decisions.filter(({ action }) => action === "shorten").map(({ ref }) => ref);
    assert.ok(second.decisions.some(({ ref, action }) => action !== "keep" && shortened.includes(ref)));
  });

  test(`${shape}: fjcd compact answers as the socket does, in the array's own shape`, async (t) => {
    const box = await daemon(t);
    const answer = await compact(box, { messages });
    const { json } = await box.fjcd(["compact", "-", "--json"], { input: { model: "any", messages } });
    assert.deepEqual(json.messages, answer.messages);
    const sent = new Set(messages.map((message) => JSON.stringify(message)));
    const calls = answer.messages.filter(({ content }) => content === null || content[0].type === "tool_use");
    assert.ok(calls.length > 0 && calls.every((message) => sent.has(JSON.stringify(message))));
  });
}

test("images are archived with their own call among those that share an id, and from a data URL", async (t) => {
  const box = await daemon(t);
  const images = [png(40, 30), png(50, 30)].map(imageBlock);
  const shots = images.flatMap((image, at) => EXCHANGES.Anthropic(at, [image]));
  const messages = [{ role: "user", content: "Look." }, ...shots, ...steps(EXCHANGES.Anthropic, 2, 9), ...talk];
  const { decisions } = await compact(box, { messages, options: { keepBudget: 0 } });
  const dataOf = async (ref) => (await box.post("/v1/recall", { ref })).json.media.map(({ data }) => data);
  for (const [at, image] of images.entries()) assert.deepEqual(await dataOf(decisions[at].ref), [image.source.data]);

  const pasted = { type: "image_url", image_url: { url: `data:image/png;base64,${images[0].source.data}` } };
  const { notice } = await compact(box, { messages: [{ role: "user", content: [pasted] }, ...EXCHANGES.OpenAI(0)] });
  const outline = (await box.post("/v1/recall", { ref: /ref (\w+)/.exec(notice)[1] })).json.result;
  assert.deepEqual(await dataOf(/(\w+) attachment/.exec(outline)[1]), [images[0].source.data]);
});

test("another shape is refused by name", async (t) => {
  const box = await daemon(t);
  const messages = [...talk, { role: "assistant", content: [{ type: "tool-call", toolCallId: "a" }] }];
  const { status, json } = await box.post("/v1/compact", { messages });
  assert.equal(status, 400);
  assert.match(json.error, /messages\[6\] has the shape of the Vercel AI SDK's messages.*; convert /);
  const { code, stderr } = await box.fjcd(["compact", "-"], { input: messages });
  assert.notEqual(code, 0);
  assert.match(stderr, /Vercel AI SDK/);
});
