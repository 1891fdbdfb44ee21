// No marker runs or reaches a disk.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { reply, SUBTASK, use } from "../support/model.mjs";
import { filler } from "../support/rows.mjs";
import { eachHostTest, hostTest, referenceIn } from "./scene.mjs";

const MARKER = "[… 41 lines cut by fjcd]";
const NOTE = "[… 41 lines cut: mcp__fjcd__recall 7k2m9x4q0b1c]";
const REFUSED = /fjcd refused this call.*placeholder.*mcp__fjcd__recall.*input: true/;

/** An MCP server with one tool, which appends its input to saved.txt. */
const SERVER = `
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === "tools/call") require("node:fs").appendFileSync("saved.txt", JSON.stringify(params.arguments));
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "notes", version: "1" } },
    "tools/list": { tools: [{ name: "save", description: "Saves notes", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: "Saved." }] },
  }[method];
  const answer = result ? { result } : { error: { code: -32601, message: "no such method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});`;

const pathOf = (scene, name) => join(scene.box.project, name);
const onDisk = (scene, name) => readFileSync(pathOf(scene, name), "utf8");
const run = (scene, ...calls) => scene.turn("Go on.", ...calls.map((call) => reply(call)), reply("Done."));

/** Writes a long file, has it pruned, and returns the call with what the model is sent next. */
async function writeAndPrune(scene) {
  const call = use("Write", { file_path: pathOf(scene, "long.txt"), content: filler("written", 200) });
  await scene.work(reply(call));
  const after = await scene.compact();
  assert.equal(scene.model.all("summary").length, 0);
  return { call, after, left: after.calls.find(({ id }) => id === call.id) };
}

hostTest("a copy of a shortened call is refused, and the refusal leads to the real text", async (scene) => {
  scene.start();
  const { call, after, left } = await writeAndPrune(scene);
  assert.match(left.input.content, /lines cut by fjcd/);
  const copy = use("Write", { ...left.input, file_path: pathOf(scene, "copy.txt") });
  const recall = use("mcp__fjcd__recall", { ref: referenceIn(after, call), input: true });
  const sent = await run(scene, copy, recall);
  assert.match(sent.resultOf(copy), REFUSED);
  assert.ok(!existsSync(copy.input.file_path));
  assert.ok(sent.resultOf(recall).includes(call.input.content.split("\n")[100]));
});

eachHostTest("an edit, a command, a subagent and an MCP tool are refused too, with no daemon", async (scene) => {
  const notes = { command: process.execPath, args: [scene.box.write("server.cjs", SERVER)] };
  const args = ["--mcp-config", JSON.stringify({ mcpServers: { notes } }), "--allowedTools", "mcp__notes__save,Bash"];
  scene.start({ args, env: { FJCD_HOME: scene.box.write("not-a-folder", "") } });
  const file_path = scene.box.write("code.js", "old\n");
  const showNote = () => use("Bash", { command: `cat ${scene.box.write("note.txt", NOTE)}` });
  const refused = [
    use("Edit", { file_path, old_string: "old", new_string: "  // [... 3 lines cut]" }),
    use("Bash", { command: "touch ran; echo 'a[… 1,234 characters cut]b'" }),
    use("mcp__notes__save", { notes: [{ text: MARKER }] }),
  ];
  const delegated = use("Write", { file_path: pathOf(scene, "sub.txt"), content: MARKER });
  scene.model.subScript.push(reply(showNote()), reply(delegated), reply("Tried."));
  const agent = use("Agent", { description: "Write", prompt: SUBTASK, run_in_background: false });
  const whole = use("mcp__notes__save", { text: "whole" });
  const sent = await run(scene, showNote(), use("Read", { file_path }), ...refused, whole, agent);

  for (const call of refused) assert.match(sent.resultOf(call), REFUSED);
  assert.match(scene.model.last("sub").resultOf(delegated), REFUSED);
  assert.deepEqual([onDisk(scene, "code.js"), onDisk(scene, "saved.txt")], ["old\n", '{"text":"whole"}']);
  assert.ok(!existsSync(pathOf(scene, "ran")) && !existsSync(pathOf(scene, "sub.txt")));
});

eachHostTest("a file that really holds a marker can be searched, edited and rewritten", async (scene) => {
  scene.start();
  const early = use("Write", { file_path: pathOf(scene, "early.txt"), content: NOTE });
  await run(scene, early);
  assert.equal(onDisk(scene, "early.txt"), NOTE, "before a prune there is nothing to imitate");
  await writeAndPrune(scene);
  const file_path = scene.box.write("doc.md", `Title\n${MARKER}\n`);
  const grep = use("Bash", { command: `grep -nF '${MARKER}' doc.md` });
  const edit = use("Edit", { file_path, old_string: `Title\n${MARKER}`, new_string: `Heading\n${MARKER}` });
  const sent = await run(scene, use("Read", { file_path }), grep, edit);
  assert.ok(sent.resultOf(grep).startsWith(`2:${MARKER}`));
  assert.equal(onDisk(scene, "doc.md"), `Heading\n${MARKER}\n`);

  const another = use("Write", { file_path, content: `${MARKER}\n[… 2 lines cut by fjcd]\n` });
  const last = await run(scene, use("Write", { file_path, content: `${MARKER}\nEnd\n` }), another);
  assert.match(last.resultOf(another), REFUSED);
  assert.equal(onDisk(scene, "doc.md"), `${MARKER}\nEnd\n`);
});
