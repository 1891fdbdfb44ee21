// Has Claude Code write its mod API's types into plugin/.claude-plugin/types, which only an interactive session does.

import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { PLUGIN, prepare } from "../tests/support/claude.mjs";
import { Sandbox } from "../tests/support/sandbox.mjs";
import { Terminal } from "../tests/support/terminal.mjs";
import { until } from "../tests/support/wait.mjs";

const types = join(PLUGIN, ".claude-plugin/types");
// The tests also run an older release, which leaves its own types there.
rmSync(types, { recursive: true, force: true });

const box = new Sandbox();
try {
  prepare(box);
  await Terminal.claude(box);
  await until("the types", () => existsSync(join(types, "tsconfig.json")));
} finally {
  await box.close();
}
