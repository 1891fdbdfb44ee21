import assert from "node:assert/strict";
import { test } from "node:test";
import { reply, use } from "../support/model.mjs";
import { EXTENSION, needsPi, PI } from "../support/pi.mjs";
import { filler } from "../support/rows.mjs";
import { Terminal } from "../support/terminal.mjs";
import { afterReads, names, scene } from "./scene.mjs";

test("/fjcd shows the fill, pins, previews and prunes, and never calls the model", needsPi, async (t) => {
  const { model, pi, calls } = await afterReads(t);
  const whole = model.last();
  const shown = async (command) => {
    await pi.say(command);
    return pi.toasts.at(-1);
  };
  assert.match(await shown("/fjcd"), /^Context: \d+% full; compacts at 60%.*\nNo compaction in/);
  assert.match(await shown("/fjcd undo"), /^Usage:.*\/tree/s);
  assert.match(await shown("/fjcd pin f2.txt"), /f2\.txt/);
  assert.match(await shown("/fjcd preview"), /^A prune now would .*\(1 pinned\).*Nothing has changed\.$/s);
  assert.match(await shown("/fjcd prune"), /^fjcd pruned \d+%/);
  assert.match(await shown("/fjcd"), /Last compaction: pruned/);
  assert.equal(model.last(), whole);

  await pi.say("Go on.");
  assert.ok(model.last().size < whole.size / 2);
  assert.equal(model.last().prose, "Read the sources.\nI read them.\nGo on.");
  assert.equal(model.last().resultOf(calls[2]), filler("f2.txt", 200));
});

test("in a terminal, the toast of /fjcd prune stays on the screen", needsPi, async (t) => {
  const { box, model, pi } = await afterReads(t);
  const whole = model.last();
  await pi.close();
  const terminal = new Terminal(box, [process.execPath, PI, "--extension", EXTENSION, "--continue"]);
  await terminal.shows("I read them.");
  await terminal.say("/fjcd prune");
  await terminal.shows("fjcd pruned");
  model.script.push(reply("Going on."));
  await terminal.say("Go on.");
  assert.match(await terminal.shows("Going on."), /fjcd pruned \d+%/);
  assert.ok(model.last().size < whole.size / 2);
});

test("a prompt that names something archived brings its lines back", needsPi, async (t) => {
  const { box, model, pi, reads } = await scene(t, { settings: { fjcd: { keepBudget: 0 } } });
  box.write("old.txt", `${filler("old", 80)}\nconst ZEBRA_PORT = 7431;\n${filler("older", 80)}`);
  model.script.push(reply(use("read", { path: "old.txt" })));
  reads(...names("f", 4));
  for (const prompt of ["Read the sources.", "/fjcd prune", "Go on."]) await pi.say(prompt);
  assert.doesNotMatch(model.last().text, /ZEBRA_PORT/);
  // A hint that is late is left out, as it may be on a busy machine.
  for (let tries = 0; tries < 20 && !model.last().newest.includes("7431"); tries++) {
    await pi.say("What was ZEBRA_PORT?");
    await pi.send("fork", (await pi.send("get_fork_messages")).messages.at(-1));
  }
  assert.match(model.last().newest, /<fjcd-archive>.*ZEBRA_PORT = 7431/s);
});

test("/fjcd prune keeps a model and a thinking level that differ from pi's flags", needsPi, async (t) => {
  const { model, pi } = await afterReads(t, { args: ["--model", "scripted/scripted", "--thinking", "low"] });
  await pi.send("set_model", { provider: "scripted", modelId: "other" });
  await pi.send("set_thinking_level", { level: "high" });
  for (const input of ["/fjcd prune", "Go on."]) await pi.say(input);
  assert.match(pi.toasts.at(-1), /fjcd pruned/);
  assert.deepEqual([model.last().body.model, (await pi.send("get_state")).thinkingLevel], ["other", "high"]);
});
