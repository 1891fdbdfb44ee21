// A new user's machine: a scratch HOME, the real Claude Code on PATH, and recording stand-ins for service managers.

import { copyFileSync, existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Headless, NEWEST, prepare } from "../support/claude.mjs";
import { reply, scriptedModel, use } from "../support/model.mjs";
import { filler } from "../support/rows.mjs";
import { BIN_DIR, SYSTEM_PATH, sandbox } from "../support/sandbox.mjs";

/**
 * `manager` is the stand-in that answers, and `refuses` a word for which it fails. Both stand-ins always exist, so that
 * no test reaches the machine's own. The programs are copied from `from` to `~/bin`, which is not on PATH.
 */
export async function machine(t, { manager, refuses = "-", home = "home", host = NEWEST, from = BIN_DIR } = {}) {
  const box = sandbox(t, { env: { FJCD_HOME: undefined } });
  const [tools, record] = [join(box.root, "tools"), join(box.root, "commands")];
  box.home = join(box.root, home);
  box.bin = join(box.home, "bin");
  Object.assign(box.env, { HOME: box.home, PATH: `${tools}:${SYSTEM_PATH}` });
  mkdirSync(box.bin, { recursive: true });
  for (const name of ["fjcd", "fjc-hook"]) copyFileSync(join(from, name), join(box.bin, name));
  for (const name of ["systemctl", "launchctl"]) {
    const answer = `echo "${name} $*" >> ${record}\ncase "$*" in *\\ ${refuses}\\ *) echo Refused >&2; exit 1;; esac`;
    box.write(join(tools, name), `#!/bin/sh\n${name === manager ? answer : "exit 1"}\n`, { mode: 0o755 });
  }
  if (host) symlinkSync(host.binary, join(tools, "claude"));
  const model = await scriptedModel(t);
  prepare(box, model);

  return Object.assign(box, {
    fjcd: (args, options) => box.run(join(box.bin, "fjcd"), args, options),
    claude: (...args) => box.run(host.binary, args),
    plugins: async () =>
      (await box.claude("plugin", "list", "--json")).json.filter(({ id }) => !id.endsWith("@builtin")),
    commands: () => (existsSync(record) ? readFileSync(record, "utf8").trim().split("\n") : []),
    /** Runs a session with whatever plugin is installed, and returns how its `/compact` went. */
    async session() {
      const claude = new Headless(box, { host, plugin: null });
      const read = (name) => reply(use("Read", { file_path: box.write(name, filler(name, 200)) }));
      model.script.push(...["a", "b", "c", "d"].map(read));
      for (const prompt of ["Read.", "One.", "Two.", "Three.", "/compact", "Go on."]) await claude.say(prompt);
      await claude.close();
      return model.last().text.includes("mcp__fjcd__recall") && model.all("summary").length === 0
        ? "pruned"
        : "summary";
    },
  });
}
