// Asks the session's model, with the messages, tools and thinking level of its own requests, so that its cache is read.

import { convertToLlm, type ExtensionAPI, type ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Model } from "../plugin/hooks/picks.ts";

/** It is for the conversation as it stands now. */
export function modelOf(pi: ExtensionAPI, ctx: ExtensionContext): Model {
  const { model, modelRegistry, sessionManager } = ctx;
  const history = convertToLlm(sessionManager.buildSessionProjection().messages);
  const level = pi.getThinkingLevel();
  const how = { sessionId: sessionManager.getSessionId(), reasoning: level === "off" ? undefined : level };
  return async (question, signal, onText) => {
    if (!model) return { failure: "no model is chosen" };
    const messages = [...history, { role: "user" as const, content: question, timestamp: Date.now() }];
    const events = modelRegistry.streamSimple(model, { messages }, { ...how, signal });
    for await (const event of events) {
      if (event.type === "text_delta") onText(event.delta);
    }
    const { usage, errorMessage } = await events.result();
    const { input, cacheRead, cacheWrite, output } = usage;
    const failure = errorMessage && `the question failed (${errorMessage})`;
    return { usage: { input, cacheRead, cacheWrite, output }, failure };
  };
}
