// Wires fjcd into Claude Code. Policy is the daemon's; the plugin holds only what needs `$`.

import type { EngineInterface, PluginOptions, Register, ToolSpec } from "claude-code";
import { COMMAND, runCommand, showPinsFirstCall } from "./commands.ts";
import { prune, rowsToSummarise } from "./compact.ts";
import { ask } from "./daemon.ts";
import { countRequest, optionsOf } from "./gather.ts";
import { refusalOf } from "./guard.ts";
import type { Host } from "./host.ts";
import { startIdleSpell } from "./idle.ts";
import { pruneAfterHooks, startCompaction } from "./precompact.ts";
import { answerTool, hintFor, RECALL, scopeOf } from "./recall.ts";
import { readAhead, reportTurn } from "./turn.ts";
import { RECALL_TOOL, VERSION } from "./wire.ts";

const TOOL: ToolSpec = {
  ...RECALL,
  // The host puts this prefix before the name of a plugin's tool.
  name: RECALL_TOOL.replace("mcp__fjcd__", ""),
  isDeferred: false,
  isReadOnly: true,
  isConcurrencySafe: true,
};

export const register: Register = (on, options) => {
  let isInteractive = false;
  let compacting = 0;

  on("session.start", async ($, event, next) => {
    isInteractive = event.isInteractive;
    await Promise.allSettled([$.tool.register(TOOL), $.command.register(COMMAND)]);
    // Not awaited: starting the daemon must not hold up the session.
    void Promise.allSettled([sayHello(hostOf($), options), scopeOf(hostOf($))]);
    return next(event);
  });

  on("session.compact", async ($, event, next) => {
    const isMain = !event.agentId && event.trigger !== "precompute";
    if (isMain) compacting += 1;
    try {
      return await startCompaction(
        event,
        (asked) => next(asked),
        () => rowsToSummarise(hostOf($), event, options),
        next.signal,
      );
    } finally {
      if (isMain) compacting -= 1;
    }
  });

  on("classic.PreCompact", ($, event, next) =>
    pruneAfterHooks(
      () => next(event),
      (compaction) => prune(hostOf($), compaction, options),
    ),
  );

  // Each request ends in a batch of tool calls or in the turn's answer. `turn.step` would put the plugin in every stream.
  on("classic.PostToolBatch", (_, event, next) => {
    if (!event.agent_id) countRequest(event.session_id);
    return next(event);
  });

  on("turn.complete", async ($, event, next) => {
    const result = await next(event);
    if (event.agentId) return result;
    await showPinsFirstCall(hostOf($));
    if (event.reason === "answer") countRequest(await $.session.id());
    // Anywhere else, `$.session.compact` throws or goes past this plugin's own hook.
    const passive = !isInteractive || event.reason !== "answer" || compacting > 0;
    const isDue = await reportTurn(hostOf($), passive, options).catch(() => false);
    if (isDue && compacting === 0) {
      compacting += 1;
      await $.session.compact().catch(() => undefined);
      compacting -= 1;
    }
    if (isInteractive && options.pruneWhenIdle !== false) startIdleSpell(hostOf($), options);
    return result;
  });

  on("prompt.submit", async ($, event, next) => {
    const isTyped = !event.command && !event.isMeta && !/^\s*<[\w-]+[ >]/.test(event.text);
    const hint = isTyped && options.autoRecall !== false ? await hintFor(hostOf($), event.text) : undefined;
    if (!event.command) readAhead(hostOf($));
    return next(hint ? { ...event, context: [...(event.context ?? []), hint] } : event);
  });

  on("tool.call", async ($, event, next) => {
    const deny = await refusalOf(event, async (path) => $.fs.read(path));
    return deny === undefined ? next(event) : { deny };
  });

  on("tool.call", { tool: RECALL_TOOL }, ($, event) => answerTool(hostOf($), event));

  on("command.run", { command: "fjcd" }, async ($, event) => ({
    text: await runCommand(hostOf($), event, options),
    isTextDisplayOnly: true,
  }));
};

function hostOf($: EngineInterface): Host {
  return {
    env: {
      fjcdHome: () => $.env.get("FJCD_HOME"),
      home: () => $.env.get("HOME"),
      apiKey: () => $.env.get("TYPESAFE_API_KEY"),
    },
    clock: { now: () => $.clock.now(), sleep: (ms) => $.clock.sleep(ms), after: (ms, run) => $.clock.after(ms, run) },
    command: { run: (command) => $.command.run(command) },
    fs: { exists: (path) => $.fs.exists(path), read: (path) => $.fs.read(path) },
    http: { fetch: (url, init) => $.http.fetch(url, init) },
    process: { spawn: (request) => $.process.spawn(request) },
    prompt: { read: () => $.prompt.read() },
    session: {
      id: () => $.session.id(),
      info: () => $.session.info(),
      root: () => $.session.root(),
      usage: (request) => $.session.usage(request),
      version: () => $.session.version(),
      rows: () => $.session.messages(),
      view: (agentId) => $.session.messages({ as: "api", agentId }),
    },
    settings: { read: () => $.settings.read() },
    ui: { log: (text, how) => $.ui.log(text, how), toast: (text, how) => $.ui.toast(text, how) },
  };
}

async function sayHello(host: Host, options: PluginOptions): Promise<void> {
  const { apiKey, judge } = await optionsOf(host, options);
  const hostVersion = (await host.session.version()).version;
  await ask(host, "hello", { pluginVersion: VERSION, hostVersion, hasKey: apiKey !== "", judge });
}
