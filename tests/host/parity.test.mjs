// One conversation with and without the plugin: what the built-in compaction runs or puts back holds after prunes too.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { NEWEST } from "../support/claude.mjs";
import { reply, SUBTASK, use } from "../support/model.mjs";
import { filler } from "../support/rows.mjs";
import { REPOSITORY } from "../support/sandbox.mjs";
import { eachHostTest, hostTest } from "./scene.mjs";

/** The host repeats these every few turns, compaction or not, and a kept prompt keeps its copy. */
const PERIODIC = ["open task", "plan mode", "plan's path"];

const count = (sent, words) => JSON.stringify(sent.body.messages).split(words).length - 1;
/** A command that runs until the test's folder is removed. */
const waiting = (name) => `while [ -e CLAUDE.md ]; do sleep 1; done; echo ${name}`;

/**
 * Holds the conversation without the plugin, and then with it. `converse` returns the facts to look for, by name.
 * Each fact that the model is sent after the summary has to be sent after each of three prunes. It returns their names.
 */
async function compare(scene, launch, converse) {
  const compact = async () => {
    scene.box.write("hooks.log", "");
    let sent = await scene.compact();
    // After a prune, an older host lists its agents and tools again only with the next result.
    if (scene.host !== NEWEST) sent = await scene.turn("Look.", reply(scene.read(1)));
    const log = readFileSync(join(scene.box.project, "hooks.log"), "utf8");
    return { sent, hooks: log.split("\n").filter(Boolean).sort() };
  };

  scene.start({ ...launch, plugin: null });
  const factsOfSummary = await converse();
  const summary = await compact();
  assert.match(summary.sent.prose, /THE-BUILT-IN-SUMMARY/);
  const putBack = Object.keys(factsOfSummary).filter((name) => count(summary.sent, factsOfSummary[name]) > 0);

  scene.start(launch);
  const facts = await converse();
  const copies = [];
  for (const round of [1, 2, 3]) {
    if (round > 1) await scene.work(...scene.reads(4));
    const { sent, hooks } = await compact();
    assert.equal(scene.model.all("summary").length, 1, "the built-in summary ran");
    assert.deepEqual(hooks, summary.hooks);
    // Later work has read other files since.
    const wanted = putBack.filter((name) => round === 1 || !name.startsWith("recent"));
    const lost = wanted.filter((name) => count(sent, facts[name]) === 0);
    assert.deepEqual(lost, [], `lost in prune ${round}`);
    copies.push(Object.fromEntries(wanted.map((name) => [name, count(sent, facts[name])])));
  }
  const piledUp = putBack.filter((name) => !PERIODIC.includes(name) && copies[2][name] > copies[1][name]);
  assert.deepEqual(piledUp, [], "piled up");
  return { putBack, hooks: summary.hooks };
}

