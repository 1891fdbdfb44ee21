// Images in the archive: their limits, their sharing, and the ways out.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { compact, daemon } from "../support/daemon.mjs";
import { imageBlock, png } from "../support/images.mjs";
import { conversation, filler } from "../support/rows.mjs";
import { BIN_DIR } from "../support/sandbox.mjs";

/** Has a Messages array pruned that has a result for each list of images, and returns their references. */
async function archive(box, results, sessionId = "s") {
  const pair = (id, content) => [
    { role: "assistant", content: [{ type: "tool_use", id, name: "screenshot", input: { page: id } }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: id, content }] },
  ];
  const talk = [1, 2, 3, 4].flatMap((turn) => [
    { role: "assistant", content: `Answer ${turn}.` },
    { role: "user", content: `Question ${turn}?` },
  ]);
  const shots = results.flatMap((images, at) => pair(`${sessionId}${at}`, images.map(imageBlock)));
  const messages = [{ role: "user", content: "Look." }, ...shots, ...pair("long", filler("long", 2000)), ...talk];
  const answer = await compact(box, { sessionId, messages, options: { keepBudget: 0.01 } });
  assert.equal(answer.outcome, "pruned", answer.reason);
  return answer.decisions.map(({ ref }) => ref);
}

const mediaOf = async (box, ref) => (await box.post("/v1/recall", { ref })).json.media;
const archiveBytes = async (box) => (await box.get("/v1/status")).json.store.archiveBytes;

async function saved(box, ...args) {
  await box.run("/bin/sh", ["-c", '"$0" recall "$@" > saved', join(BIN_DIR, "fjcd"), ...args]);
  return readFileSync(join(box.project, "saved"));
}

test("fjcd recall writes an image's bytes, and asks which of several", async (t) => {
  const [box, images] = [await daemon(t), [png(), png(), png()]];
  const [one, two] = await archive(box, [images.slice(0, 1), images.slice(1)]);
  assert.deepEqual(await saved(box, one), images[0]);
  assert.deepEqual(await saved(box, two, "--image", "2"), images[2]);
  assert.match((await box.fjcd(["recall", two])).stderr, /has 2 images.*\n.*--image N/);
  assert.match((await box.fjcd(["recall", two, "--image", "3"])).stderr, /has no image 3/);
});

test("a search never matches an image's base64", async (t) => {
  const [box, image] = [await daemon(t), png()];
  await archive(box, [[image]]);
  const total = async (query) => (await box.post("/v1/search", { query })).json.total;
  assert.deepEqual([await total(image.toString("base64").slice(100, 120)), await total("s0")], [0, 1]);
});

test("equal images are stored once, and erased with the last session that has them", async (t) => {
  const [box, image] = [await daemon(t), png(500, 500)];
  await archive(box, [[image], [image]], "first");
  const [ref] = await archive(box, [[image]], "second");
  assert.ok((await archiveBytes(box)) < 1.3 * image.length);
  await box.post("/v1/purge", { sessionId: "first" });
  assert.equal((await mediaOf(box, ref))[0].data, image.toString("base64"));
  await box.post("/v1/purge", { sessionId: "second" });
  assert.equal(await archiveBytes(box), 0);
});

test("files of any size are archived, and one that did not arrive is not cut", async (t) => {
  const [box, large] = [await daemon(t), png(2500, 2600)];
  const refs = await archive(box, [[large], ...Array.from({ length: 6 }, () => [png(2500, 2000)])]);
  assert.ok(large.length > 6 << 20);
  assert.ok((await saved(box, refs[0])).equals(large));

  const messages = conversation();
  messages[2].toolResults[0].result = { type: "image" };
  const media = [{ toolUseId: "toolu_0", mediaType: "application/pdf", bytes: 6 << 20 }];
  const { decisions } = await compact(box, { messages, media, options: { keepBudget: 0 } });
  assert.deepEqual([decisions[0].action, decisions[1].action], ["keep", "drop"]);
});
