// A scripted Messages API that refuses the conversations which the real one would.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { listen, respond } from "./server.mjs";

/** A subagent whose prompt has this word is answered from `subScript`. */
export const SUBTASK = "SUBTASK";
export const SUMMARY = "THE-BUILT-IN-SUMMARY";

let serial = 0;
const newId = (kind) => `${kind}_01${createHash("sha256").update(`${++serial}`).digest("hex").slice(0, 22)}`;

export const text = (words) => ({ type: "text", text: words });
export const think = (thought) => ({ type: "thinking", thinking: thought });
export const use = (name, input, id = newId("toolu")) => ({ type: "tool_use", id, name, input });
/**
 * One answer of the model; a string is a text block. Spread it to add `tokens`, the context size that it reports,
 * and `cached`, to report those as written to the prompt cache.
 */
export const reply = (...blocks) => ({ blocks: blocks.map((block) => (block.type ? block : text(block))) });
export const failure = (status, message) => ({ status, message });

export const blocksOf = ({ content = [] }) => (typeof content === "string" ? [text(content)] : content);
const ofType = (blocks, type) => blocks.filter((block) => block.type === type);
const textOf = (block) => block.text ?? (block.type === "tool_result" ? blocksOf(block).map(textOf).join("\n") : "");

/** One recorded request. */
export class Sent {
  constructor(body) {
    this.body = body;
    this.blocks = body.messages.flatMap(blocksOf);
    this.calls = ofType(this.blocks, "tool_use");
    this.results = ofType(this.blocks, "tool_result");
    /** Every prompt, reply, reminder and result. */
    this.text = this.blocks.map(textOf).join("\n");
    /** The same without the results. */
    this.prose = ofType(this.blocks, "text").map(textOf).join("\n");
    /** What came after the model's last reply. */
    const newest = body.messages.slice(body.messages.findLastIndex(({ role }) => role === "assistant") + 1);
    this.newest = newest.flatMap(blocksOf).map(textOf).join("\n");
    this.size = JSON.stringify(body.messages).length;
  }

  /** The text of the result of a `use`, if it is there. */
  resultOf({ id }) {
    return this.results.filter((block) => block.tool_use_id === id).map(textOf)[0];
  }
}

/**
 * Starts a model that ends with the test `t`, and fails the test if it had to refuse a request.
 *
 * It answers from `script`, then with "ok". A step is a `reply`, a `failure`, or a function of the `Sent` that gives
 * one. `requests` holds every `Sent`, with its `kind`: `main`, `sub`, `summary`, `picks` or `side`.
 */
export async function scriptedModel(t) {
  const model = {
    script: [],
    subScript: [],
    summaryScript: [],
    picksScript: [],
    requests: [],
    refusals: [],
    all: (kind = "main") => model.requests.filter((sent) => sent.kind === kind),
    last: (kind) => model.all(kind).at(-1),
  };
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined);
    if (!body?.messages) return respond(response, 404, {});
    if (request.url.includes("count_tokens")) return respond(response, 200, { input_tokens: tokensIn(body) });
    const step = await nextStep(model, new Sent(body));
    const error = { type: "invalid_request_error", message: step.message };
    return step.status ? respond(response, step.status, { type: "error", error }) : answer(response, body, step);
  });
  model.url = `http://127.0.0.1:${(await listen(t, server)).port}`;
  t.after(() => assert.deepEqual(model.refusals, [], "the model refused a request"));
  return model;
}

const tokensIn = (body) => Math.ceil(JSON.stringify(body).length / 4);

async function nextStep(model, sent) {
  sent.kind = kindOf(sent);
  model.requests.push(sent);
  const problem = problemIn(sent.body.messages, sent.body.model);
  if (problem) {
    model.refusals.push(problem);
    return failure(400, problem);
  }
  const script = { main: model.script, sub: model.subScript, summary: model.summaryScript, picks: model.picksScript }[
    sent.kind
  ];
  const step = script?.shift() ?? reply(sent.kind === "summary" ? `<summary>${SUMMARY}</summary>` : "ok");
  return typeof step === "function" ? step(sent) : step;
}

function kindOf({ body, newest }) {
  if (newest.includes("a <summary> block")) return "summary";
  if (newest.includes("<fjcd-picks>")) return "picks";
  if (!body.tools?.length) return "side";
  return JSON.stringify(body.messages[0]).includes(SUBTASK) ? "sub" : "main";
}

