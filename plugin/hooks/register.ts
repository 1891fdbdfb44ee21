// Wires fjcd into Claude Code. Policy is the daemon's; the plugin holds only what needs `$`.

import type { EngineInterface, PluginOptions, Register } from "claude-code";
import { compact } from "./compact.ts";
import { ask, reasonOf } from "./daemon.ts";
import { contextOf, optionsOf, sessionOf } from "./gather.ts";
import { answerTool, forgetAttached, hintFor, scopeOf, TOOL } from "./recall.ts";
import { VERSION } from "./wire.ts";

export const register: Register = (on, options) => {
  let isInteractive = false;
  let compacting = 0;

  on("session.start", async ($, event, next) => {
    isInteractive = event.isInteractive;
    await Promise.allSettled([
      $.tool.register(TOOL),
      $.command.register({ name: "fjcd", description: "Show the context's fill and the last compaction" }),
    ]);
    // Not awaited: starting the daemon must not hold up the session.
    void Promise.allSettled([greet($, options), scopeOf($)]);
    return next(event);
  });

  on("session.compact", async ($, event, next) => {
    const isMain = Number(!event.agentId && event.trigger !== "precompute");
    compacting += isMain;
    try {
      return await compact($, event, (rest) => next(rest), options);
    } finally {
      compacting -= isMain;
      if (isMain) forgetAttached();
    }
  });

  on("turn.complete", async ($, event, next) => {
    const result = await next(event);
    if (event.agentId) return result;
    // Anywhere else, `$.session.compact` throws or goes past this plugin's own hook.
    const passive = !isInteractive || event.reason !== "answer" || compacting > 0;
    if ((await isDue($, passive, options).catch(() => false)) && compacting === 0) {
      compacting += 1;
      await $.session.compact().catch(() => undefined);
      compacting -= 1;
    }
    return result;
  });

  on("prompt.submit", async ($, event, next) => {
    const isTyped = !event.command && !event.isMeta && !/^\s*<[\w-]+[ >]/.test(event.text);
    const hint = isTyped && options.autoRecall !== false ? await hintFor($, event.text) : undefined;
    return next(hint ? { ...event, context: [...(event.context ?? []), hint] } : event);
  });

  on("tool.call", { tool: "mcp__fjcd__recall" }, async ($, event) => ({ result: await answerTool($, event) }));

  on("command.run", { command: "fjcd" }, async ($) => {
    await isDue($, true, options).catch(() => false);
    const brief = await ask($, "brief", await sessionOf($)).catch((error) => ({ text: reasonOf(error) }));
    return { text: brief.text, isTextDisplayOnly: true };
  });
};

async function greet($: EngineInterface, options: PluginOptions): Promise<void> {
  const { apiKey, judge } = await optionsOf($, options);
  const hostVersion = (await $.session.version()).version;
  await ask($, "hello", { pluginVersion: VERSION, hostVersion, hasKey: apiKey !== "", judge });
}

/** Reports the context's size. */
async function isDue($: EngineInterface, passive: boolean, options: PluginOptions): Promise<boolean> {
  const turn = { ...(await sessionOf($)), context: await contextOf($), passive, options: await optionsOf($, options) };
  return (await ask($, "turn", turn)).compact;
}
