// The trigger, the shapes of a compaction, and the limits.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { compact, daemon } from "../support/daemon.mjs";
import { jevStub } from "../support/jev.mjs";
import { conversation, proseOf, user } from "../support/rows.mjs";
import { BIN_DIR, REPOSITORY, sandbox } from "../support/sandbox.mjs";
import { needs } from "../support/system.mjs";
import { gate, until } from "../support/wait.mjs";

async function turn(box, tokens, context, more) {
  return (await box.post("/v1/turn", { sessionId: "s", context: { tokens, window: 200_000, ...context }, ...more }))
    .json;
}

test("a session compacts at 60%, and not again until it has really grown", async (t) => {
  const box = await daemon(t);
  const asked = [];
  for (const tokens of [100_000, 119_999, 120_000, 120_000, 121_000, 130_000])
    asked.push((await turn(box, tokens)).compact);
  assert.deepEqual(asked, [false, false, true, false, false, true]);
});

test("the trigger is the option's share, or 90% of the host's threshold if that comes first", async (t) => {
  const box = await daemon(t);
  assert.equal((await turn(box, 1, { window: 1_000_000, threshold: 367_000 })).session.trigger, 330_300);
  assert.equal(
    (await turn(box, 1, { threshold: 167_000 }, { options: { compactAtPercent: 40 } })).session.trigger,
    80_000,
  );
  assert.equal((await turn(box, 190_000, {}, { passive: true })).compact, false);
});

test("growth gives the turns left, and after a compaction the size is an estimate", async (t) => {
  const box = await daemon(t);
  for (const tokens of [60_000, 70_000]) await turn(box, tokens);
  const { growthPerTurn, turnsLeft } = (await turn(box, 80_000)).session;
  assert.deepEqual([growthPerTurn, turnsLeft], [10_000, 4]);

  const { stats } = await compact(box, { context: { tokens: 80_000, window: 200_000, overhead: 20_000 } });
  const { compact: again, session } = await turn(box, undefined);
  assert.deepEqual([again, session.estimated, session.tokens], [false, true, stats.tokensAfter]);
  assert.ok(stats.tokensAfter > 20_000 && stats.tokensAfter < 40_000);
});

test("a count that has not changed is no turn, and a forecast of hundreds of turns is left out", async (t) => {
  const box = await daemon(t);
  const turnsLeft = async (tokens) => (await turn(box, tokens, {}, { passive: true })).session.turnsLeft;
  await turn(box, 60_000);
  assert.equal(await turnsLeft(60_010), null);
  assert.deepEqual([await turnsLeft(80_000), await turnsLeft(80_000), await turnsLeft(80_000)], [7, 7, 7]);
});

test("only messages is required, and the answer is that of fjcd compact", async (t) => {
  const box = await daemon(t);
  const messages = conversation().map((row, at) => ({ ...row, handle: `h${at}` }));
  const { id, ...answer } = (await box.post("/v1/compact", { messages })).json;
  assert.deepEqual(answer, (await box.fjcd(["compact", "-", "--json"], { input: messages })).json);
  assert.deepEqual([id, answer.messages[0], proseOf(answer.messages)], [1, messages[0], proseOf(messages)]);

  const slots = (await compact(box, { messages, byIndex: true })).messages;
  assert.deepEqual(
    slots.map((slot) => messages[slot] ?? slot),
    answer.messages,
  );
});

test("precompute has no side effect", async (t) => {
  const [box, jev] = [await daemon(t), await jevStub(t)];
  assert.equal((await compact(box, { trigger: "precompute", options: jev.options })).outcome, "fallback");
  assert.deepEqual([jev.connections, (await box.get("/v1/status")).json.totals.compactions], [0, 0]);
});

test("a request that makes no sense gets a 4xx that names the cause", async (t) => {
  const [box, messages] = [await daemon(t), conversation()];
  for (const [route, body, status, cause] of [
    ["compact", "{", 400, /EOF/],
    ["compact", {}, 400, /missing field `messages`/],
    ["compact", { messages: [{ role: "user" }] }, 400, /messages\[0\]: missing field `text`/],
    ["compact", { messages, options: { keepThreshold: 1.01 } }, 400, /keepThreshold must be from 0 to 1/],
    ["compact", { messages, options: { preserveRecentMessages: -1 } }, 400, /options\.preserveRecentMessages/],
    ["compact", { messages, options: { judge: "me" } }, 400, /options\.judge/],
    ["turn", { sessionId: "s" }, 400, /context/],
    ["search", { query: " " }, 400, /blank/],
    ["recall", { ref: "../../etc" }, 400, /no reference/],
    ["purge", {}, 400, /either/],
    ["health", {}, 405, /another method/],
    ["nothing", {}, 404, /no such route/],
  ]) {
    const answer = await box.post(`/v1/${route}`, body);
    assert.match(answer.json.error, cause);
    assert.equal(answer.status, status);
  }
});

