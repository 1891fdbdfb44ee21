// Wires fjcd into Claude Code. Policy is the daemon's; the plugin holds only what needs `$`.

import type { EngineInterface, PluginOptions, Register, ToolSpec } from "claude-code";
import { checkInMidTurn, forgetPicks } from "./asking.ts";
import { COMMAND, runCommand, showPinsFirstCall } from "./commands.ts";
import { prune } from "./compact.ts";
import { ask } from "./daemon.ts";
import { rowsToSummarise } from "./forecast.ts";
import { countRequest, dataRulesOf, optionsOf } from "./gather.ts";
import { refusalOf } from "./guard.ts";
import { afterCompaction, afterTurn, hintForPrompt } from "./hint-ahead.ts";
import type { Host } from "./host.ts";
import { openPane, PANE_ID, type Pane } from "./pane.ts";
import { drawPane } from "./pane-view.tsx";
import { HOOKS_ONLY, pruneAfterHooks, startCompaction } from "./precompact.ts";
import { runCall } from "./read-before-edit.ts";
import { answerTool, RECALL, scopeOf } from "./recall.ts";
import { Trigger } from "./trigger.ts";
import { readAhead } from "./turn.ts";
import { RECALL_TOOL, VERSION } from "./wire.ts";
import { asToast } from "./wording.ts";

const TOOL: ToolSpec = {
  ...RECALL,
  // The host puts this prefix before the name of a plugin's tool.
  name: RECALL_TOOL.replace("mcp__fjcd__", ""),
  isDeferred: false,
  isReadOnly: true,
  isConcurrencySafe: true,
};

export const register: Register = (on, given) => {
  // The host gives an option that has no default, and is not set, as "".
  const options = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== ""));
  const trigger = new Trigger();
  let pane: Pane | undefined;

  on("session.start", async ($, event, next) => {
    trigger.isInteractive = event.isInteractive;
    await Promise.allSettled([$.tool.register(TOOL), $.command.register(COMMAND)]);
    // Not awaited: starting the daemon must not hold up the session.
    void Promise.allSettled([sayHello(hostOf($), options), scopeOf(hostOf($))]);
    return next(event);
  });

  on("session.compact", async ($, event, next) => {
    const isMain = !event.agentId && event.trigger !== "precompute";
    if (isMain) trigger.compacting += 1;
    try {
      const { result, report } = await startCompaction(
        event,
        (asked) => next(asked),
        async () =>
          trigger.isEarly && event.trigger === "plugin" ? HOOKS_ONLY : rowsToSummarise(hostOf($), event, options),
        next.signal,
      );
      if (!result.messages) return result;
      await forgetPicks(hostOf($), event.agentId).catch(() => undefined);
      if (isMain) {
        trigger.compacted();
        afterCompaction();
        // It would show the prune before this one.
        void pane?.close().catch(() => undefined);
      }
      // Not yet: the host clears the screen when it takes the new history. It puts the plugin's name first.
      if (report) $.clock.after(0, () => $.ui.log(asToast(report).replace(/^fjcd /, "")));
      return result;
    } finally {
      if (isMain) trigger.compacting -= 1;
    }
  });

  on("classic.PreCompact", ($, event, next) =>
    pruneAfterHooks(
      (isUnasked) => next(isUnasked ? { ...event, trigger: "auto" } : event),
      (compaction, interrupt) =>
        prune(hostOf($), compaction, options, interrupt, trigger.isEarly && compaction.trigger === "plugin"),
    ),
  );

  // Each request ends in a batch of tool calls or in the turn's answer. `turn.step` would put the plugin in every stream.
  on("classic.PostToolBatch", async ($, event, next) => {
    if (!event.agent_id) countRequest(event.session_id);
    if (options.askModel !== false) await checkInMidTurn(hostOf($), options, trigger.isInteractive, event.agent_id);
    return next(event);
  });

  on("turn.start", (_, event, next) => {
    if (!event.agentId) trigger.turnStarted();
    return next(event);
  });

  on("turn.complete", async ($, event, next) => {
    const result = await next(event);
    if (event.agentId) {
      await forgetPicks(hostOf($), event.agentId);
      return result;
    }
    if (options.autoRecall !== false) afterTurn(hostOf($));
    await showPinsFirstCall(hostOf($));
    if (event.reason === "answer") countRequest(await $.session.id());
    await trigger.turnEnded(hostOf($), options, event.reason === "answer", () => $.session.compact());
    return result;
  });

  on("prompt.submit", async ($, event, next) => {
    const isTyped = !event.command && !event.isMeta && !/^\s*<[\w-]+[ >]/.test(event.text);
    const hint = isTyped && options.autoRecall !== false ? await hintForPrompt(hostOf($), event.text) : undefined;
    if (!event.command) readAhead(hostOf($));
    return next(hint ? { ...event, context: [...(event.context ?? []), hint] } : event);
  });

  on("tool.call", async ($, event, next) => {
    const deny = await refusalOf(
      event,
      async (path) => $.fs.read(path),
      () => hostOf($).session.view(event.agentId),
    );
    return deny === undefined ? runCall(hostOf($), event, () => next(event)) : { deny };
  });

  on("tool.call", { tool: RECALL_TOOL }, ($, event) => answerTool(hostOf($), event));

  on("command.run", { command: "fjcd" }, async ($, event) => {
    const wantsPane = trigger.isInteractive && event.args.trim() === "" && event.origin.kind === "composer";
    const show = (opened: Pane): void => {
      pane = opened;
    };
    if (wantsPane && (await openPane(hostOf($), event, options, show).catch(() => false))) return {};
    return { text: await runCommand(hostOf($), event, options), isTextDisplayOnly: true };
  });

  on("ui.render", { component: "Pane" }, ($, event, next) => {
    if (event.requestId !== PANE_ID || !pane) return next(event);
    const { bodyColumns, scroll } = event.props;
    return drawPane($.ui.resolve(event), pane, bodyColumns, scroll.bodyRows);
  });
};

