// An Edit after a prune, with a model for which the host wants a Read first.

import assert from "node:assert/strict";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { reply, use } from "../support/model.mjs";
import { hostTest } from "./scene.mjs";

const UNREAD = /has not been read yet/;

/** Reads a file, and prunes that read away. */
async function readAndPruned(scene) {
  scene.start({ options: { keepBudget: 0 }, args: ["--model", "claude-sonnet-4-5"] });
  const read = scene.read();
  await scene.work(reply(read));
  await scene.compact();
  const { file_path } = read.input;
  const run = async (call) => (await scene.turn("GO", reply(call), reply("DONE"))).resultOf(call);
  const edit = (old_string = "file1 line 177", path = file_path) =>
    run(use("Edit", { file_path: path, old_string, new_string: "EDITED" }));
  return { file_path, run, edit };
}

hostTest("a file that Claude has read is edited without a second Read", async (scene) => {
  const { file_path, edit } = await readAndPruned(scene);
  assert.doesNotMatch(await edit(), UNREAD);
  assert.match(readFileSync(file_path, "utf8"), /EDITED/);
  assert.match(await edit("never", scene.box.write("unread.txt", "never read")), UNREAD);
});

hostTest("after an edit that fails, Claude's own Read gives the whole file", async (scene) => {
  const { file_path, run, edit } = await readAndPruned(scene);
  assert.match(await edit("no such text"), /not found/);
  assert.match(await run(use("Read", { file_path })), /file1 line 177/);
});

hostTest("a file that has changed on disk has to be read again", async (scene) => {
  const { file_path, edit } = await readAndPruned(scene);
  appendFileSync(file_path, "\nsomebody else's line");
  assert.match(await edit(), UNREAD);
  assert.doesNotMatch(readFileSync(file_path, "utf8"), /EDITED/);
});

hostTest("a Read that a rule now denies is not made", async (scene) => {
  const deny = join(scene.box.root, "deny");
  const hooks = [{ type: "command", command: `if [ -e ${deny} ]; then echo NO-READING >&2; exit 2; fi` }];
  scene.box.write(".claude/settings.json", JSON.stringify({ hooks: { PreToolUse: [{ matcher: "Read", hooks }] } }));
  const { file_path, edit } = await readAndPruned(scene);
  scene.box.write(deny, "");
  assert.match(await edit(), UNREAD);
  assert.doesNotMatch(readFileSync(file_path, "utf8"), /EDITED/);
});
