// What the host attaches to results: which of it a prune may cut, and that the plugin lets nothing else go.

import assert from "node:assert/strict";
import { reply } from "../support/model.mjs";
import { filler } from "../support/rows.mjs";
import { eachReleaseTest, pluginTest } from "./scene.mjs";

const CHANGED = `Note: /shop/a.txt changed on disk since you last read it. Here are the changes:\n${filler("changed", 400)}`;
const DIAGNOSTICS = "<new-diagnostics>a.txt: STALE-WARNING</new-diagnostics>";
const TYPED = "The user sent a new message while you were working:\nTYPED-WORDS";
const count = ({ text }, words) => text.split(words).length - 1;
const carrying = (scene, attached) => reply({ ...scene.read(400), attached });

eachReleaseTest("stale reminders are cut, hold no result in place, and come back at an undo", async (scene) => {
  const host = await scene.start();
  const before = await scene.work(...[CHANGED, DIAGNOSTICS, TYPED].map((text) => carrying(scene, text)));
  const after = await scene.compact();
  scene.assertPruned(before, after);
  assert.ok(count(after, "changed line") < 200 && count(after, "file1 line") < 200 && count(after, "file2 line") < 200);
  assert.deepEqual(
    ["STALE-WARNING", "TYPED-WORDS", "a.txt changed"].map((words) => count(after, words)),
    [0, 1, 1],
  );
  assert.match((await scene.box.fjcd(["search", "STALE-WARNING"])).stdout, /STALE-WARNING/);

  await scene.work();
  await scene.compact();
  for (const _ of [1, 2]) await host.fjcd("undo");
  const undone = await scene.turn("PROMPT-UNDONE");
  const all = ["changed line", "STALE-WARNING", "TYPED-WORDS", "filler text"];
  assert.deepEqual(
    all.map((words) => count(undone, words)),
    [400, 1, 1, count(before, "filler text") + 8 * 200],
  );
  assert.doesNotMatch(undone.text, /cut by fjcd|lines cut/);
});

pluginTest("the line for dropped calls leads to a list of them, and each can be recalled", async (scene) => {
  const host = await scene.start();
  await scene.work(...scene.reads(30));
  const [, ref] = /calls cut by fjcd: mcp__fjcd__recall (\w{12})/.exec((await scene.compact()).text);
  const { result: list } = await host.callTool("mcp__fjcd__recall", { ref });
  const [, listed, name] = /(\w{12}) Read: .*\/(file\d+)\.txt/.exec(list);
  assert.match((await host.callTool("mcp__fjcd__recall", { ref: listed })).result, new RegExp(`${name} line 200 of`));
});

pluginTest("an answer that loses an attachment without a trace is refused", async (scene) => {
  const { transport } = await scene.start();
  transport.spoilAnswer.compact = (answer) => ({
    ...answer,
    messages: answer.messages?.filter((slot) => !slot.text?.includes("changed on disk")),
  });
  await scene.work(carrying(scene, CHANGED));
  scene.assertSummarised(await scene.compact());
  scene.assertToast(/loses what the user attached/);
});

pluginTest("an attachment does not pass for the call behind a reply", async (scene) => {
  await scene.start({ options: { keepBudget: 0.05 } });
  const call = scene.read();
  await scene.turn("PROMPT-0", reply({ ...call, attached: CHANGED }), reply("REPLY-0"));
  await scene.work(...scene.reads(20));
  assert.ok((await scene.compact()).resultOf(call));
});
