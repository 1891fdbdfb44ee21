// A program in a real terminal: a private tmux server inside the sandbox.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { commandLine, NEWEST } from "./claude.mjs";
import { until } from "./wait.mjs";

export class Terminal {
  #server;

  /** Runs `command`, an array, with the sandbox's environment alone. Its screen stays after it exits. */
  constructor(box, command, { columns = 200, rows = 60, env } = {}) {
    this.#server = ["-u", "-f", "/dev/null", "-S", join(box.root, `tmux-${process.hrtime.bigint()}`)];
    const variables = Object.entries({ TERM: "xterm-256color", ...box.env, ...env })
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => `${name}=${value}`);
    const session = ["new", "-d", "-x", `${columns}`, "-y", `${rows}`, "-c", box.project];
    this.tmux(
      "start",
      ";",
      "set",
      "-g",
      "remain-on-exit",
      "on",
      ";",
      ...session,
      "env",
      "-i",
      ...variables,
      ...command,
    );
    box.defer(async () => {
      if (!this.hasExited()) process.kill(Number(this.tmux("display", "-p", "#{pane_pid}")), "SIGKILL");
      await until("the program to exit", () => this.hasExited());
      this.tmux("kill-server");
    });
  }

  /** Interactive Claude Code in a prepared sandbox, at its prompt. It takes what `Headless` does. */
  static async claude(box, { host = NEWEST, env, size, ...launch } = {}) {
    const terminal = new Terminal(box, [host.binary, ...commandLine(box, launch)], { env, ...size });
    await terminal.shows("accept edits");
    return terminal;
  }

  tmux(...args) {
    return execFileSync("tmux", [...this.#server, ...args], { encoding: "utf8", env: { PATH: process.env.PATH } });
  }

  screen() {
    return this.tmux("capture-pane", "-p").trimEnd();
  }

  hasExited() {
    return this.tmux("display", "-p", "#{pane_dead}").trim() === "1";
  }

  /** Waits for a string or pattern, and returns the screen that has it. */
  shows(wanted) {
    const has = (screen) => (typeof wanted === "string" ? screen.includes(wanted) : wanted.test(screen));
    return until(
      () => `${wanted} on this screen:\n${this.screen()}`,
      () => [this.screen()].find(has),
    );
  }

  /** Types a line. Enter waits for the echo, or Claude Code would take it for part of a paste. */
  async say(line) {
    const echoes = () => this.screen().split(line).length;
    const before = echoes();
    this.tmux("send-keys", "-l", line);
    await until(`the echo of ${line}`, () => echoes() > before);
    this.tmux("send-keys", "Enter");
  }
}
