// Has Claude Code write its mod API's types into plugin/.claude-plugin/types, which only an interactive session does.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { PLUGIN, prepare } from "../tests/support/claude.mjs";
import { Sandbox } from "../tests/support/sandbox.mjs";
import { Terminal } from "../tests/support/terminal.mjs";
import { until } from "../tests/support/wait.mjs";

const box = new Sandbox();
try {
  prepare(box);
  await Terminal.claude(box);
  await until("the types", () => existsSync(join(PLUGIN, ".claude-plugin/types/tsconfig.json")));
} finally {
  await box.close();
}
