// Prunes an agent's own Messages array through the daemon's socket, then fetches something that was cut.
// With the daemon running: node examples/compact.mjs

import { request } from "node:http";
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
    request({ socketPath, path, method: "POST" }, resolve).on("error", reject).end(JSON.stringify(body));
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

// On "pruned", go on with answer.messages. On "fallback", summarise as you would without fjcd.
const options = { preserveRecentMessages: 1, summarise: "all" };
const answer = await post("/v1/compact", { sessionId: "example", messages, options });
console.log(answer.toast);

const { result } = await post("/v1/recall", { ref: answer.decisions[0].ref });
console.log("The log's last line is still to be had:", result.split("\n").at(-1));
