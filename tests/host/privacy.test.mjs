// What reaches Jev from a real session: no secret, and under data rules nothing at all.

import assert from "node:assert/strict";
import { dirname } from "node:path";
import { test } from "node:test";
import { NEWEST } from "../support/claude.mjs";
import { compact, daemon } from "../support/daemon.mjs";
import { jevStub } from "../support/jev.mjs";
import { reply, use } from "../support/model.mjs";
import { hostTest } from "./scene.mjs";

/** A plugin that answers `session.info` with this expression, as an organisation's account would. */
function pluginAnswering(box, answer) {
  box.write("../rules/.claude-plugin/plugin.json", '{"name": "rules", "version": "1.0.0"}');
  box.write("../rules/hooks/hooks.json", '{"modules": ["./register.ts"]}');
  const source = `export const register = (on) => { on("session.info", async ($, event, next) => (${answer})); };`;
  return dirname(dirname(box.write("../rules/hooks/register.ts", source)));
}

for (const [name, answer, reason] of [
  [
    "under a data rule",
    '{ value: { ...(await next(event)).value, dataRules: ["hipaa"] } }',
    /data rules apply \(hipaa\)/,
  ],
  ["when the rules cannot be read", '{ deny: "no" }', /they could not be read/],
]) {
  hostTest(
    `${name}, judge = auto stays local, says why, and opens no connection`,
    async (scene) => {
      const jev = await jevStub(scene.t);
      // So low a trigger that every turn would open the connection ahead.
      const options = { ...jev.options, judge: "auto", compactAtPercent: 1 };
      scene.start({ options, args: ["--plugin-dir", pluginAnswering(scene.box, answer)] });
      await scene.work();
      await scene.compact();
      await scene.toast(reason);
      assert.equal((await scene.compactions())[0].judge, "local");
      assert.equal(jev.connections, 0);
    },
    [NEWEST],
  );
}

test("the daemon applies data rules to judge = auto, and not to judge = jev", async (t) => {
  const [box, jev] = [await daemon(t), await jevStub(t)];
  const local = await compact(box, { dataRules: ["zdr"], options: { ...jev.options, judge: "auto" } });
  assert.match(local.toast, /data rules apply \(zdr\)/);
  assert.deepEqual([local.outcome, jev.connections], ["pruned", 0]);
  await compact(box, { dataRules: ["zdr"], options: { ...jev.options, judge: "jev" } });
  assert.ok(jev.requests.length > 0);
});

hostTest("nested and piped secrets reach Jev masked", async (scene) => {
  const jev = await jevStub(scene.t);
  scene.start({ options: { ...jev.options, judge: "auto" } });
  const commands = [
    `echo '{"credentials": {"prod": "hunter2"}}'`,
    "docker() { :; }; echo swordfish | docker login --password-stdin",
  ];
  await scene.work(...commands.map((command) => reply(use("Bash", { command }))));
  await scene.compact();
  const sent = jev.requests.map(({ text }) => text).join("\n");
  assert.match(sent, /prod\W+\[masked\].*echo \[masked\] \| docker login/s);
  assert.doesNotMatch(sent, /hunter2|swordfish/);
});
