// A stand-in for Claude Code, for tests of the plugin's logic. The plugin, fjc-hook and the daemon are the real ones.
//
// It copies what the tests in tests/host show of the real host. A method that the plugin starts to use goes in `#api`.

import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { NEWEST } from "./claude.mjs";
import { FakeClock } from "./fake-clock.mjs";
import { FakeConversation } from "./fake-conversation.mjs";
import { FakeTransport } from "./fake-transport.mjs";
import { loadPlugin } from "./load-plugin.mjs";
import { SUMMARY } from "./model.mjs";
import { user } from "./rows.mjs";

export const CACHE_MS = 300_000;
/** The system prompt and the tools. */
const OVERHEAD_TOKENS = 15_000;

export class FakeHost {
  clock = new FakeClock();
  conversation = new FakeConversation();
  sessionId = randomUUID();

  // What the host tells the plugin. A test can change these, or replace a method of `$`.
  window = 200_000;
  threshold = 167_000;
  model = "claude-opus-4-6";
  /** Unknown before the first reply, and after a compaction. */
  tokens;
  cacheExpiresAt;
  status = "idle";
  draft = "";
  dataRules;
  agents = [];
  /** The fewest rows that the built-in compaction takes, by when it checks. */
  leastRows = { beforeHooks: 0, afterHooks: 2 };
  /** Answers a question to the model with the pieces of its text, which may be promises. It may throw a status. */
  answerQuestion = () => ["ok"];

  // What the plugin has brought about.
  toasts = [];
  logs = [];
  statuses = [];
  /** Each question to the model, as `{prompt, agentId, signal}`. */
  questions = [];
  /** The commands that it ran. */
  commands = [];
  /** Why each compaction that changed nothing did not. */
  skips = [];
  /** The event of each built-in summary. */
  summaries = [];
  /** How often the user's PreCompact hooks had their turn. */
  hookRuns = 0;
  /** How often the screen would have said that a compaction was blocked. */
  blocks = 0;

  #hooks;
  #isInteractive;

  /** A session that has started. `release` is one of `HOSTS`, and `prepare` gets the host before any event. */
  static async start(box, { release = NEWEST, options, env, settings = {}, isInteractive = true, prepare } = {}) {
    const host = new FakeHost();
    host.transport = new FakeTransport(box, env);
    host.$ = host.#api(box, release, { ...box.env, ...env }, settings);
    host.#hooks = await loadPlugin(box, options);
    host.#isInteractive = isInteractive;
    box.defer(() => host.settle());
    prepare?.(host);
    await host.raise("session.start", { cwd: box.project, isInteractive });
    await host.settle();
    return host;
  }

  /** Passes an event through the plugin's hooks. `builtIn` is what the host itself does with it. */
  raise(name, event, builtIn = () => ({}), { signal } = new AbortController()) {
    const matches = ({ filter }) => Object.entries(filter).every(([key, value]) => event[key] === value);
    const hooks = this.#hooks.filter((hook) => hook.name === name && matches(hook));
    const from = (at) => {
      const next = async (passed) => (hooks[at] ? hooks[at].hook(this.$, passed, from(at + 1)) : builtIn(passed));
      return Object.assign(next, { signal });
    };
    return from(0)(event);
  }

  /** Waits for what the plugin does unawaited, without moving the clock. */
  settle() {
    return this.transport.settle();
  }

  advance(ms) {
    return this.clock.advance(ms, () => this.settle());
  }

  /** Starts a turn. */
  async submit(text) {
    this.status = "running";
    await this.raise("turn.start", { text });
    await this.raise("prompt.submit", { text, origin: this.#origin }, (event) => {
      this.conversation.addPrompt(event.text, event.context);
      return {};
    });
  }

  /** One `reply` of the model. If it has no call, the turn ends. */
  async answer({ blocks, tokens = OVERHEAD_TOKENS + Math.ceil(this.conversation.sent.size / 4), cached }) {
    this.tokens = tokens;
    if (cached) this.cacheExpiresAt = this.clock.now + CACHE_MS;
    this.conversation.addReply(blocks);
    if (blocks.some(({ type }) => type === "tool_use")) {
      await this.raise("classic.PostToolBatch", { session_id: this.sessionId });
    } else {
      this.status = "idle";
      await this.raise("turn.complete", { reason: "answer" });
    }
    await this.settle();
  }

  /** Gives `{result}`, which is "ran" if the host ran the tool, or `{deny}`. */
  callTool(tool, input) {
    return this.raise("tool.call", { tool, ...input }, () => ({ result: "ran" }));
  }

