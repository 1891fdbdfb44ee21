// The plugin agrees with the binaries that it is released with.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PLUGIN } from "../support/claude.mjs";
import { REPOSITORY, sandbox } from "../support/sandbox.mjs";
import { machine } from "./machine.mjs";

const manifest = JSON.parse(readFileSync(join(PLUGIN, ".claude-plugin/plugin.json")));

test("the plugin's wire types and constants are what docs/openapi.json generates", async (t) => {
  const script = join(REPOSITORY, "scripts/plugin-wire.mjs");
  const { code, stderr } = await sandbox(t).run(process.execPath, [script, "--check"], {
    env: { PATH: process.env.PATH },
  });
  assert.equal(code, 0, stderr);
});

test("the plugin has the version of the binaries", async (t) => {
  const box = sandbox(t);
  assert.equal((await box.fjcd(["--version"])).stdout, `fjcd ${manifest.version}\n`);
  assert.equal((await box.hook("--version")).stdout, `fjc-hook ${manifest.version}\n`);
});

test("the plugin offers each of the engine's options, with the engine's default", async (t) => {
  const { properties } = (await sandbox(t).fjcd(["schema"])).json.components.schemas.Options;
  // Only the plugin reads `autoRecall`.
  const { autoRecall, ...offered } = manifest.userConfig;
  // A plugin's option cannot be a list, so it is one string with commas.
  const asOption = (value) => (Array.isArray(value) ? value.join(",") : (value ?? undefined));
  const defaults = (options) =>
    Object.fromEntries(Object.entries(options).map(([name, option]) => [name, asOption(option.default)]));
  assert.deepEqual(defaults(offered), defaults(properties));
});

test("fjcd install unpacks every file of the plugin", async (t) => {
  const box = await machine(t, { host: null });
  await box.fjcd(["install"]);
  const files = (folder) =>
    readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
  const isForTypeChecks = (name) => name === "tsconfig.json" || name.startsWith(".claude-plugin/types/");
  const shipped = files(PLUGIN).filter((name) => !isForTypeChecks(name));
  assert.deepEqual(files(join(box.home, ".local/share/fjcd/plugin")).sort(), shipped.sort());
});
