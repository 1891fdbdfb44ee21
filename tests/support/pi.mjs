// The real pi, driven over its RPC mode against the scripted model.

import assert from "node:assert/strict";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { REPOSITORY } from "./sandbox.mjs";
import { until } from "./wait.mjs";

export const PI = join(REPOSITORY, "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js");
export const EXTENSION = join(REPOSITORY, "pi/index.ts");
export const WINDOW = 100_000;

const [major, minor] = process.versions.node.split(".").map(Number);
/** The options of a test that runs pi. */
export const needsPi = {
  skip: (major < 22 || (major === 22 && minor < 19)) && `pi needs Node 22.19, and this is ${process.versions.node}`,
};

export const agentFolder = (box) => box.env.PI_CODING_AGENT_DIR ?? join(box.home, ".pi/agent");

/** Makes the scripted model pi's only one, under several names. `settings` go into its settings.json. */
export function preparePi(box, model, settings = {}) {
  box.env.PI_OFFLINE = "1";
  const abilities = { reasoning: true, input: ["text", "image"], contextWindow: WINDOW, maxTokens: 8_000 };
  const models = ["scripted", "other", "deepseek"].map((id) => ({ id, ...abilities }));
  models.push({ ...abilities, id: "claude-opus-4-6", contextWindow: 1_000_000 });
  const providers = { scripted: { baseUrl: model.url, api: "anthropic-messages", apiKey: "none", models } };
  box.write(join(agentFolder(box), "models.json"), JSON.stringify({ providers }));
  const defaults = { defaultProvider: "scripted", defaultModel: "scripted", retry: { enabled: false } };
  box.write(join(agentFolder(box), "settings.json"), JSON.stringify({ ...defaults, ...settings }));
}

export class Pi {
  events = [];
  #child;
  #serial = 0;

  /** With `extension: null`, pi loads only what is installed. */
  constructor(box, { args = [], extension = EXTENSION, env } = {}) {
    const own = extension ? ["--extension", extension] : [];
    this.#child = box.spawn(process.execPath, [PI, "--mode", "rpc", ...own, ...args], { env });
    createInterface({ input: this.#child.stdout }).on("line", (line) => this.events.push(JSON.parse(line)));
  }

  get toasts() {
    return this.events.filter(({ method }) => method === "notify").map(({ message }) => message);
  }

  /** Sends a command, and returns the data of its response. */
  async send(type, fields) {
    const id = `command-${++this.#serial}`;
    this.#child.stdin.write(`${JSON.stringify({ id, type, ...fields })}\n`);
    const response = await this.#event(
      `the response to ${type}`,
      (event) => event.type === "response" && event.id === id,
    );
    assert.ok(response.success, response.error);
    return response.data;
  }

  /** Sends a prompt or an extension's command, and waits until pi has nothing more to do. */
  async say(message, fields) {
    const from = this.events.length;
    const { disposition } = await this.send("prompt", { message, ...fields });
    if (disposition !== "handled")
      await this.#event("the run's end", ({ type }, at) => at >= from && type === "agent_settled");
    assert.deepEqual(
      this.events.filter(({ type }) => type === "extension_error"),
      [],
    );
  }

  async close() {
    this.#child.stdin.end();
    await this.#child.done;
  }

  #event(what, matches) {
    return until(what, async () => {
      if (this.#child.exitCode !== null) throw new Error(`pi exited: ${(await this.#child.done).stderr}`);
      return this.events.find(matches);
    });
  }
}