eachHostTest("what the built-in compaction runs or puts back holds after each of three prunes", async (scene) => {
  const { box, model } = scene;
  box.write("CLAUDE.md", "ROOT-RULE");
  box.write(".claude/skills/sk/SKILL.md", "---\nname: sk\ndescription: SKILL-LISTED\n---\nSKILL-BODY");
  const hook = (name) => [
    name,
    [{ hooks: [{ type: "command", command: `echo ${name} >> hooks.log; echo ${name} | tr a-z A-Z` }] }],
  ];
  const games = { command: process.execPath, args: [join(REPOSITORY, "tests/support/mcp-server.mjs")] };
  const launch = {
    env: { ENABLE_TOOL_SEARCH: "true", CLAUDE_CODE_ENABLE_TASKS: "1", CLAUDE_CODE_ENABLE_TODO_TOOLS: "1" },
    args: ["--allowedTools", "Monitor", "--mcp-config", JSON.stringify({ mcpServers: { games } })],
    settings: { hooks: Object.fromEntries(["PreCompact", "PostCompact", "SessionStart"].map(hook)) },
  };

  const { putBack, hooks } = await compare(scene, launch, async () => {
    const shell = use("Bash", { command: waiting("SHELL-COMMAND"), run_in_background: true });
    const moved = use("Bash", { command: waiting("MOVED-COMMAND"), timeout: 500 });
    const brief = `${SUBTASK}\n${filler("brief", 100)}`;
    const agent = use("Agent", { description: "AGENT-NAME", prompt: brief, run_in_background: true });
    const monitor = use("Monitor", {
      command: waiting("MONITOR-COMMAND"),
      description: "Watch",
      timeout_ms: 600_000,
    });
    const calls = [
      use("Skill", { skill: "sk" }),
      use("ToolSearch", { query: "select:mcp__games__ping,Monitor,TaskCreate" }),
      use("TaskCreate", { subject: "TASK-SUBJECT", description: "Do it." }),
      ...[shell, moved, agent, monitor],
    ];
    model.subScript.push(reply(use("Bash", { command: waiting("AGENT-WORK") })));
    const before = await scene.work(...calls.map((call) => reply(call)), ...scene.reads(4));
    const found = (call, pattern) => pattern.exec(before.resultOf(call))?.[1] ?? "not offered by this host";
    const recent = before.calls.slice(-5).map(({ input }, at) => [`recent file ${at}`, basename(input.file_path)]);
    return {
      "shell's id and path": found(shell, /(\S+\.output)/),
      "shell's command": "SHELL-COMMAND",
      "moved shell's id and path": found(moved, /(\S+\.output)/),
      "moved shell's command": "MOVED-COMMAND",
      "agent's id": found(agent, /agentId: (\w+)/),
      "agent's name": "AGENT-NAME",
      "monitor's id": found(monitor, /\(task (\w+)/),
      "monitor's command": "MONITOR-COMMAND",
      "open task": "TASK-SUBJECT",
      "invoked skill": "SKILL-BODY",
      "list of skills": "SKILL-LISTED",
      "memory file": "ROOT-RULE",
      "SessionStart output": "SESSIONSTART",
      "loaded tool": "mcp__games__ping",
      "deferred tool": "mcp__games__pong",
      "MCP instructions": "MCP-INSTRUCTIONS",
      "agent types": "Available agent types",
      environment: "Primary working directory",
      date: "Today's date is",
      ...Object.fromEntries(recent),
    };
  });
  assert.deepEqual(hooks, ["PostCompact", "PreCompact", "SessionStart"]);
  for (const name of ["shell's command", "agent's id", "invoked skill", "memory file", "recent file 4"]) {
    assert.ok(putBack.includes(name), `the built-in no longer puts back: ${name}`);
  }
});

eachHostTest("plan mode and the plan in the making hold after each of three prunes", async (scene) => {
  const { putBack } = await compare(scene, { args: ["--permission-mode", "plan"] }, async () => {
    const [path] = /\/\S+\/plans\/\S+\.md/.exec((await scene.turn("Plan it.")).text);
    const content = `${filler("plan", 20)}\nPLAN-MIDDLE\nthe old step\n${filler("rest", 20)}`;
    const edit = use("Edit", { file_path: path, old_string: "the old step", new_string: "PLAN-EDIT\nand more" });
    await scene.work(reply(use("Write", { file_path: path, content })), reply(edit), ...scene.reads(4));
    return { "plan mode": "Plan mode is active", "plan's path": path, text: "PLAN-MIDDLE", edit: "PLAN-EDIT" };
  });
  assert.deepEqual(putBack, ["plan mode", "plan's path", "text", "edit"]);
});

hostTest("with no budget and in mid-turn, a running shell stays and one that has ended goes", async (scene) => {
  scene.box.write("CLAUDE.md", "");
  const running = use("Bash", { command: waiting("SERVER"), run_in_background: true });
  scene.box.write("hold", "");
  // This must end during the next call. If its own result carried the notification, a prune would keep that result.
  const ended = use("Bash", { command: "while [ -e hold ]; do sleep 0.1; done; touch ended", run_in_background: true });
  const wait = use("Bash", { command: "rm hold; until [ -e ended ]; do sleep 0.1; done; sleep 1" });
  scene.start({ env: { CLAUDE_CODE_AUTO_COMPACT_WINDOW: "400000" }, options: { keepBudget: 0 } });
  const full = { ...reply(scene.read()), tokens: 380_000 };
  const work = [reply(running), reply(ended), reply(wait), ...scene.reads(20), full, reply("REPLY-WORK")];
  const after = await scene.turn("PROMPT-WORK", ...work);

  const before = scene.model.all().at(-2);
  scene.assertPruned(before, after);
  assert.ok(after.resultOf(running).includes(/\S+\.output/.exec(before.resultOf(running))[0]));
  assert.deepEqual(after.calls.find(({ id }) => id === running.id).input, running.input);
  assert.equal(after.resultOf(ended), undefined);
});
