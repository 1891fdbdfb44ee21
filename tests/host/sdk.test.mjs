// The plugin in the real Claude Agent SDK, set up as docs/agent-sdk.md says.

import assert from "node:assert/strict";
import { join } from "node:path";
import { PLUGIN } from "../support/claude.mjs";
import { reply, use } from "../support/model.mjs";
import { hostTest, referenceIn } from "./scene.mjs";

const TALK = ["PROMPT-WORK", "PROMPT-1", "PROMPT-2", "PROMPT-3"];
const RECALL = "mcp__fjcd__recall";

async function runAgent({ box }, prompts, more) {
  const options = { plugins: [{ type: "local", path: PLUGIN }], settingSources: [], allowedTools: [RECALL], ...more };
  const agent = join(import.meta.dirname, "sdk-agent.mjs");
  const { code, json, stderr } = await box.run(process.execPath, [agent], { input: { prompts, options } });
  assert.equal(code, 0, stderr);
  return json;
}

/** Scripts the replies to `TALK`. After the last, the context holds this many tokens. */
function scriptWork(scene, first, tokens) {
  const replies = ["WORK", "1", "2"].map((name) => reply(`REPLY-${name}`));
  scene.model.script.push(reply(first), ...scene.reads(), ...replies, { ...reply("REPLY-3"), tokens });
}

hostTest(
  "in the SDK, /compact prunes with the given options, and a resumed agent recalls what was cut",
  async (scene) => {
    const first = scene.read();
    scriptWork(scene, first, 40_000);
    const settings = { pluginConfigs: { "fjcd@inline": { options: { keepBudget: 0.1 } } } };
    const messages = await runAgent(scene, [...TALK, "/compact"], { settings });
    const before = scene.model.last();
    const toast = JSON.stringify(messages.filter(({ subtype }) => subtype === "ui_toast"));
    assert.ok(/fjcd pruned (\d+)%/.exec(toast)[1] > 75, "deeper than the default budget allows");

    const recall = use(RECALL, {});
    const cutCall = (sent) => sent.calls.find((call) => referenceIn(sent, call));
    scene.model.script.push((sent) => reply({ ...recall, input: { ref: referenceIn(sent, cutCall(sent)) } }));
    await runAgent(scene, ["FOLLOW-UP"], { resume: messages.at(-1).session_id });
    const [after, recalled] = scene.model.all().slice(-2);
    scene.assertPruned(before, after);
    const missing = before
      .resultOf(cutCall(after))
      .split("\n")
      .find((line) => !after.text.includes(line));
    assert.ok(recalled.resultOf(recall).includes(missing));
  },
);

hostTest("in the SDK, autoCompactWindow gives the early trigger", async (scene) => {
  const model = "claude-sonnet-4-5";
  scriptWork(scene, scene.read(), 140_000);
  await runAgent(scene, [...TALK, "FOLLOW-UP"], { model });
  assert.deepEqual(await scene.compactions(), [], "without it, nothing happens at 70%");

  scriptWork(scene, scene.read(), 140_000);
  await runAgent(scene, [...TALK, "FOLLOW-UP"], { model, settings: { autoCompactWindow: 150_000 } });
  scene.assertPruned(...scene.model.all().slice(-2));
});
