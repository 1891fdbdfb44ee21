// A throwaway repository with the working tree's files.
//
// Cargo knows a build by its path, its commit and the times of its files. So these are the same in every run, and only
// what has changed is compiled again.

import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { REPOSITORY } from "../support/sandbox.mjs";

/** Apart from the usual one, whose programs the other tests are running. */
export const TARGET = join(REPOSITORY, "target/packaging");
const CARGO_HOME = join(TARGET, "cargo");
/** Cargo looks for no workspace beyond its home, so it does not take a crate in here for a part of this one. */
const SCRATCH = join(CARGO_HOME, "scratch");
const COMMIT_DATE = "2000-01-01T00:00:00Z";

/** The repository, a function that runs a program there, a place to install to, and cargo's clones. */
export function checkout(t) {
  const [source, installed, clones] = [join(SCRATCH, "source"), join(SCRATCH, "installed"), join(CARGO_HOME, "git")];
  const clear = () => {
    for (const folder of [SCRATCH, clones]) rmSync(folder, { recursive: true, force: true });
  };
  // A run that was interrupted has left its own.
  clear();
  t.after(clear);
  copyWorkingTree(source);
  shareRegistry();

  const env = {
    ...process.env,
    PATH: `${fixedMktemp()}:${process.env.PATH}`,
    CARGO_HOME,
    CARGO_TARGET_DIR: TARGET,
    CARGO_PROFILE_DEV_OPT_LEVEL: "0",
    CARGO_PROFILE_DEV_DEBUG: "false",
    GIT_AUTHOR_DATE: COMMIT_DATE,
    GIT_COMMITTER_DATE: COMMIT_DATE,
  };
  const run = (program, ...args) => execFileSync(program, args, { cwd: source, env, stdio: "pipe", encoding: "utf8" });
  run("git", "init");
  run("git", "add", ".");
  run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--no-gpg-sign", "-m", "All");
  return { source, run, installed, clones };
}

function copyWorkingTree(folder) {
  const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  const listed = execFileSync("git", listing, { cwd: REPOSITORY, encoding: "utf8" }).split("\0");
  const names = listed.filter((name) => name && existsSync(join(REPOSITORY, name)));
  for (const name of names) {
    cpSync(join(REPOSITORY, name), join(folder, name), { verbatimSymlinks: true, preserveTimestamps: true });
  }
  // The build script watches whole folders.
  for (const name of new Set(names.map(dirname))) {
    const { atime, mtime } = statSync(join(REPOSITORY, name));
    utimesSync(join(folder, name), atime, mtime);
  }
}

/** Clones go to a cargo home of their own. It gets the registry's cache and settings, so that nothing is fetched. */
function shareRegistry() {
  const usual = process.env.CARGO_HOME ?? join(homedir(), ".cargo");
  for (const name of ["registry", "config.toml"].filter((name) => existsSync(join(usual, name)))) {
    execFileSync("ln", ["-sfn", join(usual, name), join(CARGO_HOME, name)]);
  }
}

/** A folder with a `mktemp -d` that gives one path, since `scripts/install-crates` builds in what it gives. */
function fixedMktemp() {
  const tools = join(SCRATCH, "tools");
  mkdirSync(tools);
  const script = '#!/bin/sh\nfolder=$(dirname "$(dirname "$0")")/temporary\nmkdir "$folder" && echo "$folder"\n';
  writeFileSync(join(tools, "mktemp"), script, { mode: 0o755 });
  return tools;
}
