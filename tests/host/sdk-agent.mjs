// An agent on the Claude Agent SDK, for sdk.test.mjs. It runs in a process of its own, which has the sandbox's variables.
// It takes `{prompts, options}` on standard input, and prints every message that the SDK gave.

import { json } from "node:stream/consumers";
import { query } from "@anthropic-ai/claude-agent-sdk";

const { prompts, options } = await json(process.stdin);
const messages = [];
let endTurn;

async function* oneAtATime() {
  for (const content of prompts) {
    const ended = new Promise((resolve) => {
      endTurn = resolve;
    });
    yield { type: "user", message: { role: "user", content }, parent_tool_use_id: null };
    await ended;
  }
}

for await (const message of query({ prompt: oneAtATime(), options })) {
  messages.push(message);
  if (message.type === "result") endTurn();
}
console.log(JSON.stringify(messages));
