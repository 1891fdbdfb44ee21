// When a prompt brings archived lines back, and a recall after a failure.

import assert from "node:assert/strict";
import { reply, use } from "../support/model.mjs";
import { filler } from "../support/rows.mjs";
import { pluginTest } from "./scene.mjs";

const file_path = "/project/limits.txt";
const SETTING = 'limit_of_x = "was 7."';

/** A session in which the read of `SETTING` has been cut. */
async function afterPrune(scene, options) {
  await scene.start({ options: { keepBudget: 0, ...options } });
  const output = `${filler("before")}\n${SETTING}\n${filler("after")}`;
  await scene.work(reply({ ...use("Read", { file_path }), output }));
  assert.ok(!(await scene.compact()).text.includes(SETTING));
}

for (const autoRecall of [true, false]) {
  pluginTest(`autoRecall = ${autoRecall} attaches ${autoRecall ? "the line" : "nothing"}`, async (scene) => {
    await afterPrune(scene, { autoRecall });
    const { newest } = await scene.turn("What is limit_of_x?");
    assert.deepEqual([newest.includes("fjcd-archive"), newest.includes(SETTING)], [autoRecall, autoRecall]);
  });
}

pluginTest("a hint knows of an edit that was never cut, and a longer name in view does not hide it", async (scene) => {
  await afterPrune(scene);
  const edit = use("Edit", { file_path, old_string: '"was', new_string: '"is', replace_all: true });
  await scene.turn("Change it.", reply(edit), reply("limit_of_xyz"));
  const { newest } = await scene.turn("What is limit_of_x?");
  assert.match(newest, /\(old\): limit_of_x = "was .*\n {2}now: limit_of_x = "is /);
});

pluginTest("a lookup of the scope that failed is tried again", async (scene) => {
  const refuse = () => Promise.reject(new Error("not now"));
  const host = await scene.start({ prepare: ({ $ }) => scene.t.mock.method($.session, "messages", refuse) });
  const search = () => host.callTool("mcp__fjcd__recall", { query: "lease_id" });
  assert.match((await search()).deny, /fjcd could not answer: .*not now/);
  scene.t.mock.restoreAll();
  assert.match((await search()).result, /Nothing in this conversation's archive/);
});
