// The three ways to get the programs, each used after its source is gone.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { machine } from "../install/machine.mjs";
import { SYSTEM_PATH } from "../support/sandbox.mjs";
import { checkout, TARGET } from "./checkout.mjs";

/** A folder with the system's programs, less Rust's. */
function withoutRust(box) {
  const folder = join(box.root, "system");
  mkdirSync(folder);
  const programs = SYSTEM_PATH.split(":").flatMap((from) => readdirSync(from).map((name) => [name, join(from, name)]));
  for (const [name, path] of new Map(programs)) {
    if (!/^(cargo|rust)/.test(name)) symlinkSync(path, join(folder, name));
  }
  return folder;
}

async function assertWorks(t, installed) {
  assert.deepEqual(readdirSync(join(installed, "bin")).sort(), ["fjc-hook", "fjcd"]);
  const box = await machine(t, { from: join(installed, "bin") });
  box.env.PATH = box.env.PATH.replace(SYSTEM_PATH, withoutRust(box));
  assert.notEqual((await box.run("/bin/sh", ["-c", "command -v cargo"])).code, 0);
  assert.equal((await box.fjcd(["install"])).code, 0);
  assert.equal(await box.session(), "pruned");
}

test("cargo install --git", async (t) => {
  const { source, run, installed, clones } = checkout(t);
  run("cargo", "install", "--git", `file://${source}`, "--locked", "--debug", "--root", installed);
  for (const folder of [source, clones]) rmSync(folder, { recursive: true });
  await assertWorks(t, installed);
});

test("an install from the output of cargo package", async (t) => {
  const { source, run, installed } = checkout(t);
  rmSync(join(TARGET, "package"), { recursive: true, force: true });
  run("cargo", "package", "--no-verify", "--offline");
  run("scripts/install-crates", join(TARGET, "package"), "--offline", "--debug", "--root", installed);
  rmSync(source, { recursive: true });
  await assertWorks(t, installed);
});

test("the release archive", async (t) => {
  const { source, run, installed } = checkout(t);
  const archive = run("env", "PROFILE=dev", "scripts/release-archive", "archives").trim();
  const digest = createHash("sha256").update(readFileSync(archive)).digest("hex");
  assert.equal(readFileSync(`${archive}.sha256`, "utf8"), `${digest}  ${basename(archive)}\n`);
  const share = join(installed, "share");
  mkdirSync(share, { recursive: true, mode: 0o700 });
  run("tar", "-xzf", archive, "-C", installed, "--strip-components", "1");
  rmSync(source, { recursive: true });

  assert.equal(statSync(share).mode & 0o777, 0o700, "a folder that was there keeps its permissions");
  const completions = [
    "bash-completion/completions/fjcd",
    "zsh/site-functions/_fjcd",
    "fish/vendor_completions.d/fjcd.fish",
  ];
  for (const file of [...completions, "man/man1/fjcd.1", "man/man1/fjcd-compact.1"]) {
    assert.match(readFileSync(join(share, file), "utf8"), /compact/, file);
  }
  if (process.platform === "linux") {
    for (const program of ["fjcd", "fjc-hook"]) {
      const headers = execFileSync("readelf", ["--program-headers", join(installed, "bin", program)], {
        encoding: "utf8",
      });
      assert.doesNotMatch(headers, /INTERP/, `${program} is linked statically`);
    }
  }
  await assertWorks(t, installed);
});
