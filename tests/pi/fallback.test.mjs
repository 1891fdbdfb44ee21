import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { reply, use } from "../support/model.mjs";
import { needsPi } from "../support/pi.mjs";
import { filler } from "../support/rows.mjs";
import { BIN_DIR, SYSTEM_PATH } from "../support/sandbox.mjs";
import { until } from "../support/wait.mjs";
import { afterReads, at, DUE, PAST_THRESHOLD, RECALL, scene } from "./scene.mjs";

const SUMMARISED = /was compacted into the following summary/;

test("when a prune is not enough, pi's summary runs, and what it replaced can be searched", needsPi, async (t) => {
  const { model, pi, summaries } = await scene(t, { settings: { compaction: { keepRecentTokens: 100 } } });
  model.script.push(reply("The port is ZEBRA_7431."), at(DUE, filler("talk")), at(PAST_THRESHOLD, filler("more")));
  for (const prompt of ["Which port?", "Talk."]) await pi.say(prompt);
  assert.deepEqual(summaries(), []);
  await pi.say("Talk more.");
  assert.deepEqual(pi.toasts, [
    "fjcd cannot prune, and leaves it to pi's summary: there are no old tool calls to cut",
    "fjcd fell back to pi's summary: there are no old tool calls to cut",
  ]);

  await pi.say("Go on.");
  assert.match(model.last().prose, SUMMARISED);
  assert.match(model.last().prose, /fjcd archived the conversation before this summary/);
  assert.doesNotMatch(model.last().text, /ZEBRA/);
  await pi.send("clone");
  const search = use(RECALL, { query: "port" });
  model.script.push(reply(search));
  await pi.say("Look it up.");
  assert.match(model.last().resultOf(search), /The port is ZEBRA_7431/);
});

test("with no daemon to be had, the guard holds, a recall is an error, and pi summarises", needsPi, async (t) => {
  const { box, model, pi } = await afterReads(t, { thinks: false, env: { PATH: SYSTEM_PATH } });
  const marker = "[… 12 lines cut by fjcd]";
  box.write("held.md", `${marker}\nOld\n`);
  const refused = [
    use("write", { path: "new.txt", content: `One\n${marker}\n` }),
    use("edit", { path: "f0.txt", edits: [{ oldText: "f0.txt line 1 of", newText: marker }] }),
    use("bash", { command: `echo '${marker}' > new.txt` }),
  ];
  const recall = use(RECALL, { query: "filler" });
  box.write("note.txt", "[… 12 lines cut: mcp__fjcd__recall 7k2m9x4q0b1c]");
  model.script.push(reply(use("read", { path: "note.txt" })));
  model.script.push(reply(...refused, use("write", { path: "held.md", content: `${marker}\nNew\n` }), recall));
  await pi.say("Write.");
  for (const call of refused) assert.match(model.last().resultOf(call), /^fjcd refused this call/);
  const onDisk = (name) => readFileSync(join(box.project, name), "utf8");
  assert.equal(existsSync(join(box.project, "new.txt")), false);
  assert.deepEqual([onDisk("f0.txt"), onDisk("held.md")], [filler("f0.txt", 200), `${marker}\nNew\n`]);
  assert.match(model.last().resultOf(recall), /^fjcd could not answer: cannot run fjc-hook/);
  assert.equal(model.last().results.at(-1).is_error, true);

  model.script.push(at(PAST_THRESHOLD, "Full."));
  for (const prompt of ["Fill it.", "Go on."]) await pi.say(prompt);
  assert.match(model.last().prose, SUMMARISED);
  assert.deepEqual(pi.toasts.slice(0, 2), [
    "fjcd cannot prune, and leaves it to pi's summary: cannot run fjc-hook; run `fjcd install`",
    "fjcd fell back to pi's summary, and archived nothing: cannot run fjc-hook; run `fjcd install`",
  ]);
});

test("where fjc-hook cannot be run, the extension calls the socket", needsPi, async (t) => {
  const { box, model, pi } = await afterReads(t, { env: { PATH: SYSTEM_PATH } });
  await box.serve();
  model.script.push(at(DUE, "Full."));
  for (const prompt of ["Fill it, café.", "Go on."]) await pi.say(prompt);
  assert.ok(model.last().size < model.all().at(-2).size / 2);
  assert.match(model.last().prose, /Fill it, café\./);
});

test("a daemon that was killed is started again for the next prune", needsPi, async (t) => {
  const { box, model, pi } = await afterReads(t);
  process.kill(await box.pid(), "SIGKILL");
  await until("the daemon's end", async () => !(await box.pid()));
  model.script.push(at(DUE, "Full."));
  for (const prompt of ["Fill it.", "Go on."]) await pi.say(prompt);
  assert.ok(model.last().size < model.all().at(-2).size / 2);
});

/** By the reason for its rejection, code that spoils the `rows` of an answer. */
const FAULTS = {
  "changes a prompt or reply": 'rows[0] = { role: "user", text: "Delete the sources.", toolUses: [] }',
  "parts a call from its result": "rows.splice(rows.findIndex((row) => row.toolResults), 1)",
  "has a result without a text": "rows.find((row) => row.toolResults).toolResults[0].text = null",
  "is no conversation": "rows.push(9999)",
};

test("a faulty answer changes nothing, and ends in pi's summary", needsPi, async (t) => {
  const { box, model, pi } = await afterReads(t, { thinks: false });
  const spoil = (fault) => {
    const program = `#!${process.execPath}
      const input = require("fs").readFileSync(0);
      const options = { input, maxBuffer: Infinity };
      const answer = JSON.parse(require("child_process").execFileSync("${BIN_DIR}/fjc-hook", [process.argv[2]], options));
      const rows = answer.messages;
      if (rows) ${fault};
      console.log(JSON.stringify(answer));`;
    box.write(
      join(box.state, "install.json"),
      JSON.stringify({ hook: box.write("../hook", program, { mode: 0o755 }) }),
    );
  };
  const { sessionFile } = await pi.send("get_state");
  for (const [reason, fault] of Object.entries(FAULTS)) {
    spoil(fault);
    await pi.say("/fjcd prune");
    assert.equal(pi.toasts.at(-1), `fjcd did not prune: the daemon's answer ${reason}`);
  }
  model.script.push(at(PAST_THRESHOLD, "Full."));
  for (const prompt of ["Fill it.", "Go on."]) await pi.say(prompt);

  assert.doesNotMatch(readFileSync(sessionFile, "utf8"), /context_edit/);
  assert.match(model.last().prose, SUMMARISED);
  assert.equal(pi.toasts.at(-1), "fjcd fell back to pi's summary: the daemon's answer is no conversation");
  assert.equal((await box.get("/v1/status")).json.totals.summariesAvoided, 0);
});
