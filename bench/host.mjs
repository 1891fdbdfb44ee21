// What a person waits for in the real Claude Code, with a scripted model.

import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Headless, NEWEST, prepare } from "../tests/support/claude.mjs";
import { reply, scriptedModel, use } from "../tests/support/model.mjs";
import { resultsOf } from "../tests/support/rows.mjs";
import { fresh, request, USUAL_CHARS } from "./material.mjs";
import { ms, prune, quantile, repeat } from "./timing.mjs";

/** @typedef {import("./material.mjs").Row} Row */
/** @typedef {import("./timing.mjs").Sandbox} Sandbox */
/** @typedef {import("./measures.mjs").Measure} Measure */

const ROUNDS = 40;
const WARM_UP_ROUNDS = 4;
/** Far less than any real model takes. It is not part of any figure. */
const THINKING_MS = 300;
/** Far less than anybody takes to type the next prompt. */
const TYPING_MS = 200;
const ARCHIVED_COMPACTIONS = 5;
const LARGE_TOKENS = 330_000;
/** As the scripted model counts. */
const CHARS_PER_TOKEN = 4;

/** @type {(row: Row) => object[]} */
const blocksOf = ({ text, toolUses, toolResults = [] }) => [
  ...toolResults.map(({ tool_use_id, text, isError }) => ({
    type: "tool_result",
    tool_use_id,
    content: text,
    is_error: isError,
  })),
  ...(text.trim() ? [{ type: "text", text }] : []),
  ...toolUses.map(({ tool_use_id, tool, input }) => ({ type: "tool_use", id: tool_use_id, name: tool, input })),
];

