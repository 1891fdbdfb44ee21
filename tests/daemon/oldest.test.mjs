// A summary of the oldest part, and machine output, as a client of the socket asks for them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { compact, daemon } from "../support/daemon.mjs";
import { problemIn } from "../support/model.mjs";
import { assistant, conversation, filler, pair, proseOf, user } from "../support/rows.mjs";

const FULL = { tokens: 130_000, window: 200_000 };
const turn = (at) => [
  user(`Question ${at}?`),
  ...pair(`t${at}`, "Read", { file_path: `/f${at}` }, filler(`f${at}`, 20)),
  assistant(filler(`answer ${at}`)),
];
const messages = Array.from({ length: 30 }, (_, at) => turn(at)).flat();
const oldest = { summarise: "oldest" };

test("the newest whole turns take about a third of the space under the trigger", async (t) => {
  const box = await daemon(t);
  const { outcome, kept, stats } = await compact(box, { messages, context: FULL, options: oldest });
  assert.equal(outcome, "fallback");
  assert.match(messages[kept.after].text, /^Question/);
  assert.deepEqual(proseOf(kept.messages), proseOf(messages.slice(kept.after)));
  assert.ok(stats.tokensAfter > 34_000 && stats.tokensAfter <= 40_000, `${stats.tokensAfter}`);
  assert.match((await box.fjcd(["status"])).stdout, /#1 +oldest/);
  const shown = (await box.fjcd(["show"])).stdout;
  assert.match(shown, /Kept the newest turns/);
  assert.doesNotMatch(shown, /were not made|█ kept/);
});

test("`summarise = all`, a short conversation and one of unknown size get the whole summary", async (t) => {
  const box = await daemon(t);
  const short = { ...FULL, tokens: 60_000 };
  for (const request of [
    { context: FULL, options: { summarise: "all" } },
    { context: short, options: oldest },
    { options: oldest },
  ]) {
    const { outcome, kept } = await compact(box, { messages, ...request });
    assert.deepEqual([outcome, kept], ["fallback", undefined]);
  }
});

test("a Messages array is parted between two of its messages", async (t) => {
  const box = await daemon(t);
  const exchange = (at) => [
    {
      role: "assistant",
      content: [
        { type: "text", text: filler(`step ${at}`) },
        { type: "tool_use", id: `t${at}`, name: "Bash", input: { command: "true" } },
      ],
    },
    { role: "user", content: [{ type: "tool_result", tool_use_id: `t${at}`, content: "" }] },
  ];
  const array = [{ role: "user", content: "Go." }, ...Array.from({ length: 30 }, (_, at) => exchange(at)).flat()];
  const { kept } = await compact(box, { messages: array, context: FULL, options: oldest });
  assert.equal(kept.messages[0].content[0].text, array[kept.after].content[0].text);
  assert.equal(problemIn([{ role: "user", content: "The summary." }, ...kept.messages]), undefined);
});

test("machine output is cut unless the option says no, and only where it cannot have been typed", async (t) => {
  const box = await daemon(t);
  const output = (name) => user(`<local-command-stdout>${filler(name, 300)}</local-command-stdout>`);
  const notification = (name) => user(`<task-notification><result>${filler(name, 300)}</result></task-notification>`);
  const rows = conversation().toSpliced(
    1,
    0,
    ...[user("<command-name>/context</command-name>"), output("real"), assistant("One.")],
    ...[output("typed"), assistant("Two."), notification("pasted"), assistant("Three.")],
    ...[{ ...notification("sent"), isNotification: true }, assistant("Four.")],
  );
  const changed = async (options) => {
    const texts = proseOf((await compact(box, { messages: rows, options })).messages);
    return proseOf(rows).flatMap((text) => (texts.includes(text) ? [] : />(\w+) line 1 /.exec(text)[1]));
  };
  assert.deepEqual(await changed({ cutMachineOutput: false }), []);
  assert.deepEqual(await changed({}), ["real", "sent"]);
});
