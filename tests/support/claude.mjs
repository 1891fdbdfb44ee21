// The real Claude Code, as installed from npm, run in a sandbox against a scripted model.

import { mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { REPOSITORY } from "./sandbox.mjs";
import { until } from "./wait.mjs";

export const PLUGIN = join(REPOSITORY, "plugin");
const TOOLS = "Bash,Read,Edit,Write,Grep,Glob,Agent,ToolSearch,Skill";

function installed(name) {
  const manifest = createRequire(import.meta.url).resolve(`${name}/package.json`);
  const binary = createRequire(manifest).resolve(
    `@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`,
  );
  return { version: JSON.parse(readFileSync(manifest)).version, binary };
}

/** `{version, binary}` of the newest and the oldest supported release. */
export const NEWEST = installed("@anthropic-ai/claude-code");
export const OLDEST = installed("claude-code-old");
export const HOSTS = [NEWEST, OLDEST];

/**
 * Prepares a sandbox for Claude Code, which `box.run(host.binary, …)` can then run too. Without a `model` its API is a
 * closed port. It returns the config folder.
 */
export function prepare(box, model) {
  const config = box.env.CLAUDE_CONFIG_DIR ?? join(box.home, ".claude");
  const key = "dummy-key";
  mkdirSync(join(box.root, "tmp"), { recursive: true });
  Object.assign(box.env, {
    TERM: "xterm-256color",
    TMPDIR: join(box.root, "tmp"),
    CLAUDE_CONFIG_DIR: config,
    ANTHROPIC_API_KEY: key,
    ANTHROPIC_BASE_URL: model?.url ?? "http://127.0.0.1:1",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1",
    DISABLE_AUTOUPDATER: "1",
  });
  const firstRunAnswers = {
    hasCompletedOnboarding: true,
    theme: "dark",
    customApiKeyResponses: { approved: [key], rejected: [] },
    projects: { [box.project]: { hasTrustDialogAccepted: true } },
  };
  box.write(join(config, ".claude.json"), JSON.stringify(firstRunAnswers));
  return config;
}

/** What both drivers pass. `plugin: null` loads no folder, for a plugin that is installed. */
export function commandLine(box, { plugin = PLUGIN, options, settings, args = [] }) {
  const configured = { ...settings, ...(options && { pluginConfigs: { fjcd: { options } } }) };
  return [
    ...["--debug-file", join(box.root, "debug.log"), "--permission-mode", "acceptEdits", "--allowedTools", TOOLS],
    ...["--settings", JSON.stringify(configured), ...(plugin ? ["--plugin-dir", plugin] : []), ...args],
  ];
}

/** Claude Code's debug log, where the plugin's toasts also go. */
export const debugLog = (box) => readFileSync(join(box.root, "debug.log"), "utf8");

/** The path of the transcript that was written last. */
export function transcript(box) {
  const projects = join(box.env.CLAUDE_CONFIG_DIR, "projects");
  const files = readdirSync(projects).flatMap((project) =>
    readdirSync(join(projects, project)).map((name) => join(projects, project, name)),
  );
  const age = (file) => -statSync(file).mtimeMs;
  return files.filter((file) => file.endsWith(".jsonl")).sort((a, b) => age(a) - age(b))[0];
}

/** One `claude -p` process in a prepared sandbox. It takes `{host, plugin, options, settings, args, env, onEvent}`. */
export class Headless {
  events = [];
  #child;
  #read = 0;

  constructor(box, { host = NEWEST, env, onEvent, ...launch } = {}) {
    const streaming = ["-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"];
    this.#child = box.spawn(host.binary, [...streaming, ...commandLine(box, launch)], { env, detached: true });
    createInterface({ input: this.#child.stdout }).on("line", (line) => {
      this.events.push(JSON.parse(line));
      onEvent?.(this.events.at(-1));
    });
    box.defer(() => {
      // The whole group, or a hook client in flight starts a daemon in a sandbox that is being removed.
      if (this.#child.kill(0)) process.kill(-this.#child.pid, "SIGKILL");
      return this.#child.done;
    });
  }

  get sessionId() {
    return this.events.findLast((event) => event.session_id)?.session_id;
  }

  /** Sends a prompt without waiting, as a person who types mid-turn does. */
  type(content) {
    this.#child.stdin.write(`${JSON.stringify({ type: "user", message: { role: "user", content } })}\n`);
  }

  /** Sends a prompt or slash command, and returns the `result` event that ends its turn. */
  say(content) {
    this.type(content);
    return this.result();
  }

  result() {
    return until("the end of a turn", async () => {
      const at = this.events.findIndex((event, index) => index >= this.#read && event.type === "result");
      if (at < 0 && this.#child.stdout.closed) throw new Error(`claude exited: ${(await this.#child.done).stderr}`);
      this.#read = at < 0 ? this.events.length : at + 1;
      return this.events[at];
    });
  }

  /** Ends the session cleanly, so that it can be resumed. */
  close() {
    this.#child.stdin.end();
    return this.#child.done;
  }
}
