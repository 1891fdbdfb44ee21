// Collects from the host what the daemon needs to know.

import type { PluginOptions } from "claude-code";
import type { Host } from "./host.ts";
import type { Context, Options } from "./wire.ts";

export type Limits = Pick<Context, "window" | "overhead" | "threshold" | "isManualOnly" | "model">;

/** For each session, the requests that its main conversation has sent to the model from this process. */
const requestCounts = new Map<string, number>();

/** The host's last estimate of the system prompt and tools, and what they can be at most. */
let overhead = { estimate: 0, most: 0 };

/** The options for a request, with the key from the first of its three places that has one. */
export async function optionsOf(host: Host, options: PluginOptions): Promise<Options> {
  const trimmed = (key: unknown): string => (typeof key === "string" ? key.trim() : "");
  const fromSettings = async (): Promise<unknown> =>
    ((await host.settings.read()).env as Record<string, unknown> | undefined)?.TYPESAFE_API_KEY;
  const apiKey =
    trimmed(options.apiKey) || trimmed(await host.env.apiKey()) || trimmed(await fromSettings().catch(() => ""));
  return { ...options, apiKey };
}

/** The organisation's data rules, such as `hipaa`. They can change during a session, so they are read each time. */
export async function dataRulesOf(host: Host): Promise<string[]> {
  try {
    return [...((await host.session.info()).dataRules ?? [])];
  } catch (error) {
    // A host without the method knows of no rules. Any other failure may hide one.
    return error instanceof TypeError ? [] : ["they could not be read"];
  }
}

export function countRequest(sessionId: string): void {
  requestCounts.set(sessionId, (requestCounts.get(sessionId) ?? 0) + 1);
}

/** The host goes through the whole conversation for these, which takes tens of milliseconds. */
export async function limitsOf(host: Host): Promise<Limits> {
  const { window, tokens, breakdown } = (await host.session.usage({ breakdown: "summary" })).context;
  const fixed = (breakdown?.categories ?? []).filter(({ kind, name }) => kind === "used" && name !== "Messages");
  const estimate = Math.round(fixed.reduce((sum, category) => sum + category.tokens, 0));
  return {
    window,
    overhead: overheadWithin(estimate, tokens),
    threshold: breakdown?.autoCompactThreshold,
    model: breakdown?.model,
    isManualOnly: breakdown?.isAutoCompactEnabled === false,
  };
}

/** Older hosts estimate it far too high, but every request that they have counted held all of it. */
function overheadWithin(estimate: number, tokens: number | undefined): number {
  if (estimate !== overhead.estimate) overhead = { estimate, most: estimate };
  if (tokens) overhead.most = Math.min(overhead.most, tokens);
  return overhead.most;
}

/**
 * The main conversation's size, and its use of the prompt cache. The host's threshold can move, so `known` has to be
 * from this turn.
 */
export async function contextOf(host: Host, known?: Limits): Promise<Context> {
  const [{ context, promptCache }, sessionId] = await Promise.all([host.session.usage(), host.session.id()]);
  const limits = known?.window === context.window ? known : await limitsOf(host);
  return {
    ...limits,
    overhead: overheadWithin(overhead.estimate, context.tokens),
    tokens: context.tokens,
    requests: requestCounts.get(sessionId) ?? 0,
    cache: promptCache && { isWarm: promptCache.isWarm, ttl: promptCache.ttl },
  };
}
