// Answers `/fjcd`.

import type { CommandRunInput, PluginOptions } from "claude-code";
import { ask, reasonOf } from "./daemon.ts";
import { sessionOf } from "./gather.ts";
import type { Host } from "./host.ts";
import { reportTurn } from "./turn.ts";

export const COMMAND = { name: "fjcd", description: "Show the context's fill and the last compaction" };

/** The text to show for the command. */
export async function runCommand(host: Host, _event: CommandRunInput, options: PluginOptions): Promise<string> {
  await reportTurn(host, true, options).catch(() => false);
  return ask(host, "brief", await sessionOf(host)).then(({ text }) => text, reasonOf);
}
