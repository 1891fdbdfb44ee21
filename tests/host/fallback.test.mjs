// When a prune fails, the built-in summary runs, and the person is told why.

import assert from "node:assert/strict";
import { jevStub } from "../support/jev.mjs";
import { SYSTEM_PATH } from "../support/sandbox.mjs";
import { eachHostTest } from "./scene.mjs";

eachHostTest("Jev is down: the summary runs, with the instructions", async (scene) => {
  const jev = await jevStub(scene.t, { fault: { status: 503, headers: { "retry-after-ms": "1" } } });
  scene.start({ options: { baseUrl: jev.url }, env: { TYPESAFE_API_KEY: jev.key } });
  await scene.work();
  scene.assertSummarised(await scene.compact("keep the migration details"));
  assert.match(scene.model.last("summary").newest, /keep the migration details/);
  assert.match(jev.requests[0].text, /keep the migration details/);
  await scene.toast(/fell back to the built-in summary \(Jev\): Jev is busy or down \(HTTP 503\)/);
});

eachHostTest("fjcd is not installed", async (scene) => {
  scene.start({ env: { PATH: SYSTEM_PATH } });
  await scene.work();
  scene.assertSummarised(await scene.compact());
  await scene.toast(/cannot run fjc-hook; run `fjcd install`/);
});
