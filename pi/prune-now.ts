// A running session takes edits only at the end of a turn. So `/fjcd prune` adds them to its file, which pi then resumes.

import {
  type ExtensionAPI,
  type ExtensionCommandContext,
  type ExtensionContext,
  SessionManager,
  type SessionStartEvent,
} from "@earendil-works/pi-coding-agent";
import { reasonOf } from "../plugin/hooks/daemon.ts";
import { COMMAND_WAIT_MS, type Picks, type PicksFields } from "../plugin/hooks/picks.ts";
import { asToast } from "../plugin/hooks/wording.ts";
import { gather, type Request } from "./gather.ts";
import { conversationOf, hostOf } from "./host.ts";
import { modelOf } from "./model.ts";
import { prune } from "./prune.ts";

/** What the person has chosen in this session. A resume would go back to the flags of pi's command line. */
type Choices = { provider?: string; modelId?: string; thinkingLevel: ReturnType<ExtensionAPI["getThinkingLevel"]> };
const CHOICES = "fjcd-choices";

export async function pruneNow(
  pi: ExtensionAPI,
  ctx: ExtensionCommandContext,
  picks: Picks,
  instructions: string,
): Promise<void> {
  await ctx.waitForIdle();
  const file = ctx.sessionManager.getSessionFile();
  const leaf = ctx.sessionManager.getLeafId();
  const conversation = conversationOf(ctx);
  let toast: string;
  try {
    if (!file) throw new Error("this session has no file, so it is only pruned at the end of a turn");
    if (!leaf || conversation.rows.length === 0) throw new Error("there is nothing to prune yet");
    const request = { ...gather(pi, ctx, conversation, "manual"), instructions };
    const pruned = await prune(hostOf(ctx), conversation, { ...request, ...(await askModel(pi, ctx, picks, request)) });
    if (!ctx.isIdle() || ctx.sessionManager.getLeafId() !== leaf) throw new Error("the conversation went on meanwhile");
    const saved = SessionManager.open(file);
    saved.branch(leaf);
    for (const { targetId, replacement } of pruned.edits) saved.appendContextEdit(targetId, replacement);
    const choices: Choices = {
      provider: ctx.model?.provider,
      modelId: ctx.model?.id,
      thinkingLevel: pi.getThinkingLevel(),
    };
    saved.appendCustomEntry(CHOICES, choices);
    toast = asToast(pruned.toast);
  } catch (error) {
    return ctx.ui.notify(asToast(`fjcd did not prune: ${reasonOf(error)}`), "warning");
  }
  let { ui } = ctx;
  const { cancelled } = await ctx.switchSession(file, {
    withSession: async (resumed) => {
      ui = resumed.ui;
    },
  });
  // Not in `withSession`, where pi's own line about the resume would replace it.
  if (cancelled) ui.notify("fjcd did not prune: another extension kept pi from resuming the session", "warning");
  else ui.notify(toast, "info");
}

async function askModel(pi: ExtensionAPI, ctx: ExtensionContext, picks: Picks, request: Request): Promise<PicksFields> {
  if (request.options.askModel === false || request.options.keepBudget === 0) return {};
  picks.askNow(hostOf(ctx), modelOf(pi, ctx), request);
  ctx.ui.setStatus("fjcd", "Asking the model what to keep…");
  await picks.wait(hostOf(ctx), COMMAND_WAIT_MS);
  ctx.ui.setStatus("fjcd", undefined);
  picks.stop();
  return picks.fields;
}

/** Does nothing unless the session starts because of such a prune. */
export async function restoreChoices(pi: ExtensionAPI, event: SessionStartEvent, ctx: ExtensionContext): Promise<void> {
  if (event.reason !== "resume" || event.previousSessionFile !== ctx.sessionManager.getSessionFile()) return;
  const newest = ctx.sessionManager
    .getBranch()
    .findLast((entry) => entry.type === "message" || (entry.type === "custom" && entry.customType === CHOICES));
  if (newest?.type !== "custom") return;
  const { provider = "", modelId = "", thinkingLevel } = newest.data as Choices;
  const model = ctx.modelRegistry.find(provider, modelId);
  if (model && (provider !== ctx.model?.provider || modelId !== ctx.model.id)) await pi.setModel(model);
  pi.setThinkingLevel(thinkingLevel);
}
