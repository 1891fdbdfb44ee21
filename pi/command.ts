// Answers `/fjcd`. Nothing that it shows is sent to the model.

import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { sessionOf } from "../plugin/hooks/basic-host.ts";
import { ask, reasonOf } from "../plugin/hooks/daemon.ts";
import { rowForDaemon } from "../plugin/hooks/view.ts";
import type { PinsRequest } from "../plugin/hooks/wire.ts";
import { asToast, describePreview, withoutControlCodes } from "../plugin/hooks/wording.ts";
import type { Compactions } from "./compactions.ts";
import { gather } from "./gather.ts";
import { conversationOf, hostOf } from "./host.ts";
import { pruneNow } from "./prune-now.ts";

const USAGE = `Usage:
  /fjcd                          The context's fill and the last compaction
  /fjcd prune [WORDS]            Prune now
  /fjcd preview [WORDS]          What that would cut
  /fjcd pin PATH, TOOL or WORDS  Keep matching calls whole in every later prune
  /fjcd pin                      List the pins and what they cost
  /fjcd unpin [PIN]              Remove that pin, or all
To take a prune back, go to a point before it with /tree. For a summary, use /compact.`;

export async function runCommand(
  pi: ExtensionAPI,
  ctx: ExtensionCommandContext,
  compactions: Compactions,
  args: string,
): Promise<void> {
  const [, word = "", rest = ""] = /^(\S*)\s*(.*)$/s.exec(args.trim()) ?? [];
  // This also makes the session known to a daemon that has just started.
  await compactions.report(ctx, true).catch(() => false);
  if (word === "prune") return pruneNow(pi, ctx, compactions.picks, rest);
  try {
    ctx.ui.notify(withoutControlCodes(await answer(pi, ctx, word, rest)), "info");
  } catch (error) {
    ctx.ui.notify(asToast(reasonOf(error)), "error");
  }
}

async function answer(pi: ExtensionAPI, ctx: ExtensionCommandContext, word: string, rest: string): Promise<string> {
  switch (word) {
    case "":
    case "status":
      return (await ask(hostOf(ctx), "brief", await sessionOf(hostOf(ctx)))).text;
    case "pin":
      return pins(ctx, { pin: rest || undefined });
    case "unpin":
      return pins(ctx, { unpin: rest });
    case "preview": {
      const request = { ...gather(pi, ctx, conversationOf(ctx), "manual"), instructions: rest, preview: true };
      if (request.messages.length === 0) return "There is nothing to prune yet.";
      return describePreview(await ask(hostOf(ctx), "compact", request), String);
    }
    default:
      return USAGE;
  }
}

async function pins(ctx: ExtensionCommandContext, change: Pick<PinsRequest, "pin" | "unpin">): Promise<string> {
  const host = hostOf(ctx);
  const messages = conversationOf(ctx).rows.map((row) => rowForDaemon(row));
  return (await ask(host, "pins", { ...(await sessionOf(host)), messages, ...change })).text;
}