/** As on the real API, messages of one role in a row are one turn. */
function turnsOf(messages) {
  const turns = [];
  for (const message of messages.filter(({ role }) => role !== "system")) {
    if (turns.at(-1)?.role !== message.role) turns.push({ role: message.role, blocks: [] });
    turns.at(-1).blocks.push(...blocksOf(message));
  }
  return turns;
}

/** A thinking block is signed over the calls and results before it, so any prune there invalidates it. */
function signature(earlier) {
  const calls = ofType(earlier, "tool_use").map(({ id, input }) => [id, input]);
  const results = ofType(earlier, "tool_result").map((block) => textOf(block).split("<system-reminder>")[0].trim());
  return createHash("sha256")
    .update(JSON.stringify([calls, results.sort()]))
    .digest("base64");
}

/** DeepSeek speaks this API too. It signs nothing over the history, and refuses a call whose reasoning is missing. */
const wantsReasoningBack = (model) => model.includes("deepseek");

/** Why the real API would refuse these messages, if it would. */
export function problemIn(messages, model = "claude") {
  if (messages.some((message) => message.role !== "system" && !blocksOf(message).length)) return "an empty message";
  const turns = turnsOf(messages);
  if (turns[0]?.role !== "user" || turns.at(-1).role !== "user") return "the first and last turns must be the user's";
  const earlier = [];
  let unanswered = [];
  for (const [at, { blocks }] of turns.entries()) {
    const answered = ofType(blocks, "tool_result").map((block) => block.tool_use_id);
    if (`${answered.toSorted()}` !== `${unanswered.toSorted()}`)
      return `${at}: results [${answered}] for [${unanswered}]`;
    if (ofType(blocks.slice(answered.length), "tool_result").length) return `${at}: results must come first`;
    if (ofType(blocks, "text").some((block) => !block.text.trim())) return `${at}: a blank text block`;
    if (!blocks.every((block) => textOf(block).isWellFormed())) return `${at}: half a surrogate pair`;
    if (blocks.at(-1).type === "thinking") return `${at}: a message cannot end in thinking`;
    const thoughts = ofType(blocks, "thinking");
    if (!wantsReasoningBack(model)) {
      if (thoughts.some((block) => block.signature !== signature(earlier))) return `${at}: a stale thinking block`;
    } else if (ofType(blocks, "tool_use").length && !thoughts.length) return `${at}: a call without its reasoning`;
    unanswered = ofType(blocks, "tool_use").map((block) => block.id);
    if (earlier.some((block) => unanswered.includes(block.id))) return `${at}: tool_use ids must be unique`;
    earlier.push(...blocks);
  }
}

function answer(response, body, { blocks, tokens = tokensIn(body), cached = false }) {
  const signed = () => signature(body.messages.flatMap(blocksOf));
  const content = blocks.map((block) => (block.type === "thinking" ? { ...block, signature: signed() } : block));
  const usage = {
    input_tokens: cached ? 0 : tokens,
    output_tokens: 20,
    cache_creation_input_tokens: cached ? tokens : 0,
    cache_read_input_tokens: 0,
  };
  const message = { id: newId("msg"), type: "message", role: "assistant", model: body.model, usage };
  const end = { stop_reason: ofType(content, "tool_use").length ? "tool_use" : "end_turn", stop_sequence: null };
  if (!body.stream) return respond(response, 200, { ...message, content, ...end });
  const events = [
    { type: "message_start", message: { ...message, content: [], stop_reason: null, stop_sequence: null } },
    ...content.flatMap(blockEvents),
    { type: "message_delta", delta: end, usage },
    { type: "message_stop" },
  ];
  const stream = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
  respond(response, 200, stream, { "content-type": "text/event-stream" });
}

function blockEvents(block, index) {
  const [empty, ...deltas] = {
    text: [{ text: "" }, { type: "text_delta", text: block.text }],
    tool_use: [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }],
    thinking: [
      { thinking: "", signature: "" },
      { type: "thinking_delta", thinking: block.thinking },
      { type: "signature_delta", signature: block.signature },
    ],
  }[block.type === "server_tool_use" ? "tool_use" : block.type] ?? [{}]; // A server tool's result comes whole.
  return [
    { type: "content_block_start", index, content_block: { ...block, ...empty } },
    ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
    { type: "content_block_stop", index },
  ];
}
