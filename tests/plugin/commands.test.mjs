// `/fjcd` and its words, but for undo.

import assert from "node:assert/strict";
import { reply, use } from "../support/model.mjs";
import { filler } from "../support/rows.mjs";
import { eachReleaseTest } from "./scene.mjs";

const isWhole = (sent, call) => sent.resultOf(call) === call.output;

eachReleaseTest("asking for the fill is no turn", async (scene) => {
  const host = await scene.start();
  for (const tokens of [30_000, 50_000]) await scene.turn("Work.", { ...reply("Done."), tokens });
  const first = await host.fjcd();
  assert.match(first, /in about \d+ turns/);
  assert.deepEqual([await host.fjcd(), await host.fjcd()], [first, first]);
});

eachReleaseTest("a path, a tool and words each pin their calls, and unpin lets them go", async (scene) => {
  const [byPath, byWords, other] = [scene.read(), scene.read(), scene.read()];
  const byTool = { ...use("Bash", { command: "./report" }), output: filler("report", 50) };
  const host = await scene.start({ options: { keepBudget: 0 } });
  await scene.work(reply(byPath), reply(byWords), reply(other), reply(byTool));
  assert.match(await host.fjcd("pin"), /Nothing is pinned/);
  assert.match(await host.fjcd("pin file1.txt"), /Pinned the path `file1.txt`: 1 call, about [12]\.\dk tokens/);
  assert.match(await host.fjcd("pin LINE file2"), /Pinned the words `LINE file2`: 1 call/);
  assert.match(await host.fjcd("pin Bash"), /Pinned the tool `Bash`: 1 call/);
  assert.match(await host.fjcd("pin no such words"), /matches nothing/);
  assert.match(await host.fjcd("pin src/{a"), /the pin has an error/);

  const whole = (sent) => [byPath, byWords, byTool, other].map((call) => isWhole(sent, call));
  assert.deepEqual(whole(await scene.compact()), [true, true, true, false]);
  assert.match(await host.fjcd("pin"), /4 pins, on 3 calls of about \d\.\dk tokens/);
  assert.match(await host.fjcd("unpin file9"), /There is no pin `file9`/);
  assert.match(await host.fjcd("unpin Bash"), /Unpinned the tool `Bash`\.\n3 pins/);
  await scene.work();
  assert.deepEqual(whole(await scene.compact()), [true, true, false, false]);
  assert.match(await host.fjcd("unpin"), /Nothing is pinned/);
  assert.deepEqual(whole(await scene.compact()), [false, false, false, false]);
});

eachReleaseTest("an unknown word gets the usage, and a headless run can neither undo nor summarise", async (scene) => {
  const host = await scene.start({ isInteractive: false });
  await scene.work();
  assert.match(await host.fjcd(), /Context: /);
  for (const words of ["stauts", "undo 3"]) assert.match(await host.fjcd(words), /Usage:[\s\S]*\/fjcd unpin/);
  for (const word of ["undo", "summary"]) assert.match(await host.fjcd(word), /needs an interactive session/);
  assert.deepEqual([await scene.compactions(), host.commands], [[], []]);
});
