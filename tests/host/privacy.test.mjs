// The host tells of data rules, and under those nothing reaches Jev.

import assert from "node:assert/strict";
import { dirname } from "node:path";
import { jevStub } from "../support/jev.mjs";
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
  hostTest(`${name}, judge = auto stays local, says why, and opens no connection`, async (scene) => {
    const jev = await jevStub(scene.t);
    // So low a trigger that every turn would open the connection ahead.
    const options = { ...jev.options, judge: "auto", compactAtPercent: 1 };
    scene.start({ options, args: ["--plugin-dir", pluginAnswering(scene.box, answer)] });
    await scene.work();
    await scene.compact();
    await scene.toast(reason);
    assert.equal((await scene.compactions())[0].judge, "local");
    assert.equal(jev.connections, 0);
  });
}