test("half a surrogate pair does not fail a request", async (t) => {
  const { messages } = await compact(await daemon(t), { messages: [user("cut \ud83d"), ...conversation()] });
  assert.equal(messages[0].text, "cut \ufffd");
});

test("past a limit a request is refused, under a cap on memory and time", needs("prlimit"), async (t) => {
  const box = sandbox(t);
  box.spawn("prlimit", [`--data=${700 << 20}`, "--cpu=20", join(BIN_DIR, "fjcd"), "serve"]);
  const pid = await until("the daemon", () => box.pid());
  const refusal = async (body, options) => {
    const { status, json } = await box.post("/v1/compact", body, options);
    return `${status} ${json.error}`;
  };
  assert.match(await refusal("", { headers: { "content-length": 1 << 30 } }), /413 .*limit of 128 MiB/);
  assert.match(await refusal({ messages: Array(2_000_000).fill(user("")) }), /413 .*limit of 100000 messages/);
  const deep = `{"messages": [{"role": "user", "text": "", "x": ${"[".repeat(1e6)}${"]".repeat(1e6)}}]}`;
  assert.match(await refusal(deep), /400 .*limit of 128 levels/);
  assert.match((await box.hook("compact", Buffer.alloc(129 << 20, " "))).stderr, /limit of 128 MiB/);
  assert.deepEqual([(await compact(box)).outcome, await box.pid()], ["pruned", pid]);
});

test("jobs past the limit are refused, and those that wait hold up no other route", async (t) => {
  const held = gate();
  const [box, jev] = [await daemon(t, "jev_deadline_seconds = 120"), await jevStub(t, { fault: () => held })];
  const waiting = Array.from({ length: 64 }, () => compact(box, { options: jev.options }));
  await until("64 jobs", async () => (await box.get("/v1/health")).json.jobs === 64);
  const { status, json } = await box.post("/v1/compact", { messages: [] });
  assert.deepEqual([status, json.error], [429, "the daemon has reached its limit of 64 requests at once"]);
  assert.equal((await turn(box, 5)).session.tokens, 5);
  assert.equal((await box.post("/v1/search", { query: "filler" })).json.total, 0);
  held.open();
  assert.ok((await Promise.all(waiting)).every(({ outcome }) => outcome === "pruned"));
});

test("docs/openapi.json is what the wire types generate, and every route in it answers", async (t) => {
  const box = await daemon(t);
  const { stdout, json } = await box.fjcd(["schema"]);
  assert.equal(
    readFileSync(join(REPOSITORY, "docs/openapi.json"), "utf8"),
    stdout,
    "run `fjcd schema > docs/openapi.json`",
  );
  for (const [path, operations] of Object.entries(json.paths)) {
    const { text } = await box.call(Object.keys(operations)[0].toUpperCase(), path.replace("{id}", "1"));
    assert.doesNotMatch(text, /no such route|another method/, path);
  }
});

for (const [program, example] of [
  [process.execPath, "compact.mjs"],
  ["python3", "compact.py"],
]) {
  test(`examples/${example} prunes a Messages array and fetches a cut result`, async (t) => {
    const { code, stdout, stderr } = await (await daemon(t)).run(program, [join(REPOSITORY, "examples", example)]);
    assert.equal(code, 0, stderr);
    assert.equal(stdout.includes("The model picked 1 passage"), example === "compact.mjs");
    assert.match(stdout, /^fjcd pruned \d+% .*\nThe log's last line is still to be had: request 499 took 499 ms\n$/);
  });
}

test("an expired cache is answered with a prune past half the trigger, once, and is no turn", async (t) => {
  const box = await daemon(t);
  const report = async (tokens, more) =>
    (await box.post("/v1/turn", { sessionId: "s", context: { tokens, window: 200_000 }, ...more })).json;
  const expired = { cacheExpired: true, passive: true };
  await report(40_000);
  assert.ok(!(await report(40_000, expired)).prune);
  assert.ok(!(await report(100_000)).prune);
  assert.ok(!(await report(100_000, { ...expired, options: { pruneWhenIdle: false } })).prune);

  const { prune, compact, session } = await report(100_000, expired);
  assert.deepEqual([prune, compact, session.growthPerTurn], [true, false, 60_000]);
  assert.ok(!(await report(100_000, expired)).prune);
});
