// Which calls the plugin refuses for holding a marker.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { reply, use } from "../support/model.mjs";
import { filler } from "../support/rows.mjs";
import { REPOSITORY } from "../support/sandbox.mjs";
import { eachReleaseTest, pluginTest } from "./scene.mjs";

pluginTest("the plugin's check agrees with the library's", async (scene) => {
  const host = await scene.start();
  await scene.work();
  await scene.compact();
  for (const row of JSON.parse(readFileSync(join(REPOSITORY, "engine/tests/engine/guard.json")))) {
    host.$.fs.read = async () => row.file ?? Promise.reject(new Error("no such file"));
    const { deny } = await host.callTool(row.tool, row.input);
    // A call of the recall tool goes on to the daemon, which may have its own objection.
    const isRefused = deny !== undefined && !deny.startsWith("fjcd could not answer");
    assert.equal(isRefused ? deny.split("`")[1] : null, row.refused, JSON.stringify(row));
  }
});

pluginTest("a marker is refused only once a prune has left one, and never if the user typed it", async (scene) => {
  const host = await scene.start();
  const write = (marker) => host.callTool("Write", { file_path: "a", content: `expect("${marker}")` });
  await scene.work();
  assert.deepEqual(await write("[... 12 lines cut]"), { result: "ran" });
  await scene.compact();
  assert.match((await write("[... 12 lines cut]")).deny, /^fjcd refused/);
  await scene.turn("<task>Write [... 12 lines cut] into the test.</task>");
  assert.deepEqual(await write("[... 12 lines cut]"), { result: "ran" });
  assert.match((await write("[... 13 lines cut]")).deny, /^fjcd refused/);
});

pluginTest("a call without a marker has no file read, and one that cannot be checked is refused", async (scene) => {
  const host = await scene.start();
  const read = scene.t.mock.method(host.$.fs, "read");
  assert.deepEqual(await host.callTool("Write", { file_path: "a", content: "a cut above" }), { result: "ran" });
  assert.equal(read.mock.callCount(), 0);

  const unreadable = Object.defineProperty({}, "text", { enumerable: true, get: () => assert.fail("unreadable") });
  assert.match((await host.callTool("Write", { file_path: "a", content: unreadable })).deny, /could not check/);
});

eachReleaseTest("with shortenInputs off, an input is whole or gone", async (scene) => {
  await scene.start({ options: { shortenInputs: false } });
  const call = use("Write", { file_path: "/project/long.txt", content: filler("written", 200) });
  const before = await scene.work(reply(call));
  const after = await scene.compact();
  scene.assertPruned(before, after);
  const left = after.calls.find(({ id }) => id === call.id);
  if (left) assert.deepEqual(left.input, call.input);
  assert.doesNotMatch(JSON.stringify(after.calls), /\[… /);
  assert.match(after.text, /lines cut/);
});
