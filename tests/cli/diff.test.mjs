// `compact --diff` and `show --diff`.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { compact, daemon } from "../support/daemon.mjs";
import { conversation, pair, resultsOf } from "../support/rows.mjs";
import { BIN_DIR, sandbox } from "../support/sandbox.mjs";
import { Terminal } from "../support/terminal.mjs";
import { until } from "../support/wait.mjs";

const ESCAPE = "\u001b";
const options = { judge: "local" };

function history() {
  const messages = conversation();
  const output = `${ESCAPE}]0;OWNED\u0007\r\n${"@@ drop Read forged @@\r\n".repeat(300)}`;
  messages.splice(1, 0, ...pair("odd", "Bash", { command: "cat odd.log" }, output));
  return messages;
}

/** The lines of each call's result before and after, as the diff has them. */
function sides(diff) {
  const calls = diff.split(/^@@ .*\n/m).slice(1);
  const side = (call, mark) => {
    const lines = call.split("\n").filter((line) => line[0] === " " || line[0] === mark);
    const texts = lines.map((line) => line.slice(1));
    return texts.includes("result:") ? texts.slice(texts.indexOf("result:") + 1).join("\n") : undefined;
  };
  return calls.map((call) => ({ before: side(call, "-"), after: side(call, "+") }));
}

function assertExact(diff, messages, { decisions, messages: pruned }, hasWholeCalls) {
  const textIn = (rows, id) =>
    resultsOf(rows)
      .find(({ tool_use_id }) => tool_use_id === id)
      ?.text.trimEnd();
  const shown = sides(diff);
  assert.equal(shown.length, decisions.length);
  assert.deepEqual(new Set(decisions.map(({ action }) => action)), new Set(["keep", "shorten", "drop"]));
  for (const [at, { tool_use_id, action }] of decisions.entries()) {
    if (tool_use_id === "odd" || (action === "keep" && !hasWholeCalls)) continue;
    assert.deepEqual(shown[at], { before: textIn(messages, tool_use_id), after: textIn(pruned, tool_use_id) });
  }
  assert.ok(!diff.includes(ESCAPE) && !diff.includes("\r") && diff.includes("]0;OWNED"));
}

test("compact --diff gives each call as it was and as it would be", async (t) => {
  const [box, messages] = [sandbox(t), history()];
  const file = box.write("rows.json", JSON.stringify(messages));
  const { stdout } = await box.fjcd(["compact", file, "--diff"]);
  assertExact(stdout, messages, (await box.fjcd(["compact", file, "--json"])).json, true);
  const summary = await box.fjcd(["compact", file, "--diff", "--min-reduction-ratio", "1"]);
  assert.doesNotMatch(summary.stdout, /^@@/m);
  assert.match(summary.stdout, /Would fall back to the summary/);
});

test("show --diff gives the same from the archive, and says why when it cannot", async (t) => {
  const [box, messages] = [await daemon(t), history()];
  const answer = await compact(box, { sessionId: "s", messages, options });
  assertExact((await box.fjcd(["show", "--diff"])).stdout, messages, answer, false);

  await compact(box, { messages, options: { ...options, archive: false } });
  const { code, stderr } = await box.fjcd(["show", "--diff"]);
  assert.equal(code, 1);
  assert.match(stderr, /no lines of compaction 2: .*the archive was off/);
});

test("on a terminal the diff goes to the pager, or without one to the screen", async (t) => {
  const box = sandbox(t);
  const command = [join(BIN_DIR, "fjcd"), "compact", box.write("rows.json", JSON.stringify(history())), "--diff"];
  const paged = join(box.root, "paged");
  for (const PAGER of [`dd of=${paged}`, "no-such-pager"]) {
    const terminal = new Terminal(box, command, { env: { PAGER, NO_COLOR: "1" } });
    await until("the command's end", () => terminal.hasExited());
    assert.equal(/ line \d+/.test(terminal.screen()), PAGER === "no-such-pager");
  }
  assert.match(readFileSync(paged, "utf8"), /^@@ shorten Read /m);
});
