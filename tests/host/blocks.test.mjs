// What fjcd does not understand, it keeps. So it does with what no rebuilt row can hold.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { NEWEST } from "../support/claude.mjs";
import { reply, text, think, use } from "../support/model.mjs";
import { filler } from "../support/rows.mjs";
import { eachHostTest } from "./scene.mjs";

const advice = (name) => [
  { type: "server_tool_use", id: `srvtoolu_${name}`, name: "advisor", input: {} },
  {
    type: "advisor_tool_result",
    tool_use_id: `srvtoolu_${name}`,
    content: { type: "advisor_result", text: `ADVICE-${name}` },
  },
];
const kinds = (sent, pattern) => sent.blocks.map(({ type }) => type).filter((type) => pattern.test(type));
const imagesIn = (sent) => JSON.stringify(sent.body.messages).match(/"type":"image"/g)?.length ?? 0;

/** On a host that needs every row rebuilt, the summary runs instead. Returns whether it did. */
async function gaveWay(scene, after) {
  if (scene.host === NEWEST) return false;
  scene.assertSummarised(after);
  await scene.toast(/would lose an image or other content that has to stay; update it to 2\.1\.347/);
  return true;
}

/** The first read of an image, under a name of its own. */
function readImage(scene, name) {
  const pixel = readFileSync(scene.readImage().input.file_path);
  return use("Read", { file_path: scene.box.write(name, pixel) });
}

eachHostTest("an advisor's answer stays, old or new, while thinking goes", async (scene) => {
  const write = use("Write", { file_path: join(scene.box.project, "new.txt"), content: filler("written", 300) });
  scene.start({ env: { CLAUDE_CODE_ENABLE_EXPERIMENTAL_ADVISOR_TOOL: "1" }, settings: { advisorModel: "opus" } });
  await scene.work(reply(scene.read()), reply(think("hm"), "Asking.", ...advice("old"), write));
  await scene.turn("Ask again.", reply(think("hm"), ...advice("new"), "Asked."));
  const before = await scene.turn("Fine.");
  const after = await scene.compact();
  if (await gaveWay(scene, after)) {
    assert.equal((await scene.box.fjcd(["search", "ADVICE-old"])).code, 0);
    return;
  }
  await scene.resume();
  for (const sent of [after, await scene.turn("RESUMED")]) {
    scene.assertPruned(before, sent);
    assert.deepEqual(JSON.stringify(sent.body).match(/ADVICE-\w+/g), ["ADVICE-old", "ADVICE-new"]);
    assert.deepEqual(kinds(sent, /server_tool_use|thinking/), ["server_tool_use", "server_tool_use"]);
  }
});

eachHostTest("an image that a person pasted stays", async (scene) => {
  const data = readFileSync(scene.readImage().input.file_path, "base64");
  scene.start();
  await scene.turn([{ type: "image", source: { type: "base64", media_type: "image/png", data } }, text("Like this.")]);
  const before = await scene.work();
  const after = await scene.compact();
  if (await gaveWay(scene, after)) return;
  scene.assertPruned(before, after);
  assert.equal(imagesIn(after), 1);
});

for (const [how, options, instructions] of [
  ["/compact keep mockup.png", {}, "keep mockup.png"],
  ["neverCut", { neverCut: "mockup.png" }, ""],
]) {
  eachHostTest(`${how} holds that image in place, and no other`, async (scene) => {
    const [wanted, other] = ["mockup.png", "other.png"].map((name) => readImage(scene, name));
    scene.start({ options });
    await scene.work(reply(wanted), reply(other), reply("Seen.", scene.read()));
    const after = await scene.compact(instructions);
    if (await gaveWay(scene, after)) return;
    assert.equal(imagesIn(after), 1);
    assert.match(JSON.stringify(after.results.find((result) => result.tool_use_id === wanted.id)), /"type":"image"/);
  });
}
