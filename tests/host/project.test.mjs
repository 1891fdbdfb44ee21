// Claude searches the project's earlier sessions.

import assert from "node:assert/strict";
import { reply, use } from "../support/model.mjs";
import { filler } from "../support/rows.mjs";
import { hostTest } from "./scene.mjs";

const SECRET = "lease_id = 7f3a-91c2";

hostTest("a new session finds an earlier one's text only when it asks for the project", async (scene) => {
  const recalled = async (input) => {
    const call = use("mcp__fjcd__recall", input);
    return (await scene.turn("Look it up.", reply(call), reply("Found."))).resultOf(call);
  };
  scene.start({ options: { keepBudget: 0 } });
  const file_path = scene.box.write("lease.txt", `${filler("before", 100)}\n${SECRET}\n`);
  await scene.work(reply(use("Read", { file_path })));
  await scene.compact();
  await scene.claude.close();

  scene.start();
  assert.ok(!(await scene.turn("What was the `lease_id`?")).text.includes(SECRET));
  assert.match(await recalled({ query: "lease_id" }), /^Nothing in this conversation.*`scope: "project"`/);
  const found = await recalled({ query: "lease_id", scope: "project" });
  assert.ok(found.includes(SECRET));
  const [, date, ref] = /\[(.* GMT), from another session.*\] ref (\w{12})/.exec(found);
  assert.ok(Math.abs(Date.now() - Date.parse(date)) < 3_600_000, date);
  assert.ok((await recalled({ ref })).includes(SECRET));
});
