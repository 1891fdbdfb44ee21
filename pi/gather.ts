// Collects from pi what the daemon needs to know.

import {
  type ExtensionAPI,
  type ExtensionContext,
  estimateTokens,
  SettingsManager,
  VERSION,
} from "@earendil-works/pi-coding-agent";
import { imageFields } from "../plugin/hooks/images.ts";
import type { Asked } from "../plugin/hooks/invariants.ts";
import { rowForDaemon, viewOf } from "../plugin/hooks/view.ts";
import {
  type CompactRequest,
  type Context,
  type Options,
  PI_VERSION_PREFIX,
  type Trigger,
} from "../plugin/hooks/wire.ts";
import type { Conversation } from "./conversation.ts";

export type Request = CompactRequest & Asked & { options: Options };

/** The name tells the daemon that this is no version of Claude Code. */
export const HOST_VERSION = PI_VERSION_PREFIX + VERSION;

/** `fjcd` in pi's settings. The daemon checks the values, and names one that is wrong. */
export function optionsOf(pi: ExtensionAPI): Options & { autoRecall?: boolean } {
  const settings = pi.getSettings();
  const set = ("fjcd" in settings && settings.fjcd) || {};
  const ownKey = typeof set === "object" && "apiKey" in set && typeof set.apiKey === "string" ? set.apiKey.trim() : "";
  const apiKey = ownKey || (process.env.TYPESAFE_API_KEY ?? "").trim();
  return { ...set, apiKey };
}

/** `tokens` includes pi's estimate of what came after the last reply. */
export function contextOf(pi: ExtensionAPI, ctx: ExtensionContext): Context {
  const { tokens, contextWindow: window = 0 } = ctx.getContextUsage() ?? {};
  const { enabled, reserveTokens } = SettingsManager.inMemory(pi.getSettings()).getCompactionSettings(ctx.model);
  const system = ctx.sessionManager.buildSessionProjection().messages.filter(({ role }) => role === "system");
  const threshold = enabled && window > reserveTokens ? window - reserveTokens : undefined;
  return { tokens, window, threshold, overhead: tokensIn(system), isManualOnly: !enabled, model: ctx.model?.id };
}

export function gather(pi: ExtensionAPI, ctx: ExtensionContext, conversation: Conversation, trigger: Trigger): Request {
  const { rows, apiForm, attached, thinking } = conversation;
  const request = {
    sessionId: ctx.sessionManager.getSessionId(),
    project: ctx.cwd,
    trigger,
    byIndex: true,
    cutAttachments: true,
    options: optionsOf(pi),
    context: atLastReply(contextOf(pi, ctx), ctx),
    media: imageFields(apiForm).media,
    // What is marked so is never sent to Jev.
    messages: rows.map((row) => ({
      ...rowForDaemon(row),
      isMeta: attached.has(row) || undefined,
      thinking: thinking.get(row),
    })),
  };
  // The daemon leaves a reply alone if one of its results is missing from the view. No prompt hides anything in pi.
  const view = viewOf(rows, apiForm).filter(
    (seen) => seen.kind === "reply" || (seen.kind === "result" && !conversation.needed.has(seen.id)),
  );
  return { ...request, host: { version: HOST_VERSION, view } };
}

/** The daemon adds what came after the last reply itself. */
function atLastReply(context: Context, ctx: ExtensionContext): Context {
  const { messages } = ctx.sessionManager.buildSessionProjection();
  const since = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  return { ...context, tokens: context.tokens && Math.max(0, context.tokens - tokensIn(since)) };
}

const tokensIn = (messages: Parameters<typeof estimateTokens>[0][]): number =>
  messages.reduce((sum, message) => sum + estimateTokens(message), 0);
