// Prints the figures of docs/speed.md. scripts/bench builds what this needs and runs it.

import { join } from "node:path";
import { parseArgs } from "node:util";
import { REPOSITORY, Sandbox } from "../tests/support/sandbox.mjs";
import { compact, plugin } from "./host.mjs";
import { material } from "./material.mjs";
import { command, jev, picks, socket, warm } from "./measures.mjs";
import { scale } from "./scale.mjs";
import { hook, turn } from "./socket.mjs";
import { archive, idle, purge } from "./store.mjs";

const MEASURES = { plugin, compact, command, socket, picks, jev, warm, scale, turn, hook, idle, archive, purge };
const ORDER = Object.keys(MEASURES);

const { values, positionals } = parseArgs({ allowPositionals: true, options: { only: { type: "string" } } });
const chosen = values.only?.split(",") ?? ORDER;
if (positionals.length === 0 || !chosen.every((name) => ORDER.includes(name))) {
  console.error(`usage: scripts/bench [--only ${ORDER}] TRANSCRIPT...`);
  process.exit(2);
}

const given = material(positionals);
for (const name of chosen) {
  const box = Object.assign(new Sandbox(), { tools: join(REPOSITORY, "target/tools/bin") });
  try {
    console.log(name.padEnd(8), await MEASURES[name](box, given));
  } finally {
    await box.close();
  }
}
