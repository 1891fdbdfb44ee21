// Wires fjcd into pi. Policy is the daemon's: the extension gathers, asks, checks and applies.

import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import type { ImageContent, TextContent } from "@earendil-works/pi-ai";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { ask } from "../plugin/hooks/daemon.ts";
import { refusalOf } from "../plugin/hooks/guard.ts";
import { shownImages } from "../plugin/hooks/images.ts";
import { hintFor, RECALL, recall } from "../plugin/hooks/recall.ts";
import { RECALL_TOOL, VERSION } from "../plugin/hooks/wire.ts";
import { runCommand } from "./command.ts";
import { Compactions } from "./compactions.ts";
import { HOST_VERSION, optionsOf } from "./gather.ts";
import { hostOf } from "./host.ts";
import { restoreChoices } from "./prune-now.ts";

export default function register(pi: ExtensionAPI): void {
  const compactions = new Compactions(pi);

  pi.on("session_start", (event, ctx) => {
    const { apiKey, judge } = optionsOf(pi);
    const hello = { pluginVersion: VERSION, hostVersion: HOST_VERSION, hasKey: apiKey !== "", judge };
    // Not awaited: starting the daemon must not hold up the session.
    void ask(hostOf(ctx), "hello", hello).catch(() => undefined);
    return restoreChoices(pi, event, ctx);
  });

  pi.on("turn_end", async (event, ctx) => {
    const edits = await compactions.afterTurn(event, ctx);
    return edits.length > 0 ? { entries: [...event.entries, ...edits] } : undefined;
  });
  pi.on("session_tree", () => compactions.forgetPicks());
  pi.on("session_shutdown", () => compactions.forgetPicks());
  pi.on("session_before_compact", (event, ctx) => compactions.beforeSummary(event, ctx));
  pi.on("session_compact", () => compactions.afterSummary());

  pi.on("before_agent_start", async (event, ctx) => {
    if (event.messageType !== "user" || optionsOf(pi).autoRecall === false) return undefined;
    const content = await hintFor(hostOf(ctx), event.prompt);
    return content ? { message: { customType: "fjcd", content, display: false } } : undefined;
  });

  pi.on("tool_call", async ({ toolName, input }, ctx) => {
    const read = (path: string): Promise<string> => readFile(resolve(ctx.cwd, path), "utf8");
    const reason = await refusalOf({ ...input, tool: toolName }, read, () => hostOf(ctx).session.view(undefined));
    return reason === undefined ? undefined : { block: true, reason };
  });

  pi.registerTool({
    name: RECALL_TOOL,
    label: "Recall",
    description: RECALL.description,
    parameters: Type.Unsafe<Record<string, unknown>>(RECALL.inputSchema),
    annotations: { readOnlyHint: true },
    async execute(_id, call, signal, _onUpdate, ctx) {
      const { text, media = [] } = await recall(hostOf(ctx, signal), call);
      const content: (TextContent | ImageContent)[] = [{ type: "text", text }];
      for (const { data, mediaType } of shownImages(media)) content.push({ type: "image", data, mimeType: mediaType });
      return { content, details: undefined };
    },
  });

  pi.registerCommand("fjcd", {
    description: "Show the context's fill, prune now, preview a prune, or pin tool calls",
    handler: (args, ctx) => runCommand(pi, ctx, compactions, args),
  });
}
