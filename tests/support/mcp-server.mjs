// An MCP server on standard input and output, with instructions and two tools.

import { createInterface } from "node:readline";

const tool = (name) => ({ name, description: `The ${name} tool`, inputSchema: { type: "object" } });
const RESULTS = {
  initialize: {
    protocolVersion: "2024-11-05",
    capabilities: { tools: {} },
    serverInfo: { name: "games", version: "1" },
    instructions: "MCP-INSTRUCTIONS",
  },
  "tools/list": { tools: [tool("ping"), tool("pong")] },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: RESULTS[method] ?? {} }));
}
