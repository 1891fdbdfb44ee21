// Records what a release offers into tests/released/VERSION. Run it once, on a checkout of that release:
//
//   cargo build && node scripts/record-release.mjs CHECKOUT CHECKOUT/target/debug
//
// Then move config.toml there from the release before, add the new keys to it, and name the release in
// tests/released/main.rs. Of the release before, only pruned.json stays.

import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { conversation, filler, pair } from "../tests/support/rows.mjs";
import { REPOSITORY } from "../tests/support/sandbox.mjs";

/** What no help text shows. */
const HIDDEN_LINES = ["serve --detached"];

const [checkout, binaries] = process.argv.slice(2).map((path) => resolve(path));
if (!binaries) throw new Error("name the release's checkout and its binaries' folder");

const fjcd = (args, input) => execFileSync(join(binaries, "fjcd"), args, { env: {}, input, encoding: "utf8" });

/** A command line for each flag and argument of a command, and for each value that its help lists. */
function commandLines(command) {
  const help = fjcd([command, "-h"]).split("\nExamples:")[0];
  const lines = [command];
  for (const entry of help.split(/\n(?= {2}[-<[]| {6}--)/).slice(1)) {
    const text = entry.trim().split("\n\n")[0];
    const [syntax] = text.split(/\s{2,}/);
    const listed = /\[possible values: ([^\]]+)\]/.exec(text.replace(/\s+/g, " "))?.[1].split(", ");
    const values = /[<[]/.test(syntax) ? (listed ?? ["1"]) : [""];
    if (syntax.includes("[<")) values.push("");
    for (const flag of syntax.match(/--?[a-z][\w-]*/g) ?? [""]) {
      lines.push(...values.map((value) => [command, flag, value].filter(Boolean).join(" ")));
    }
  }
  return lines;
}

/** Two prunes, with and without the archive, that leave notes in results, in inputs and on outdated reads. */
function prunedConversations() {
  const messages = conversation({ calls: 3, lines: 40 });
  const changes = [
    ...pair("write", "Write", { file_path: "/src/new.txt", content: filler("new", 80) }, "Written."),
    ...pair("edit", "Edit", { file_path: "/src/f0.txt", old_string: "line 1 of", new_string: "line one of" }, "Done."),
    ...pair("test", "Bash", { command: "npm test" }, `${filler("log", 80)}\nError: 1 test failed`, true),
  ];
  messages.splice(7, 0, ...changes);
  const prune = (archive) => fjcd(["compact", "-", "--json", "--archive", archive], JSON.stringify(messages));
  return ["true", "false"].map((archive) => JSON.parse(prune(archive)).messages);
}

const version = fjcd(["--version"]).trim().split(" ")[1];
const folder = join(REPOSITORY, "tests/released", version);
mkdirSync(folder, { recursive: true });

writeFileSync(join(folder, "openapi.json"), fjcd(["schema"]));

const listing = /Commands:\n(.*?)\n\n/s.exec(fjcd(["--help"]))[1];
const commands = listing.match(/(?<=^ {2})\w+/gm).filter((command) => command !== "help");
const lines = [...commands.flatMap(commandLines), ...HIDDEN_LINES];
writeFileSync(join(folder, "commands.txt"), `${lines.join("\n")}\n`);

writeFileSync(join(folder, "pruned.json"), `${JSON.stringify(prunedConversations())}\n`);

for (const part of ["hooks", ".claude-plugin/plugin.json"]) {
  cpSync(join(checkout, "plugin", part), join(folder, "plugin", part), { recursive: true });
}