  /** Types `/fjcd` with these words, and returns its text once what it started has ended too. */
  async fjcd(args = "") {
    const { text } = await this.raise("command.run", { command: "fjcd", args, origin: this.#origin });
    await this.advance(0);
    return text;
  }

  async compact({ trigger = "manual", instructions, interrupt } = {}) {
    const event = { trigger, instructions, messages: [...this.conversation.rows] };
    const result = await this.raise("session.compact", event, (passed) => this.#summarise(passed), interrupt);
    if (result.messages) {
      this.conversation.replace(result.messages);
      this.tokens = undefined;
    } else {
      this.skips.push(result.skip);
    }
    return result;
  }

  get #origin() {
    return { kind: this.#isInteractive ? "composer" : "sdk" };
  }

  async #summarise(event) {
    if (event.messages.length < this.leastRows.beforeHooks) throw new Error("Not enough messages to compact.");
    const asked = { session_id: this.sessionId, trigger: event.trigger === "auto" ? "auto" : "manual" };
    const { block } = await this.raise("classic.PreCompact", asked, ({ trigger }) => {
      this.hookRuns += 1;
      this.hookTrigger = trigger;
      return {};
    });
    if (block !== undefined) {
      this.blocks += 1;
      return { skip: block };
    }
    if (event.messages.length < this.leastRows.afterHooks) throw new Error("Not enough messages to compact.");
    this.summaries.push(event);
    return { messages: [user(`This session is being continued from a previous conversation. ${SUMMARY}`)] };
  }

  #stream({ prompt, from }, { signal }) {
    const question = { prompt, agentId: from?.agentId, signal };
    this.questions.push(question);
    const usage = {
      input_tokens: 300,
      output_tokens: 40,
      cache_read_input_tokens: 9_000,
      cache_creation_input_tokens: 0,
    };
    const answer = () => this.answerQuestion(question);
    const stream = (async function* () {
      stream.result = { isAnswered: true, text: "", usage };
      try {
        for await (const text of answer()) {
          stream.result.text += text;
          yield { text };
        }
      } catch (status) {
        stream.result = { isAnswered: false, reason: "api-error", status, error: "server_error", usage };
      }
    })();
    return stream;
  }

  async #fork(request, how) {
    if (this.tokens === undefined) return { isAnswered: false, reason: "nothing-to-fork" };
    const stream = this.#stream(request, how);
    for await (const _ of stream);
    return stream.result;
  }

  #usage(request, tellsOfCache) {
    const { tokens, window, threshold, model, cacheExpiresAt: expiresAt } = this;
    const categories = [{ id: "system", kind: "used", name: "System prompt", tokens: OVERHEAD_TOKENS }];
    const breakdown = request?.breakdown && {
      autoCompactThreshold: threshold,
      isAutoCompactEnabled: true,
      categories,
      model,
    };
    const promptCache = { isWarm: this.clock.now < expiresAt, expiresAt, ttl: "5m" };
    return { context: { tokens, window, breakdown }, ...(tellsOfCache && expiresAt && { promptCache }) };
  }

  /** The `$` of the hooks. The oldest release has no `session.info`, no `promptCache`, no `model.stream`, and may have no `http`. */
  #api(box, release, env, settings) {
    const { clock, conversation, transport } = this;
    const isNewest = release === NEWEST;
    const info = async () => ({ dataRules: this.dataRules, state: { status: this.status } });
    const stream = (request, how) => {
      if (this.tokens === undefined) throw new Error("there is no request to read");
      return this.#stream(request, how);
    };
    return {
      agent: { list: async () => this.agents },
      model: { fork: (request, how) => this.#fork(request, how), ...(isNewest && { stream }) },
      clock: {
        now: async () => clock.now,
        sleep: (ms) => new Promise((wake) => clock.after(ms, wake)),
        after: (ms, run) => clock.after(ms, run),
      },
      command: {
        register: async () => {},
        run: async ({ command, args }) => {
          this.commands.push(command);
          if (command === "compact") await this.compact({ instructions: args || undefined });
        },
      },
      env: { get: async (name) => env[name] },
      fs: {
        exists: async (path) => existsSync(resolve(box.project, path)),
        read: async (path) => readFileSync(resolve(box.project, path), "utf8"),
        stat: async (path) => statSync(resolve(box.project, path)),
      },
      http: { fetch: (url, init) => (isNewest ? transport.fetch(url, init) : Promise.reject(new Error("no network"))) },
      process: { spawn: (request) => transport.spawn(request) },
      prompt: { read: async () => ({ text: this.draft }) },
      session: {
        ...(isNewest && { info }),
        id: async () => this.sessionId,
        root: async () => box.project,
        version: async () => ({ version: release.version }),
        usage: async (request) => this.#usage(request, isNewest),
        messages: async (how) => (how?.as ? conversation.messages : [...conversation.replaced, ...conversation.rows]),
        compact: () => this.compact({ trigger: "plugin" }),
      },
      settings: { read: async () => settings },
      tool: { register: async () => {} },
      ui: {
        status: (text) => void this.statuses.push(text),
        toast: (text) => void this.toasts.push(text),
        log: (text, how) => void (how?.to === "debug" || this.logs.push(text)),
      },
    };
  }
}
