// When Claude Code's conversations are asked for their picks: ahead of a prune, or for `/compact`.

import type { PluginOptions, SessionCompactInput } from "claude-code";
import { sessionOf } from "./basic-host.ts";
import { currentRows } from "./current.ts";
import { ask } from "./daemon.ts";
import { limitsOf } from "./gather.ts";
import type { Host } from "./host.ts";
import { modelOf } from "./model.ts";
import { COMMAND_WAIT_MS, GRACE_MS, Picks, type PicksFields } from "./picks.ts";
import { gather } from "./request.ts";
import type { CompactRequest, Context } from "./wire.ts";

type Conversation = {
  picks: Picks;
  /** The size from which to ask, as the daemon last gave it. */
  askAt?: number;
  /** The newest look at its size in mid-turn. */
  check?: Promise<void>;
};

/** Claude Code compacts this many tokens under a small window. */
const THRESHOLD_UNDER_WINDOW = 33_000;

/** By session and subagent, so that no conversation gets another's picks. */
const conversations = new Map<string, Conversation>();
const keyOf = async (host: Host, agentId?: string): Promise<string> => `${await host.session.id()} ${agentId ?? ""}`;

async function conversationOf(host: Host, agentId?: string): Promise<Conversation> {
  const key = await keyOf(host, agentId);
  const conversation = conversations.get(key) ?? { picks: new Picks() };
  conversations.set(key, conversation);
  return conversation;
}

export const picksOf = async (host: Host): Promise<Picks> => (await conversationOf(host)).picks;

/** For when the history has been replaced, or a subagent has ended. */
export async function forgetPicks(host: Host, agentId: string | undefined): Promise<void> {
  const key = await keyOf(host, agentId);
  conversations.get(key)?.picks.cancel();
  conversations.delete(key);
}

/** Asks in the background. `tokens` is the conversation's size. */
export async function askAhead(host: Host, options: PluginOptions, tokens: number, agentId?: string): Promise<void> {
  const request = async (): Promise<CompactRequest> =>
    gather(host, { trigger: "plugin", agentId, messages: await currentRows(host, agentId) }, options);
  (await conversationOf(host, agentId)).picks.askAhead(host, modelOf(host, agentId), request, tokens);
}

/** Takes in what the daemon answered at the end of a turn. */
export async function askIfNear(host: Host, options: PluginOptions, tokens: number, askAt: number): Promise<void> {
  (await conversationOf(host)).askAt = askAt;
  if (tokens >= askAt) await askAhead(host, options, tokens);
}

/** Looks at the size after a batch of tool calls, since a long turn can reach the host's threshold. */
export async function checkInMidTurn(
  host: Host,
  options: PluginOptions,
  isInteractive: boolean,
  agentId: string | undefined,
): Promise<void> {
  const conversation = await conversationOf(host, agentId);
  const check = async (): Promise<void> => {
    const { tokens, window } = await sizeOf(host, agentId);
    if (!tokens || !window) return;
    conversation.askAt ??= await fetchAskAt(host, options, window, !isInteractive || agentId !== undefined);
    if (tokens >= conversation.askAt) await askAhead(host, options, tokens, agentId);
  };
  conversation.check = check().catch(() => undefined);
}

async function sizeOf(host: Host, agentId: string | undefined): Promise<Pick<Context, "tokens" | "window">> {
  if (!agentId) return (await host.session.usage()).context;
  const agent = (await host.agent.list()).find(({ id }) => id === agentId);
  return { tokens: agent?.tokenCount, window: agent?.contextWindowSize };
}

async function fetchAskAt(host: Host, options: PluginOptions, window: number, passive: boolean): Promise<number> {
  const main = await limitsOf(host);
  // The host gives no threshold for a subagent, whose model may have a smaller window.
  const threshold = main.threshold && Math.min(main.threshold, window - THRESHOLD_UNDER_WINDOW);
  const context = window === main.window ? main : { window, threshold, isManualOnly: main.isManualOnly };
  const turn = { ...(await sessionOf(host)), context, options, passive, midTurn: true };
  return (await ask(host, "turn", turn)).askAt ?? Infinity;
}

/** The picks for a compaction. Only a person's `/compact` asks for them now. */
export async function picksFor(
  host: Host,
  event: SessionCompactInput,
  request: CompactRequest,
  interrupt: AbortSignal,
): Promise<PicksFields> {
  if (request.options?.askModel === false || request.options?.keepBudget === 0) return {};
  const { picks, check } = await conversationOf(host, event.agentId);
  if (event.trigger === "manual") {
    picks.askNow(host, modelOf(host, event.agentId), request);
    showStatus(host, "Asking the model what to keep… (esc to cancel)");
    await picks.wait(host, COMMAND_WAIT_MS, interrupt);
    showStatus(host, undefined);
  } else {
    await check;
    await picks.wait(host, GRACE_MS, interrupt);
  }
  if (interrupt.aborted) picks.cancel();
  picks.stop();
  return picks.fields;
}

function showStatus(host: Host, text: string | undefined): void {
  try {
    host.ui.status(text);
  } catch {
    // A display that fails must not cost the compaction.
  }
}
