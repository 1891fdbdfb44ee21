// Asks a conversation's own model, on the prefix that its prompt cache holds.

import type { ModelForkResult } from "claude-code";
import type { Host } from "./host.ts";
import type { Model, Reply } from "./picks.ts";

const NOT_ASKED_YET = "the model cannot be asked before its first reply since a resume or a compaction";

export function modelOf(host: Host, agentId: string | undefined): Model {
  return async (prompt, signal, onText) => {
    let hasBegun = false;
    try {
      const pieces = host.model.stream({ from: { agentId }, prompt }, { signal });
      for await (const { text } of pieces) {
        hasBegun = true;
        onText(text);
      }
      return replyOf(await pieces.result);
    } catch (error) {
      if (hasBegun || signal.aborted) throw error;
      // An older host can only fork, and a fork always reads the main conversation.
      if (agentId) return { failure: "this Claude Code cannot ask the subagent's model" };
      const result = await host.model.fork({ prompt }, { signal });
      if (result.isAnswered) onText(result.text);
      return replyOf(result);
    }
  };
}

function replyOf(result: ModelForkResult): Reply {
  if (!("usage" in result)) return { failure: NOT_ASKED_YET };
  const usage = {
    input: result.usage.input_tokens,
    cacheRead: result.usage.cache_read_input_tokens,
    cacheWrite: result.usage.cache_creation_input_tokens,
    output: result.usage.output_tokens,
  };
  if (result.isAnswered || result.reason === "empty-reply") return { usage };
  if (result.reason === "aborted") return { usage, failure: "the question was interrupted" };
  return { usage, failure: `the question failed (${result.status ?? "no connection"}, ${result.error})` };
}
