// Images that are cut are archived, and Claude sees them again by recall.

import assert from "node:assert/strict";
import { imageBlock, png } from "../support/images.mjs";
import { blocksOf, reply, text, use } from "../support/model.mjs";
import { eachHostTest, hostTest, referenceIn } from "./scene.mjs";

const options = { keepBudget: 0.02 };

/** The base64 of each image that the model was sent as the result of a call. */
function imagesOf(sent, call) {
  const blocks = sent.results.filter((result) => result.tool_use_id === call.id).flatMap(blocksOf);
  return blocks.filter(({ type }) => type === "image").map(({ source }) => source.data);
}

const read = (scene, name, bytes) => use("Read", { file_path: scene.box.write(name, bytes) });

async function recall(scene, input) {
  const call = use("mcp__fjcd__recall", input);
  const sent = await scene.turn("Look it up.", reply(call), reply("Found."));
  return { call, text: sent.resultOf(call), images: imagesOf(sent, call) };
}

eachHostTest("two images of one path each come back, also after a resume and a second prune", async (scene) => {
  scene.start({ options });
  const first = read(scene, "shot.png", png());
  const [old] = imagesOf(await scene.turn("Look.", reply(first), reply("Seen.")), first);
  const second = read(scene, "shot.png", png());
  const [fresh] = imagesOf(await scene.work(reply(second)), second);
  assert.ok(old && fresh && old !== fresh);

  const after = await scene.compact();
  assert.deepEqual([imagesOf(after, first), imagesOf(after, second)], [[], []]);
  const { decisions } = (await scene.box.get("/v1/compactions/latest")).json;
  const ref = decisions.find(({ tool_use_id }) => tool_use_id === first.id).ref;
  const shown = await recall(scene, { ref: referenceIn(after, second) });
  assert.deepEqual(shown.images, [fresh]);

  await scene.resume();
  await scene.work();
  const later = await scene.compact();
  assert.equal(scene.model.all("summary").length, 0);
  assert.ok(!JSON.stringify(later.body).includes(fresh), "the recalled image is cut in its turn");
  assert.deepEqual((await recall(scene, { ref })).images, [old]);
  assert.deepEqual((await recall(scene, { ref: referenceIn(after, second) })).images, [fresh]);
});

hostTest("before a summary, read and pasted images are archived", async (scene) => {
  scene.start({ options: { judge: "jev" } });
  const pasted = await scene.turn([text("Like this."), imageBlock(png())], reply("Seen."));
  const call = read(scene, "shot.png", png());
  const before = await scene.work(reply(call));
  const after = await scene.compact();
  scene.assertSummarised(after);

  const outline = (await recall(scene, { ref: /ref (\w{12})\]/.exec(after.prose)[1] })).text;
  const [original] = imagesOf(before, call);
  assert.deepEqual((await recall(scene, { ref: /(\w{12}) Read: /.exec(outline)[1] })).images, [original]);
  assert.deepEqual((await recall(scene, { ref: /(\w{12}) attachment: image/.exec(outline)[1] })).images, [
    pasted.blocks.find(({ type }) => type === "image").source.data,
  ]);
});

hostTest("over the socket, only the screenshots that fit in the request are cut", async (scene) => {
  await scene.box.serve();
  scene.start({ options, env: { PATH: "/usr/bin:/bin" } });
  const calls = Array.from({ length: 30 }, (_, at) => read(scene, `shot${at}.png`, png(400, 400)));
  // The mock would count base64 as text, and so set off a compaction early.
  const counted = (...blocks) => ({ ...reply(...blocks), tokens: 50_000 });
  let before = await scene.turn(
    "PROMPT-WORK",
    // Few requests, since each repeats megabytes.
    counted(...calls.slice(0, 1)),
    counted(...calls.slice(1, -1)),
    counted(...calls.slice(-1)),
    counted(...scene.reads().flatMap(({ blocks }) => blocks)),
    counted("REPLY-WORK"),
  );
  for (const turn of [1, 2, 3]) before = await scene.turn(`PROMPT-${turn}`, counted(`REPLY-${turn}`));
  assert.ok(before.size > 4 << 20);
  const after = await scene.compact();

  const { decisions } = (await scene.box.get("/v1/compactions/latest")).json;
  const refOf = (call) => decisions.find(({ tool_use_id }) => tool_use_id === call.id).ref;
  assert.deepEqual((await recall(scene, { ref: refOf(calls.at(-1)) })).images, imagesOf(before, calls.at(-1)));
  assert.deepEqual(imagesOf(after, calls[0]), imagesOf(before, calls[0]));
  assert.ok(after.size < 0.75 * before.size);
});