function hostOf($: EngineInterface): Host {
  return {
    env: {
      fjcdHome: () => $.env.get("FJCD_HOME"),
      home: () => $.env.get("HOME"),
      apiKey: () => $.env.get("TYPESAFE_API_KEY"),
    },
    agent: { list: () => $.agent.list(), call: (call) => $.agent.call(call) },
    clock: { now: () => $.clock.now(), sleep: (ms) => $.clock.sleep(ms), after: (ms, run) => $.clock.after(ms, run) },
    command: { run: (command) => $.command.run(command) },
    fs: { exists: (path) => $.fs.exists(path), read: (path) => $.fs.read(path), stat: (path) => $.fs.stat(path) },
    http: { fetch: (url, init) => $.http.fetch(url, init) },
    model: {
      fork: (request, how) => $.model.fork(request, how),
      stream: (request, how) => $.model.stream(request, how),
    },
    process: { spawn: (request) => $.process.spawn(request) },
    prompt: { read: () => $.prompt.read() },
    session: {
      id: () => $.session.id(),
      info: () => $.session.info(),
      root: () => $.session.root(),
      usage: (request) => $.session.usage(request),
      version: () => $.session.version(),
      rows: async (agentId) => {
        const rows = await $.session.messages({ agentId });
        return Array.isArray(rows) ? rows : [];
      },
      view: (agentId) => $.session.messages({ as: "api", agentId }),
    },
    settings: { read: () => $.settings.read() },
    tool: { check: (call) => $.tool.check(call) },
    ui: {
      open: (pane) => $.ui.open(pane),
      close: (pane) => $.ui.close(pane),
      redraw: () => $.ui.invalidate("ui.render"),
      log: (text, how) => $.ui.log(text, how),
      status: (text) => $.ui.status(text),
      toast: (text, how) => $.ui.toast(text, how),
    },
  };
}

async function sayHello(host: Host, options: PluginOptions): Promise<void> {
  const { apiKey, judge } = await optionsOf(host, options);
  const hostVersion = (await host.session.version()).version;
  const dataRules = await dataRulesOf(host);
  await ask(host, "hello", { pluginVersion: VERSION, hostVersion, hasKey: apiKey !== "", judge, dataRules });
}
