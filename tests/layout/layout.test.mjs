// The two rules of docs/architecture.md that the compiler does not hold.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { test } from "node:test";
import { REPOSITORY } from "../support/sandbox.mjs";

const CRATES = ["engine/src", "client/src", "daemon/src", "cli"];

/** Each source file of a folder, without its comments and unit tests. */
function sources(folder, ending) {
  const names = readdirSync(join(REPOSITORY, folder), { recursive: true });
  const own = names.filter((name) => name.endsWith(ending) && !/(^|[/_])tests(\/|\.rs$)/.test(name));
  return own.map((name) => {
    const code = readFileSync(join(REPOSITORY, folder, name), "utf8").split("#[cfg(test)]\nmod tests {")[0];
    return { name, code: code.replace(/^\s*\/\/.*$/gm, "") };
  });
}

/** The module path of a file: `a/b.rs` and `a/b/mod.rs` are both `a::b`. */
const moduleOf = (name) =>
  name
    .replace(/(^|\/)(mod|lib|main)\.rs$|\.rs$/, "")
    .split("/")
    .filter(Boolean);

/** Every path that a Rust file names from `crate`, `super` or a module that it declares. */
function pathsIn({ name, code }) {
  const own = moduleOf(name);
  const paths = [...code.matchAll(/^(?:pub(?:\(\w+\))? )?mod (\w+);/gm)].map(([, child]) => [...own, child]);
  for (const [, start, middle, list] of code.matchAll(/\b(crate::|(?:super::)+)((?:\w+::)*)(\{[^;]*\}|\w*)/g)) {
    const base = start === "crate::" ? [] : own.slice(0, -start.match(/super/g).length);
    for (const item of list.replace(/::\{[^{}]*\}/g, "").match(/[\w:]+/g) ?? [""]) {
      paths.push([...base, ...`${middle}${item}`.split("::").filter(Boolean)]);
    }
  }
  return paths;
}

/** The files that each file uses. A name that a parent module only re-exports leads on to the file that defines it. */
function rustImports(folder) {
  const files = sources(folder, ".rs");
  const byModule = new Map(files.map((file) => [moduleOf(file.name).join("::"), file]));
  const fileOf = (path) => {
    const depth = path.findLastIndex((_, at) => byModule.has(path.slice(0, at + 1).join("::"))) + 1;
    const file = byModule.get(path.slice(0, depth).join("::"));
    const reExport = new RegExp(`^pub(?:\\(\\w+\\))? use ((?:\\w+::)+)[^;]*\\b${path[depth]}\\b`, "m").exec(file.code);
    if (reExport) return fileOf([...path.slice(0, depth), ...reExport[1].split("::").slice(0, -1)]);
    const defines = new RegExp(`\\b(fn|struct|enum|const|static|type|trait) ${path[depth]}\\b`).test(file.code);
    return defines || depth === path.length ? file.name : undefined;
  };
  return new Map(files.map((file) => [file.name, pathsIn(file).map(fileOf)]));
}

function pluginImports() {
  const importsOf = ({ name, code }) =>
    [...code.matchAll(/from "(\.[^"]+)"/g)].map(([, path]) => relative(".", join(dirname(name), path)));
  return new Map(sources("plugin/hooks", ".ts").map((file) => [file.name, importsOf(file)]));
}

function cycleIn(imports) {
  const cleared = new Set();
  const visit = (file, trail) => {
    if (trail.includes(file)) return [...trail.slice(trail.indexOf(file)), file];
    if (cleared.has(file)) return undefined;
    for (const next of imports.get(file) ?? []) {
      const cycle = next && next !== file && visit(next, [...trail, file]);
      if (cycle) return cycle;
    }
    cleared.add(file);
  };
  return [...imports.keys()].map((file) => visit(file, [])).find(Boolean);
}

for (const folder of CRATES) {
  test(`no files of ${folder} import each other`, () => {
    assert.equal(cycleIn(rustImports(folder))?.join(" → "), undefined);
  });
}

test("no files of the plugin import each other", () => {
  assert.equal(cycleIn(pluginImports())?.join(" → "), undefined);
});

test("each module of the engine uses only those that lib.rs lists above it", () => {
  const files = sources("engine/src", ".rs");
  const order = pathsIn(files.find(({ name }) => name === "lib.rs")).flat();
  for (const file of files.filter(({ name }) => name !== "lib.rs")) {
    const allowed = order.slice(0, order.indexOf(moduleOf(file.name)[0]) + 1);
    for (const [module] of pathsIn(file)) assert.ok(allowed.includes(module), `${file.name} uses ${module}`);
  }
});

test("only hosts/ names an agent's tools, keys, tags and versions", () => {
  const tools = /"(Read|Write|(Multi|Notebook)?Edit|Bash\w*|Grep|Glob|LS|Agent|Task\w*|Skill|ToolSearch|TodoWrite)"/;
  const others = /"(AskUserQuestion|ExitPlanMode|(old|new)_string|file_path)"|system-reminder|\b2\.1\.\d+/;
  const kin = /"((read|write|edit)_file|todowrite|filePath|(old|new)(String|Text|_str|_text))"/;
  const words = new RegExp(`${tools.source}|${others.source}|${kin.source}`);
  const files = [...CRATES.flatMap((folder) => sources(folder, ".rs")), ...sources("plugin/hooks", ".ts")];
  const isGenerated = ({ name }) => name === "wire.ts";
  const naming = files.filter((file) => words.test(file.code) && !isGenerated(file));
  assert.deepEqual([...new Set(naming.map(({ name }) => name.split("/")[0]))], ["hosts"]);
});
