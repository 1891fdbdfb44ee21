// What reaches Jev, and with which key: no secret, and under data rules nothing at all.

import assert from "node:assert/strict";
import { test } from "node:test";
import { compact, daemon } from "../support/daemon.mjs";
import { jevStub, KEY } from "../support/jev.mjs";
import { reply, use } from "../support/model.mjs";
import { eachReleaseTest, pluginTest } from "./scene.mjs";

for (const [name, info, reason] of [
  ["under a data rule", async () => ({ dataRules: ["hipaa"] }), /data rules apply \(hipaa\)/],
  ["when the rules cannot be read", () => Promise.reject(new Error("no")), /they could not be read/],
]) {
  pluginTest(`${name}, judge = auto stays local, says why, and opens no connection`, async (scene) => {
    const jev = await jevStub(scene.t);
    // So low a trigger that every turn would open the connection ahead.
    const options = { ...jev.options, judge: "auto", compactAtPercent: 1 };
    await scene.start({ options, isInteractive: false, prepare: ({ $ }) => Object.assign($.session, { info }) });
    await scene.work();
    await scene.compact();
    scene.assertToast(reason);
    assert.equal((await scene.compactions())[0].judge, "local");
    assert.equal(jev.connections, 0);
  });
}

test("the daemon applies data rules to judge = auto, and not to judge = jev", async (t) => {
  const [box, jev] = [await daemon(t), await jevStub(t)];
  const local = await compact(box, { dataRules: ["zdr"], options: { ...jev.options, judge: "auto" } });
  assert.match(local.toast, /data rules apply \(zdr\)/);
  assert.deepEqual([local.outcome, jev.connections], ["pruned", 0]);
  await compact(box, { dataRules: ["zdr"], options: { ...jev.options, judge: "jev" } });
  assert.ok(jev.requests.length > 0);
});

eachReleaseTest("nested and piped secrets reach Jev masked", async (scene) => {
  const jev = await jevStub(scene.t);
  await scene.start({ options: { ...jev.options, judge: "auto" } });
  const commands = [
    `echo '{"credentials": {"prod": "hunter2"}}'`,
    "docker() { :; }; echo swordfish | docker login --password-stdin",
  ];
  const output = '{"credentials": {"prod": "hunter2"}}';
  await scene.work(...commands.map((command) => reply({ ...use("Bash", { command }), output })));
  await scene.compact();
  const sent = jev.requests.map(({ text }) => text).join("\n");
  assert.match(sent, /echo \[masked\].*echo \[masked\] \| docker login/s);
  assert.doesNotMatch(sent, /hunter2|swordfish/);
});

pluginTest("the key is taken from the option, then the environment, then the settings", async (scene) => {
  const jev = await jevStub(scene.t);
  const settings = (key) => ({ env: { TYPESAFE_API_KEY: key } });
  const options = { baseUrl: jev.url };
  for (const launch of [
    { options: jev.options, env: { TYPESAFE_API_KEY: "wrong" } },
    { options, env: { TYPESAFE_API_KEY: KEY, TYPESAFE_BASE_URL: "http://127.0.0.1:1" }, settings: settings("wrong") },
    { options, settings: settings(KEY) },
  ]) {
    await scene.start(launch);
    scene.assertPruned(await scene.work(), await scene.compact());
  }
  assert.deepEqual(
    jev.requests.map(({ status }) => status),
    [200, 200, 200],
  );
});
