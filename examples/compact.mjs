// Prunes an agent's own Messages array through the daemon's socket, then fetches something that was cut.
// With the daemon running: node examples/compact.mjs

import { request as httpRequest } from "node:http";
import { homedir } from "node:os";
import { json } from "node:stream/consumers";

const socketPath = `${process.env.FJCD_HOME || `${homedir()}/.local/state/fjcd`}/fjcd.sock`;

/**
 * @param {string} path
 * @param {object} body
 * @returns {Promise<any>} See docs/openapi.json.
 */
async function post(path, body) {
  const response = await new Promise((resolve, reject) => {
    httpRequest({ socketPath, path, method: "POST" }, resolve).on("error", reject).end(JSON.stringify(body));
  });
  const answer = await json(response);
  if (response.statusCode !== 200) throw new Error(answer.error);
  return answer;
}

const log = Array.from({ length: 500 }, (_, n) => `request ${n} took ${n} ms`).join("\n");
const messages = [
  { role: "user", content: "Why is the service slow?" },
  { role: "assistant", content: [{ type: "tool_use", id: "t1", name: "Bash", input: { command: "cat app.log" } }] },
  { role: "user", content: [{ type: "tool_result", tool_use_id: "t1", content: log }] },
  { role: "assistant", content: "Each request takes longer than the last." },
];

const request = { sessionId: "example", messages, options: { preserveRecentMessages: 1, summarise: "all" } };

/**
 * Stands in for your model. Send it `messages` and then the question as a user message, with your usual system prompt
 * and tools, so that it reads its prompt cache.
 * @param {string} _question
 * @returns {Promise<string>}
 */
const askModel = async (_question) => "request 250 took 250 ms ... request 252 took 252 ms";

const question = await post("/v1/question", request);
const picks = question.text ? await askModel(question.text) : undefined;

// On "pruned", go on with answer.messages. On "fallback", summarise as you would without fjcd.
const answer = await post("/v1/compact", { ...request, picks });
console.log(answer.toast);

const { result } = await post("/v1/recall", { ref: answer.decisions[0].ref });
console.log("The log's last line is still to be had:", result.split("\n").at(-1));
