// Puts a conversation, and all that the daemon needs to know about it, into a request.

import type { PluginOptions, SessionCompactInput } from "claude-code";
import { sessionOf } from "./basic-host.ts";
import { unknownBlocks } from "./blocks.ts";
import { contextOf, dataRulesOf, optionsOf } from "./gather.ts";
import type { Host } from "./host.ts";
import { imageFields } from "./images.ts";
import type { Asked } from "./invariants.ts";
import { findNotifications } from "./machine-output.ts";
import { rowForDaemon, viewOf } from "./view.ts";
import type { CompactRequest } from "./wire.ts";

export type Request = CompactRequest & Asked;

export async function gather(host: Host, event: SessionCompactInput, options: PluginOptions): Promise<Request> {
  const { agentId, trigger, instructions, messages } = event;
  const [answered, session, withKey, dataRules, { version }, context] = await Promise.all([
    host.session.view(agentId),
    sessionOf(host),
    optionsOf(host, options),
    dataRulesOf(host),
    host.session.version(),
    // The host only measures the main conversation.
    agentId ? undefined : contextOf(host),
  ]);
  const shown = Array.isArray(answered) ? answered : [];
  const unknown = unknownBlocks(messages, shown);
  const { notifications, unwrapped } = findNotifications(options.cutMachineOutput === false ? [] : messages, shown);
  return {
    ...session,
    agentId,
    trigger,
    instructions,
    byIndex: true,
    dropRepeatedHidden: true,
    cutAttachments: true,
    options: withKey,
    dataRules,
    ...imageFields(shown),
    host: { version, view: viewOf(messages, unwrapped) },
    context,
    messages: messages.map((row) => ({
      ...rowForDaemon(row, unknown.get(row)),
      isNotification: notifications.has(row) || undefined,
    })),
  };
}
