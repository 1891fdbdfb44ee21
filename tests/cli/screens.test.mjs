// What the reporting commands show, in pipes and in a real terminal.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { compact, daemon } from "../support/daemon.mjs";
import { jevStub } from "../support/jev.mjs";
import { conversation, pair } from "../support/rows.mjs";
import { BIN_DIR, sandbox } from "../support/sandbox.mjs";
import { Terminal } from "../support/terminal.mjs";
import { until } from "../support/wait.mjs";

const ESCAPE = "\u001b";
const HOSTILE = `${ESCAPE}]0;OWNED\u0007${ESCAPE}[2J\u009b31m\u202e`;

/** A daemon that has seen two turns, a prune with hostile text in it, and a fallback. */
async function busy(t) {
  const [box, jev, messages] = [await daemon(t), await jevStub(t), conversation()];
  const session = { sessionId: "3f2a9c1e-77", project: `/work/shop${HOSTILE}` };
  messages.splice(
    1,
    0,
    ...pair("odd", `Bash${HOSTILE}`, { command: `cat ${HOSTILE}` }, `needle ${HOSTILE}\r\n`.repeat(400)),
  );
  await compact(box, { ...session, options: { judge: "jev" } });
  const answer = await compact(box, { ...session, messages, options: jev.options });
  for (const tokens of [60_000, 80_000])
    await box.post("/v1/turn", { ...session, context: { tokens, window: 200_000 } });
  return { box, ref: answer.decisions[0].ref, output: messages[2].toolResults[0].text };
}

async function onScreen(box, args, options) {
  const terminal = new Terminal(box, [join(BIN_DIR, "fjcd"), ...args], { rows: 500, ...options });
  await until("the command's end", () => terminal.hasExited());
  const capture = (...flags) =>
    terminal.tmux("capture-pane", "-p", "-J", "-S", "-9", ...flags).split("Pane is dead")[0];
  return { text: capture(), styled: capture("-e"), title: terminal.tmux("display", "-p", "#{pane_title}") };
}

test("status answers at a glance, and show gives each decision's scores and reason", async (t) => {
  const { box } = await busy(t);
  const { stdout } = await box.fjcd(["status"]);
  assert.match(stdout, /is running on demand/);
  assert.match(stdout, /3f2a9c1e +█{8}░{4}│░{7} 40% of 200k, ~2 turns left/);
  assert.match(stdout, /#2 +pruned \d+% +Jev .*\n.*#1 +summary +Jev .*\n +there is no key for Jev/);
  assert.match(stdout, /tokens freed\. 1 of 2 compactions avoided a summary\. Jev: [\d.k]+ tokens, \$0\.\d+/);

  const shown = (await box.fjcd(["show"])).stdout;
  assert.match(shown, /Read +\/src\/f11\.txt .* 0\.\d\d +0\.\d\d .* \w+[\s\S]*\n[▁-█]{72}\noldest/);
  assert.match((await box.fjcd(["show", "1"])).stdout, /Fell back to the summary/);
  assert.match((await box.fjcd(["show", "9"])).stderr, /no compaction 9\nhint: /);
});

test("recall gives a pipe the exact bytes, and search exits as grep does", async (t) => {
  const { box, ref, output } = await busy(t);
  assert.equal((await box.fjcd(["recall", ref])).stdout, output);
  assert.deepEqual((await box.fjcd(["recall", ref, "--input"])).json, { command: `cat ${HOSTILE}` });
  assert.equal((await box.fjcd(["search", "needle", "--session", "3f2a9c1e", "--json"])).json.hits[0].ref, ref);
  assert.equal((await box.fjcd(["search", "haystack"])).code, 1);
});

test("a conversation's control codes never reach the terminal", async (t) => {
  const { box, ref } = await busy(t);
  for (const args of [["status"], ["show"], ["search", "needle"], ["recall", ref], ["recall", ref, "--json"]]) {
    const { text, title } = await onScreen(box, args);
    assert.match(text, /\\u\{1b\}|\\u001b/, `${args}`);
    assert.doesNotMatch(title + text, /^OWNED|\u202e/);
  }
});

test("colour is for terminals without NO_COLOR, and a narrow one is not overrun", async (t) => {
  const { box } = await busy(t);
  const green = `${ESCAPE}[32m`;
  assert.ok((await onScreen(box, ["status"])).styled.includes(green));
  assert.ok(!(await onScreen(box, ["status"], { env: { NO_COLOR: "1" } })).styled.includes(green));
  assert.ok(!(await box.fjcd(["status"])).stdout.includes(ESCAPE));
  for (const command of ["status", "show"]) {
    const { text } = await onScreen(box, [command], { columns: 44 });
    assert.deepEqual(
      text.split("\n").filter((line) => [...line.trimEnd()].length > 44),
      [],
    );
  }
});

test("with the daemon down, status and show say so and start none", async (t) => {
  const box = sandbox(t);
  for (const command of ["status", "show"]) {
    const { code, stderr } = await box.fjcd([command]);
    assert.match(stderr, /^error: .*the daemon is not running\nhint: .*fjcd install/);
    assert.deepEqual([code, await box.pid()], [1, undefined]);
  }
  assert.equal((await box.fjcd(["status", "--json"])).json.daemon, null);
});

test("every command has examples in its help, completions and a manual page", async (t) => {
  const box = sandbox(t);
  const listed = /Commands:\n([\s\S]*?)\n\n/.exec((await box.fjcd(["--help"])).stdout)[1];
  const commands = listed.match(/(?<=^ {2})\w+/gm).filter((command) => command !== "help");
  const completions = (await box.fjcd(["completions", "fish"])).stdout;
  assert.ok(commands.length >= 12);
  for (const command of commands) {
    assert.match((await box.fjcd([command, "--help"])).stdout, /Examples:\n {2}\S*\s?fjcd /);
    assert.match((await box.fjcd(["man", command])).stdout, new RegExp(`^\\.TH "?(fjcd.)?${command}`, "im"));
    assert.ok(completions.includes(command));
  }
});

test("a closed pipe is no error", async (t) => {
  const box = sandbox(t);
  const file = box.write("rows.json", JSON.stringify(conversation({ calls: 200 })));
  const { code, stderr } = await box.run("bash", ["-o", "pipefail", "-c", `fjcd compact ${file} --json | head -c 1`]);
  assert.deepEqual([code, stderr], [0, ""]);
});
