import assert from "node:assert/strict";
import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { machine } from "../install/machine.mjs";
import { needsPi, PI } from "../support/pi.mjs";
import { afterReads, at, DUE } from "./scene.mjs";

const flat = (text) => text.replace(/\s+/g, " ");
const extensionIn = (box) => join(box.home, ".pi/agent/extensions/fjcd");

/** The checks of `fjcd doctor` that are not well. */
async function complaints(box) {
  const { checks } = (await box.fjcd(["doctor", "--json"])).json;
  return checks.filter(({ level }) => level !== "ok").map(({ name, level, finding }) => `${name} ${level}: ${finding}`);
}

test("on a machine with only pi, from the install to the uninstall", needsPi, async (t) => {
  const box = await machine(t, { host: null });
  box.env.PI_CODING_AGENT_DIR = join(box.home, "my pi");
  box.write("../tools/pi", `#!/bin/sh\nexec '${process.execPath}' '${PI}' "$@"\n`, { mode: 0o755 });
  const dryRun = await box.fjcd(["install", "--host", "pi", "--dry-run"]);
  assert.match(dryRun.stdout, /write ~\/my pi\/extensions\/fjcd\/index\.ts/);
  assert.equal(existsSync(box.env.PI_CODING_AGENT_DIR), false);

  const { code, stdout } = await box.fjcd(["install", "--host", "pi"]);
  assert.equal(code, 0, stdout);
  assert.doesNotMatch(stdout, /Claude/);
  assert.deepEqual(await complaints(box), ["extension warning: installed, and not heard from yet"]);

  const { model, pi } = await afterReads(t, { box, extension: null });
  model.script.push(at(DUE, "Full."));
  for (const prompt of ["Fill it.", "Go on."]) await pi.say(prompt);
  await pi.close();
  assert.ok(model.last().size < model.all().at(-2).size / 2);
  assert.match(flat((await box.fjcd(["status"])).stdout), /pi 1\.10\.0 loaded the extension .* pruned \d+%/);
  await box.fjcd(["purge", "--all"]);
  await box.fjcd(["stop"]);
  assert.deepEqual(await complaints(box), []);
  const { plugin, totals } = (await box.get("/v1/status")).json;
  assert.deepEqual([plugin, totals.compactions], [null, 0]);

  assert.equal((await box.fjcd(["uninstall"])).code, 0);
  assert.deepEqual(readdirSync(join(box.env.PI_CODING_AGENT_DIR, "extensions")), []);
  assert.equal(await box.pid(), undefined);
});

test("an upgrade replaces fjcd's own files, and no other is ever touched", async (t) => {
  const box = await machine(t, { host: null });
  const inside = (name) => join(extensionIn(box), name);
  box.write(inside("index.ts"), "mine");
  const refusal = await box.fjcd(["install", "--host", "pi"]);
  assert.match(flat(refusal.stderr), /extensions\/fjcd is not fjcd's/);
  await box.fjcd(["uninstall", "--host", "pi"]);
  assert.deepEqual([refusal.code, readFileSync(inside("index.ts"), "utf8")], [1, "mine"]);

  rmSync(inside("index.ts"));
  await box.fjcd(["install", "--host", "pi"]);
  const current = readFileSync(inside("pi/index.ts"), "utf8");
  for (const name of ["pi/index.ts", "pi/old.ts", "pi/mine.ts"]) box.write(inside(name), "other");
  appendFileSync(inside(".fjcd-files"), "pi/old.ts\n");
  assert.match((await complaints(box)).join(), /extension warning: .*pi\/index\.ts is not that of fjcd/);
  assert.equal((await box.fjcd(["install"])).code, 0);
  assert.deepEqual([readFileSync(inside("pi/index.ts"), "utf8"), existsSync(inside("pi/old.ts"))], [current, false]);
  assert.equal(existsSync(join(box.home, ".local/share/fjcd")), false);

  await box.fjcd(["uninstall"]);
  assert.deepEqual(readdirSync(extensionIn(box), { recursive: true }), ["pi", "pi/mine.ts"]);
});

test("the service stays while another host uses it", async (t) => {
  const box = await machine(t, { manager: "systemctl" });
  const isThere = async () => ({
    plugin: (await box.plugins()).length > 0,
    extension: existsSync(extensionIn(box)),
    service: existsSync(join(box.home, ".config/systemd/user/fjcd.service")),
    record: existsSync(join(box.state, "install.json")),
  });
  await box.fjcd(["install", "--host", "pi"]);
  await box.fjcd(["install", "--host", "claude-code"]);
  box.write(join(box.home, ".pi/agent/settings.json"), JSON.stringify({ fjcd: { apiKey: "a-key" } }));
  const { disclosure } = (await box.fjcd(["install", "--dry-run", "--json"])).json;
  assert.match(disclosure.leavesTheMachine, /^In Claude Code: Nothing\. In pi: At each compaction/);

  assert.match((await box.fjcd(["uninstall", "--host", "pi", "--purge"])).stderr, /Claude Code still uses the archive/);
  await box.fjcd(["uninstall", "--host", "pi"]);
  assert.deepEqual(await isThere(), { plugin: true, extension: false, service: true, record: true });
  await box.fjcd(["install", "--host", "pi"]);
  await box.fjcd(["uninstall"]);
  assert.deepEqual(await isThere(), { plugin: false, extension: false, service: false, record: false });
});
