// `/fjcd` and its words, but for undo.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { jevStub } from "../support/jev.mjs";
import { reply, use } from "../support/model.mjs";
import { eachHostTest, hostTest } from "./scene.mjs";
import { inTerminal } from "./terminal-scene.mjs";

const command = async (scene, words) => (await scene.claude.say(`/fjcd ${words}`)).result;
const isWhole = (sent, call) => /line 1\b[\s\S]*line 100\b[\s\S]*line 200/.test(sent.resultOf(call) ?? "");
const options = { keepBudget: 0 };

hostTest("a pin holds over a resume, a restart of the daemon and a fork, until it is purged", async (scene) => {
  const { box } = scene;
  const pinned = scene.read();
  scene.start({ options });
  await scene.work(reply(scene.read()), reply(pinned));
  await command(scene, "pin file1.txt");
  const parent = scene.claude.sessionId;
  await scene.resume();
  await box.fjcd(["stop"]);
  assert.match(await command(scene, "pin"), /the path `file1.txt`: 1 call/);

  for (const generation of ["child", "grandchild"]) {
    await scene.resume("--fork-session");
    await scene.work();
    assert.ok(isWhole(await scene.compact(), pinned), generation);
  }
  assert.notEqual(scene.claude.sessionId, parent);
  await command(scene, "unpin");
  assert.match(await command(scene, "pin"), /Nothing is pinned/);
  await scene.claude.close();

  scene.start({ options });
  await scene.work();
  assert.match(await command(scene, "pin"), /Nothing is pinned/, "a conversation that only opens alike");
  await scene.claude.close();
  scene.start({ options, args: ["--resume", parent] });
  assert.match(await command(scene, "pin"), /1 pin/, "a fork's unpin is its own");

  const files = () => readdirSync(join(box.state, "archive/pins")).length;
  const before = files();
  assert.equal((await box.hook("purge", { sessionId: parent })).code, 0);
  assert.equal(files(), before - 1);
  await box.hook("purge", { all: true });
  assert.match(await command(scene, "pin"), /Nothing is pinned/);
});

hostTest("a pin from before the first call holds in a fork", async (scene) => {
  const pinned = scene.read();
  scene.start({ options });
  assert.match(await command(scene, "pin file1.txt"), /matches nothing/);
  await scene.work(reply(pinned));
  await scene.resume("--fork-session");
  assert.ok(isWhole(await scene.compact(), pinned));
});

eachHostTest("a preview says what a prune then does, changes nothing and asks Jev nothing", async (scene) => {
  const jev = await jevStub(scene.t);
  scene.start({ options: { ...jev.options, ...options } });
  assert.match(await command(scene, "preview"), /nothing to prune|no old tool calls/);
  // The second time, the host's rows still hold what the first prune cut.
  for (const earlier of [0, 1]) {
    const before = await scene.work();
    const asked = jev.requests.length;
    const text = await command(scene, "preview");
    assert.match(text, /A prune now would .*about \d+\.\dk[\s\S]*drop +7\.\dk characters +`Read \S*file\d+\.txt/);
    assert.equal(jev.requests.length, asked);
    assert.equal((await scene.compactions()).length, earlier);
    assert.deepEqual((await scene.turn("NEXT")).calls, before.calls);

    await scene.compact();
    const { decisions } = (await scene.box.hook("compactions/latest")).json;
    const counts = /(\d+) dropped, (\d+) shortened, (\d+) kept/.exec(text).slice(1).map(Number);
    assert.equal(counts[0] + counts[1] + counts[2], decisions.length);
  }
});

eachHostTest("in a terminal, the commands show as text, and a summary is archived first", async (scene) => {
  scene.start();
  await scene.work(reply(use("Bash", { command: ": '**a** <b> `c`'; seq 3000" })));
  await scene.claude.close();
  const session = await inTerminal(scene);
  await session.run("/fjcd help", /\/fjcd summary \[WORDS\] +The built-in/);
  await session.run("/fjcd pin **/file3.*", "Pinned the path **/file3.*: 1 call");
  await session.run("/fjcd preview", "Bash : '**a** <b> `c`'; seq 3000");

  await session.run("/fjcd summary mind the SCHEMA", /Compacted/);
  assert.match(scene.model.last("summary").newest, /mind the SCHEMA/);
  const after = await session.turn("NEXT");
  scene.assertSummarised(after);
  assert.match(after.prose, /fjcd archived the conversation before this summary/);
  assert.match((await scene.box.fjcd(["search", "file2 line 77"])).stdout, /file2 line 77/);
  await session.run("/fjcd undo", "a summary cannot be taken back");
  scene.assertSummarised(await session.turn("LAST"));
});