/** @type {(box: Sandbox, sessionId: string, rows: Row[], tokens: number) => void} Saves rows as a session that can be resumed. */
function writeTranscript(box, sessionId, rows, tokens) {
  const lines = [];
  const common = { sessionId, cwd: box.project, version: NEWEST.version, timestamp: new Date().toISOString() };
  for (const row of [...rows, { role: "assistant", text: "Done.", toolUses: [] }]) {
    const [content, previous] = [blocksOf(row), lines.at(-1)];
    if (content.length === 0) continue;
    const id = row.role === "assistant" ? (previous?.message.id ?? `msg_${randomUUID()}`) : undefined;
    const message = { id, role: row.role, content };
    lines.push({ ...common, type: row.role, uuid: randomUUID(), parentUuid: previous?.uuid ?? null, message });
  }
  lines.at(-1).message.usage = { input_tokens: tokens, output_tokens: 1 };
  const folder = join(box.env.CLAUDE_CONFIG_DIR, "projects", box.project.replace(/[^a-z0-9]/gi, "-"));
  box.write(join(folder, `${sessionId}.jsonl`), lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
}

/** A headless Claude Code with these rows as its history. */
function resume(box, rows, tokens, launch, sessionId = randomUUID()) {
  writeTranscript(box, sessionId, rows, tokens);
  const waiting = [];
  let ended;
  const claude = new Headless(box, {
    ...launch,
    args: ["--resume", sessionId],
    onEvent: (event) => {
      if (event.type !== "result") return;
      ended = performance.now();
      if (waiting.length > 0) claude.type(waiting.shift());
    },
  });
  /** Sends each input the moment that the one before is answered, and gives the times of the start and the end. */
  async function say(...inputs) {
    waiting.push(...inputs.slice(1));
    const started = performance.now();
    claude.type(inputs[0]);
    for (const _ of inputs) {
      const { is_error, result } = await claude.result();
      if (is_error) throw new Error(result);
    }
    return { started, ended };
  }
  return { sessionId, say, close: () => claude.close() };
}

async function modelFor(box) {
  const model = await scriptedModel({ after: (cleanup) => box.defer(cleanup) });
  prepare(box, model);
  return model;
}

/**
 * The milliseconds from a prompt to the model's request, from a call to the next request, and from the answer until
 * the host has dealt with another input. It prints a turn's result before it runs the hooks of the turn's end.
 */
async function timeTurn(model, session, prompt, file) {
  const [asked, answered] = [[], []];
  const answer = (block, delay) => async () => {
    asked.push(performance.now());
    await sleep(delay);
    answered.push(performance.now());
    return reply(block);
  };
  model.script.push(answer(use("Read", { file_path: file }), THINKING_MS), answer("Done.", 0));
  await sleep(TYPING_MS);
  const { started, ended } = await session.say(prompt, "/cost");
  const [{ newest }] = model.requests.splice(0).filter(({ kind }) => kind === "main");
  return { prompt: asked[0] - started, call: asked[1] - answered[0], end: ended - answered[1], newest };
}

/** @type {Measure} */
export async function plugin(box, { usual }) {
  const model = await modelFor(box);
  await box.serve();
  const nameOf = (round) => `order_limit_${round}x`;
  const sessionId = randomUUID();
  let history = [];
  for (let at = 1; at <= ARCHIVED_COMPACTIONS; at++) {
    const rows = fresh(usual[at]);
    const results = resultsOf(rows);
    for (let round = 0; round < ROUNDS; round++) results[round % 10].text += `\n${nameOf(round)} = ${round}`;
    const asked = { sessionId, project: box.project, byIndex: false, options: { keepBudget: 0 } };
    history = (await prune(box, request([...history, ...rows], asked))).messages;
  }
  history.push(...usual[0]);
  const tokens = USUAL_CHARS / CHARS_PER_TOKEN;
  const sessions = [resume(box, history, tokens, {}, sessionId), resume(box, history, tokens, { plugin: null })];

  const added = [];
  for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
    const isInArchive = round % 4 >= 2;
    const prompt = `Why does \`${isInArchive ? nameOf(round) : `retry_count_${round}`}\` break src/checkout.ts?`;
    const file = box.write(`note${round}.txt`, "One line.");
    const times = [];
    for (const side of round % 2 ? [0, 1] : [1, 0]) times[side] = await timeTurn(model, sessions[side], prompt, file);
    const [own, bare] = times;
    if (round >= 0) added.push({ isInArchive, gotHint: own.newest.includes(`${nameOf(round)} = `), own, bare });
  }
  const { sessions: reported } = (await box.get("/v1/status")).json;
  const hinted = added.filter(({ gotHint }) => gotHint);
  if (reported.length !== 1) throw new Error("the plugin was not at work in exactly one session");
  if (hinted.length === 0) throw new Error("no prompt got a hint");

  const cost = (rounds, part) => {
    const more = quantile(rounds.map(({ own, bare }) => own[part] - bare[part]));
    return `${more.toFixed(1)} ms to ${ms(quantile(rounds.map(({ bare }) => bare[part])))}`;
  };
  const plain = added.filter(({ isInArchive }) => !isInArchive);
  return [
    `a prompt: adds ${cost(plain, "prompt")}`,
    `one that gets a hint (${hinted.length} of ${added.length - plain.length} did): ${cost(hinted, "prompt")}`,
    `a tool call: ${cost(added, "call")}`,
    `a turn's end: ${cost(added, "end")}`,
  ].join("; ");
}

/** @type {(usual: Row[][]) => Row[]} Conversations end to end, up to the first result past that size. */
function largeHistory(usual) {
  const rows = usual.flatMap(fresh);
  let chars = 0;
  const isEnd = (row, at) => {
    chars += JSON.stringify(blocksOf(row)).length;
    return chars >= LARGE_TOKENS * CHARS_PER_TOKEN && row.role === "user" && rows[at + 1]?.role === "assistant";
  };
  return rows.slice(0, rows.findIndex(isEnd) + 1);
}

/** @type {Measure} */
export async function compact(box, { usual }) {
  const model = await modelFor(box);
  await box.serve();
  let last;
  const times = await repeat(5, async (run) => {
    const session = resume(box, largeHistory(usual), LARGE_TOKENS);
    model.script.push({ ...reply("Ready."), tokens: LARGE_TOKENS });
    await session.say("Go on.");
    // Nobody types a command within the host's own start.
    await sleep(1_000);
    const { started, ended } = await session.say("/compact");
    await session.close();
    last = (await box.get("/v1/compactions/latest")).json;
    if (last.id !== run + 1 || last.outcome !== "pruned" || model.all("summary").length > 0) {
      throw new Error(`expected one prune for each run, and the last is ${last.id}: ${last.reason ?? last.outcome}`);
    }
    return ended - started;
  });
  const size = `${last.stats.tokensBefore} tokens in ${last.stats.messagesBefore} rows`;
  return `${ms(quantile(times))} from /compact to its answer, at most ${ms(Math.max(...times))}, on ${size}`;
}
