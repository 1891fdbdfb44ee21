// What a person sees of a prune in the terminal: its line in the scrollback, and the pane.

import assert from "node:assert/strict";
import { reply, use } from "../support/model.mjs";
import { until } from "../support/wait.mjs";
import { eachHostTest, hostTest } from "./scene.mjs";
import { inTerminal } from "./terminal-scene.mjs";

const LINE = /Pruned from \d+\.\dk to \d+\.\dk tokens, by the local\s+judge/;
const MARKUP = String.raw`printf '**bold** <b>tag</b> [a](b) \033]0;TITLE\007\033[2J\n'; seq 3000`;

async function pruned(scene, size, moreReads = 0) {
  scene.start();
  await scene.work(reply(use("Bash", { command: MARKUP })), ...scene.reads(moreReads));
  await scene.claude.close();
  scene.launch.size = size;
  const session = await inTerminal(scene);
  await session.turn("BEFORE");
  await session.run("/compact", LINE);
  const press = (key, wanted) => {
    session.terminal.tmux("send-keys", "-l", key);
    return session.terminal.shows(wanted);
  };
  return { ...session, press };
}

eachHostTest("a prune leaves one line that the model is not sent, and no word of a block", async (scene) => {
  const { terminal, turn, run } = await pruned(scene);
  assert.doesNotMatch(await terminal.shows(/Compacted/), /blocked|Error/);
  assert.doesNotMatch((await turn("AFTER")).text, /Pruned from/);
  assert.equal(terminal.screen().match(new RegExp(LINE, "g")).length, 1);
  await run("/fjcd status", /Last compaction: pruned \d+%/);
  await run("/fjcd undo", /Put back/);
  assert.doesNotMatch(terminal.screen(), /blocked|Error/);
});

for (const size of [
  { columns: 80, rows: 24 },
  { columns: 160, rows: 50 },
]) {
  eachHostTest(`at ${size.columns} columns, the pane reads a call, pins one and undoes the prune`, async (scene) => {
    const { terminal, press, turn } = await pruned(scene, size);
    await press("/fjcd", /❯\s\/fjcd/);
    await press("\r", "q: close");
    const list = terminal.screen();
    assert.match(list, /prompts and replies \d.*tool calls \d/s);
    assert.match(list, /Last prune: \d+\.\dk to \d+\.\dk tokens/);
    assert.match(list, /› (shortened|dropped) +Bash printf .* \d\S* of 1\d\.\dk \w/);

    const stayed = await press("r", "q: list");
    const whole = stayed.includes("hide cuts") ? stayed : await press("c", "hide cuts");
    assert.match(whole, /│[- ]+\*\*bold\*\* <b>tag<\/b> \[a\]\(b\)/);
    assert.notEqual(terminal.tmux("display", "-p", "#{pane_title}").trim(), "TITLE");
    assert.match(await press("n", "Page 2 of"), /- \d+/);

    await press("q", "q: close");
    await press("j", /› \w+ +Read \S*file1\.txt/);
    await press("p", /Pinned the path/);
    assert.match(
      (await scene.box.hook("pins", { sessionId: scene.claude.sessionId, messages: [] })).json.text,
      /file1\.txt/,
    );

    await press("u", "y: put back");
    await press("y", /Put back/);
    await until("the pane to close", () => !terminal.screen().includes("Last prune:"));
    assert.match((await turn("AFTER")).text, /file3 line 77/);
  });
}

hostTest(
  "docked at the side, the pane shows its keys and the files' names, and warns before it pins words",
  async (scene) => {
    const { press } = await pruned(scene, { columns: 120, rows: 30 }, 20);
    const pins = async () =>
      (await scene.box.hook("pins", { sessionId: scene.claude.sessionId, messages: [] })).json.text;
    await press("/fjcd", /❯\s\/fjcd/);
    assert.match(await press("\r", "q: close"), /Read file1\.txt/);
    await press("p", "p again pins");
    assert.equal(await pins(), "Nothing is pinned.");
    await press("p", "Pinned the");
    assert.match(await pins(), /the words `printf/);
  },
);
