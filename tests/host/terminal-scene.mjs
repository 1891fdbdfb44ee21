// A scene's conversation, opened again in a terminal.

import { reply } from "../support/model.mjs";
import { Terminal } from "../support/terminal.mjs";
import { until } from "../support/wait.mjs";

/** The scene's headless run has to be closed first. */
export async function inTerminal(scene, ...args) {
  const launch = { ...scene.launch, args: [...(scene.launch.args ?? []), "--resume", scene.claude.sessionId, ...args] };
  const terminal = await Terminal.claude(scene.box, launch);
  const run = async (line, wanted) => {
    await terminal.say(line);
    await terminal.shows(wanted);
  };
  return {
    terminal,
    /** Types a line, and waits for the screen to show `wanted`. */
    run,
    /** One turn that ends at this size. It returns the last request. */
    async turn(name, { replies = [], tokens } = {}) {
      scene.model.script.push(...replies, { ...reply(`REPLY-${name}`), tokens });
      await terminal.say(`PROMPT-${name}`);
      await terminal.shows(`REPLY-${name}`);
      return scene.model.last();
    },
    async close() {
      await terminal.say("/exit");
      await until("Claude Code to exit", () => terminal.hasExited());
    },
  };
}
