// `fjcd compact` and `fjcd eval` on a session file that the real pi wrote.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { reply, scriptedModel, use } from "../support/model.mjs";
import { needsPi, Pi, preparePi } from "../support/pi.mjs";
import { filler } from "../support/rows.mjs";
import { sandbox } from "../support/sandbox.mjs";

const FILES = 45;
const WHOLE = ["--keep-budget", "1", "--min-reduction-ratio", "0", "--preserve-recent-messages", "0"];

test("a session of pi is read as pi sends it, before and after its summary", needsPi, async (t) => {
  const box = sandbox(t);
  const model = await scriptedModel(t);
  preparePi(box, model, { compaction: { enabled: false, keepRecentTokens: 5_000 } });
  const pi = new Pi(box, { extension: null });
  for (let at = 0; at < FILES; at++) {
    box.write(`${at}.js`, `${filler(`file${at}`, 100)}\nfunction handle_request_${at}() {`);
    const search = use("bash", { command: `grep -c handle_request_${at - 9} ${at}.js` });
    model.script.push(reply(`Step ${at}.`, use("read", { path: `${at}.js` }), search));
  }
  await pi.say("Read them all.");
  const { sessionFile } = await pi.send("get_state");
  const assertReadAsSent = async () => {
    const { json, stderr } = await box.fjcd(["compact", sessionFile, "--json", ...WHOLE]);
    assert.equal(stderr, "");
    const results = json.messages.flatMap(({ toolResults = [] }) => toolResults);
    assert.ok(results.length > 0);
    assert.deepEqual(
      // A call's id starts with that of its reply's entry.
      results.map(({ tool_use_id, text }) => [tool_use_id.split(":")[1], text]),
      model.last().results.map(({ tool_use_id: id }) => [id, model.last().resultOf({ id })]),
    );
    return results.length;
  };
  assert.equal(await assertReadAsSent(), 2 * FILES);
  assert.match((await box.fjcd(["compact", sessionFile])).stdout, /Would prune \d+%/);

  await pi.send("compact");
  await pi.say("Go on.");
  await pi.close();
  assert.ok((await assertReadAsSent()) < FILES);
  for (const flags of [[], ["--sessions"]]) {
    const { code, stderr } = await box.fjcd(["eval", sessionFile, ...flags]);
    assert.equal(code, 0, stderr);
  }

  // pi makes no idle prunes, however long the pauses are.
  const slow = readFileSync(sessionFile, "utf8")
    .trim()
    .split("\n")
    .map((line, at) => JSON.stringify({ ...JSON.parse(line), timestamp: new Date(at * 7_200_000).toISOString() }));
  const flags = ["--sessions", "--json", "--compact-at-percent", "25"];
  const { fjcd } = (await box.fjcd(["eval", box.write("slow.jsonl", slow.join("\n")), ...flags])).json.windows[0];
  assert.ok(fjcd.prunes > 0 && fjcd.idlePrunes === 0, JSON.stringify(fjcd));
});
