// A scratch HOME, state folder and project, and the real binaries run inside them.

import { spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { request } from "node:http";
import { dirname, join, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { until } from "./wait.mjs";

export const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));
export const BIN_DIR = resolve(REPOSITORY, process.env.FJCD_BIN_DIR ?? "target/debug");
export const SYSTEM_PATH = "/usr/bin:/bin";

/** A sandbox that is removed, and its daemon stopped, when the test `t` ends. `env` adds or unsets variables. */
export function sandbox(t, { env } = {}) {
  const box = new Sandbox(env);
  t.after(() => box.close());
  return box;
}

export class Sandbox {
  #cleanups = [];

  constructor(env) {
    // Not the system's temporary folder: on macOS that leaves no room for a socket's path.
    this.root = realpathSync(mkdtempSync("/tmp/fjcd-"));
    this.home = join(this.root, "home");
    this.project = join(this.root, "project");
    for (const folder of [this.home, this.project]) mkdirSync(folder);
    const path = `${BIN_DIR}:${SYSTEM_PATH}`;
    this.env = { PATH: path, LANG: "C.UTF-8", HOME: this.home, FJCD_HOME: join(this.root, "state"), ...env };
  }

  get state() {
    return this.env.FJCD_HOME ?? join(this.home, ".local/state/fjcd");
  }

  get socket() {
    return join(this.state, "fjcd.sock");
  }

  /** Writes a file, by default in the project, and returns its path. */
  write(name, data, options) {
    const path = resolve(this.project, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, data, options);
    return path;
  }

  /** Writes the daemon's config file. */
  config(toml) {
    return this.write(join(this.home, ".config/fjcd/config.toml"), toml);
  }

  /** Starts a program. The child's `done` gives `{code, signal, stdout, stderr, bytes, json}`. */
  spawn(program, args = [], { env, cwd = this.project, detached } = {}) {
    const child = spawn(program, args, { cwd, detached, env: { ...this.env, ...env } });
    // A program that refuses its input early closes the pipe.
    child.stdin.on("error", () => {});
    const [out, errors] = [[], []];
    child.stdout.on("data", (chunk) => out.push(chunk));
    child.stderr.on("data", (chunk) => errors.push(chunk));
    child.done = new Promise((resolve, reject) => {
      child.on("error", reject);
      child.on("close", (code, signal) => {
        const bytes = Buffer.concat(out);
        const stdout = bytes.toString();
        resolve({ code, signal, bytes, stdout, stderr: Buffer.concat(errors).toString(), json: parsed(stdout) });
      });
    });
    this.defer(() => child.kill("SIGKILL"));
    return child;
  }

  /** Runs a program to its end. An `input` that is no string or buffer is sent as JSON. */
  run(program, args, { input = "", ...options } = {}) {
    const child = this.spawn(program, args, options);
    child.stdin.end(encoded(input));
    return child.done;
  }

  /** `box.fjcd(["status", "--json"])` */
  fjcd(args, options) {
    return this.run(join(BIN_DIR, "fjcd"), args, options);
  }

  /** `box.hook("compact", {messages})` */
  hook(route, input, options) {
    return this.run(join(BIN_DIR, "fjc-hook"), [route], { input, ...options });
  }

  /** Starts `fjcd serve` and returns the child once it answers. */
  async serve(options) {
    const child = this.spawn(join(BIN_DIR, "fjcd"), ["serve"], options);
    await until("the daemon", async () => {
      if (child.exitCode !== null) throw new Error(`the daemon exited: ${(await child.done).stderr}`);
      return (await this.pid()) === child.pid;
    });
    return child;
  }

  /** The process id of the daemon that answers, if one does. */
  pid() {
    return this.get("/v1/health").then(
      (answer) => answer.json?.pid,
      () => undefined,
    );
  }

  /** One raw call on the socket. It gives `{status, headers, text, json}`. */
  call(method, path, body, { headers, signal } = {}) {
    return new Promise((resolve, reject) => {
      const options = { socketPath: this.socket, method, path, agent: false, signal };
      const data = encoded(body ?? "");
      const usual = { "content-type": "application/json", "content-length": Buffer.byteLength(data) };
      const sent = request({ ...options, headers: { ...usual, ...headers } }, (response) => {
        const answer = (text) => ({ status: response.statusCode, headers: response.headers, text, json: parsed(text) });
        buffer(response).then(String).then(answer).then(resolve, reject);
      });
      // Not `end`: it adds an empty write, which fails if the daemon has already answered and closed.
      sent.on("error", reject).write(data);
    });
  }

  get(path, options) {
    return this.call("GET", path, undefined, options);
  }

  post(path, body, options) {
    return this.call("POST", path, body, options);
  }

  /** Runs `cleanup` when the sandbox closes, the last one first. */
  defer(cleanup) {
    this.#cleanups.push(cleanup);
  }

  async close() {
    for (const cleanup of this.#cleanups.splice(0).reverse()) await cleanup();
    // `fjcd stop` finds the daemon by this sandbox's lock, so it cannot reach another.
    if (existsSync(join(this.state, "fjcd.lock"))) await this.fjcd(["stop"], { cwd: "/" });
    // A killed program's children may write for a moment longer.
    await rm(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

function encoded(value) {
  return typeof value === "string" || value instanceof Uint8Array ? value : JSON.stringify(value);
}

/** The JSON in a text, or undefined. */
export function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
