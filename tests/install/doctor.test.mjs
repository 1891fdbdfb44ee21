import assert from "node:assert/strict";
import { chmodSync, readdirSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { compact } from "../support/daemon.mjs";
import { jevStub, KEY } from "../support/jev.mjs";
import { machine } from "./machine.mjs";

/** By name, each check that is not well. */
async function complaints(box, env) {
  const { code, json } = await box.fjcd(["doctor", "--json"], { env });
  const found = json.checks.filter(({ level }) => level !== "ok");
  assert.equal(code, Number(found.some(({ level }) => level === "fault")));
  return Object.fromEntries(found.map(({ name, level, finding, fix }) => [name, `${level}: ${finding}. ${fix}`]));
}

async function installed(t, options) {
  const box = await machine(t, options);
  await box.fjcd(["install"]);
  return box;
}

test("from a new machine to a working one", async (t) => {
  const box = await machine(t);
  const before = await complaints(box);
  assert.match(
    `${before.plugin}\n${before.daemon}`,
    /^fault: not installed.*fjcd install`\nfault: fjcd is not installed/,
  );
  await box.fjcd(["install"]);
  assert.match((await complaints(box)).plugin, /^warning: installed, and not heard from yet/);
  await box.session();
  assert.deepEqual(await complaints(box), {});
  assert.match((await box.fjcd(["doctor"])).stdout, /✓ plugin +loaded \d+ s ago[\s\S]*\nNo faults\.\n$/);
});

test("after an uninstall, status and doctor say so, and start no daemon", async (t) => {
  const box = await installed(t);
  await box.fjcd(["uninstall"]);
  assert.match((await complaints(box)).daemon, /^fault: fjcd is not installed/);
  assert.match((await box.fjcd(["status"])).stderr, /^error: fjcd is not installed/);
  assert.equal(await box.pid(), undefined);
});

test("doctor says which setting keeps fjcd from starting a compaction", async (t) => {
  const box = await installed(t);
  assert.match((await complaints(box, { DISABLE_AUTO_COMPACT: "1" })).trigger, /^warning: DISABLE_AUTO_COMPACT is set/);
  box.write(
    join(box.env.CLAUDE_CONFIG_DIR ?? join(box.home, ".claude"), "settings.json"),
    '{"autoCompactEnabled": false}',
  );
  assert.match((await complaints(box)).trigger, /autoCompactEnabled is false, so fjcd starts nothing/);
});

test("a plugin that fails to load, or is disabled, is a fault", async (t) => {
  const box = await installed(t);
  box.write(join(box.home, ".local/share/fjcd/plugin/hooks/register.ts"), "export const broken = (");
  // The time of an installation is known to the second.
  await sleep(1_100);
  assert.equal(await box.session(), "summary");
  assert.match((await complaints(box)).plugin, /^fault: .*has run since and did not load it/);
  await box.claude("plugin", "disable", "fjcd@fjcd");
  assert.match((await complaints(box)).plugin, /^fault: disabled\. claude plugin enable fjcd@fjcd/);
});

test("a rival plugin is named", async (t) => {
  const box = await installed(t);
  const listing = { name: "other", owner: { name: "other" }, plugins: [{ name: "squash", source: "./" }] };
  box.write("rival/.claude-plugin/marketplace.json", JSON.stringify(listing));
  box.write("rival/.claude-plugin/plugin.json", '{"name": "squash"}');
  box.write("rival/hooks/hooks.json", '{"modules": ["./main.ts"]}');
  box.write("rival/hooks/main.ts", 'export const register = (on) => on("session.compact", ($, e, next) => next(e));');
  await box.claude("plugin", "marketplace", "add", "./rival");
  await box.claude("plugin", "install", "squash@other");
  assert.match((await complaints(box)).rivals, /^fault: .*claude plugin disable squash@other/);
});

test("open modes, a disabled service, a bad store and a bad config each come with their fix", async (t) => {
  const box = await installed(t, { manager: "systemctl", refuses: "is-enabled", host: null });
  await box.fjcd(["stop"]);
  chmodSync(box.state, 0o755);
  rmSync(join(box.state, "archive"), { recursive: true, force: true });
  box.write(join(box.state, "archive"), "not a folder");
  const found = await complaints(box);
  assert.match(found.socket, /^fault: .*open to other users\. chmod 700 /);
  assert.match(found.service, /^fault: installed, but not enabled/);
  assert.match(found.store, /^fault: .*writable/);
  assert.match(found["Claude Code"], /^fault: .*put Claude Code on PATH/);

  await box.fjcd(["stop"]);
  box.config("\nretention_days = 'long'");
  const { config, daemon } = await complaints(box);
  assert.match(`${config}\n${daemon}`, /^fault: .*line 2: `retention_days`.*\nfault: the daemon did not start/);
});

test("a file of the archive that was cut short is noticed", async (t) => {
  const box = await installed(t);
  assert.equal((await complaints(box)).store, undefined);
  await compact(box);
  assert.equal((await complaints(box)).store, undefined);
  const archive = join(box.state, "archive");
  truncateSync(join(archive, readdirSync(archive)[0]), 100);
  assert.match((await complaints(box)).store, /^warning: [\d.]+ \w+ of what was written to .*archive is gone/);
});

test("Jev is tried only with a key, and with no conversation", async (t) => {
  const [box, jev] = [await installed(t), await jevStub(t)];
  await box.claude("plugin", "install", "fjcd@fjcd", "--config", `baseUrl=${jev.url}`);
  assert.deepEqual([(await complaints(box)).judge, jev.connections], [undefined, 0]);
  assert.equal((await complaints(box, { TYPESAFE_API_KEY: KEY })).judge, undefined);
  assert.deepEqual(
    jev.requests.map(({ body }) => body.state),
    ["hello"],
  );
  assert.match((await complaints(box, { TYPESAFE_API_KEY: "wrong" })).judge, /^fault: Jev rejected the key/);
  jev.close();
  assert.match((await complaints(box, { TYPESAFE_API_KEY: KEY })).judge, /^fault: cannot reach Jev.*proxy/);
});
