// The two ways to get the programs, each used after its source is gone.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { machine } from "../install/machine.mjs";
import { REPOSITORY } from "../support/sandbox.mjs";

/** Apart from the usual one, whose programs the other tests are running. */
const TARGET = join(REPOSITORY, "target/packaging");

/** A repository with the working tree's files, a function that runs a program there, and a place to install to. */
function checkout(t) {
  const root = mkdtempSync(join(tmpdir(), "fjcd-package-"));
  t.after(() => rmSync(root, { recursive: true }));
  const source = join(root, "source");
  // A cargo home of its own for clones, with the registry's cache and settings, so that nothing is fetched.
  const [cargo, usual] = [join(TARGET, "cargo"), process.env.CARGO_HOME ?? join(homedir(), ".cargo")];
  mkdirSync(cargo, { recursive: true });
  for (const name of ["registry", "config.toml"].filter((name) => existsSync(join(usual, name)))) {
    execFileSync("ln", ["-sfn", join(usual, name), join(cargo, name)]);
  }
  const env = { ...process.env, CARGO_HOME: cargo, CARGO_TARGET_DIR: TARGET, CARGO_PROFILE_DEV_OPT_LEVEL: "0" };
  const run = (program, ...args) => execFileSync(program, args, { cwd: source, env, stdio: "pipe" });

  const listed = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: REPOSITORY,
  });
  for (const name of listed
    .toString()
    .split("\0")
    .filter((name) => name && existsSync(join(REPOSITORY, name)))) {
    cpSync(join(REPOSITORY, name), join(source, name), { verbatimSymlinks: true });
  }
  run("git", "init");
  run("git", "add", ".");
  run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--no-gpg-sign", "-m", "All");
  return { source, run, installed: join(root, "installed"), clones: join(cargo, "git") };
}

async function assertWorks(t, installed) {
  assert.deepEqual(readdirSync(join(installed, "bin")).sort(), ["fjc-hook", "fjcd"]);
  const box = await machine(t, { from: join(installed, "bin") });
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
