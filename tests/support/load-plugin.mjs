// Loads the plugin into the test's own process.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PLUGIN } from "./claude.mjs";
import { REPOSITORY } from "./sandbox.mjs";

const { userConfig } = JSON.parse(readFileSync(join(PLUGIN, ".claude-plugin/plugin.json")));
/** An unset option that has no default arrives as an empty string. */
const DEFAULTS = Object.fromEntries(Object.entries(userConfig).map(([name, option]) => [name, option.default ?? ""]));

let compiled;
let copies = 0;

/** Returns the hooks that it registers, as `{name, filter, hook}`. Each call has a copy with its own module state. */
export async function loadPlugin(box, options) {
  compiled ??= compile(join(box.root, "compiled"));
  const folder = join(box.root, `plugin-${++copies}`);
  box.write(join(folder, "package.json"), '{"type": "module"}');
  for (const [name, code] of compiled) box.write(join(folder, name), code);

  const hooks = [];
  const on = (name, ...rest) => hooks.push({ name, hook: rest.pop(), filter: rest[0] ?? {} });
  (await import(join(folder, "register.js"))).register(on, { ...DEFAULTS, ...options });
  return hooks;
}

/** With tsc, since Node 20 cannot strip types. */
function compile(folder) {
  const flags = ["--noCheck", "--ignoreConfig", "--rewriteRelativeImportExtensions", "--module", "es2022"];
  flags.push("--jsx", "react", "--jsxFactory", "h");
  const source = join(PLUGIN, "hooks/register.ts");
  execFileSync(join(REPOSITORY, "node_modules/.bin/tsc"), [...flags, "--outDir", folder, source]);
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".js"));
  return names.map((name) => [name, readFileSync(join(folder, name))]);
}
