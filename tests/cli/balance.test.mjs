// What `status` and `show` say that a prune has cost and saved.

import assert from "node:assert/strict";
import { test } from "node:test";
import { compact, daemon } from "../support/daemon.mjs";

const size = { tokens: 100_000, window: 200_000, overhead: 20_000, model: "claude-opus-4-6" };
const warm = { isWarm: true, ttl: "5m" };

const prune = (box, usage, more) => compact(box, { context: { ...size, ...usage }, ...more });
const report = (box, requests, sessionId = "s") => box.post("/v1/turn", { sessionId, context: { ...size, requests } });
const balanceOf = async (box, id) => (await box.fjcd(["show", `${id}`, "--json"])).json.balance;
const printed = async (box, ...args) => (await box.fjcd(args)).stdout;

test("a prune's savings count its own session's requests, and end at the next compaction", async (t) => {
  const box = await daemon(t);
  const { id, stats } = await prune(box, { requests: 10, cache: warm });
  const [freed, rewritten] = [stats.tokensBefore - stats.tokensAfter, stats.tokensAfter - size.overhead];
  const needed = Math.ceil((rewritten * (1.25 - 0.1)) / (freed * 0.1));
  await report(box, 11);
  await report(box, 50, "another");
  assert.match(await printed(box, "status"), new RegExp(`#1 +rewrote ~.*, saved ~.*even in ~${needed - 1} request`));

  // The client has been restarted, and counts from zero.
  await report(box, 2);
  await prune(box, { requests: 40, cache: warm }, { fallback: "a summary" });
  await report(box, 60);
  const balance = {
    id,
    estimated: true,
    tokensFreed: freed,
    tokensRewritten: rewritten,
    requests: 41,
    readsSaved: 41 * freed,
    breaksEvenAfter: needed,
    questionCost: 0,
    saving: Math.round(41 * (freed * 0.1) - rewritten * (1.25 - 0.1)),
    isFinal: true,
  };
  assert.deepEqual(await balanceOf(box, id), balance);
  assert.deepEqual((await box.fjcd(["status", "--json"])).json.balances, [balance]);
  assert.match(
    await printed(box, "show", "1"),
    /estimated tokens\n[\s\S]*41 requests until the\s+next[\s\S]*broke even/,
  );
  assert.doesNotMatch(await printed(box, "show", "2"), /Prompt cache/);
});

test("a cold cache costs nothing, the one-hour cache more, and a preview ends no balance", async (t) => {
  const box = await daemon(t);
  const caches = [{ ...warm, isWarm: false }, warm, { ...warm, ttl: "1h" }];
  for (const cache of caches) await prune(box, { requests: 1, cache });
  await prune(box, { requests: 1, cache: warm }, { preview: true });
  const [hour, minutes, cold] = (await box.fjcd(["status", "--json"])).json.balances;
  assert.deepEqual([cold.tokensRewritten, cold.breaksEvenAfter], [0, 0]);
  assert.ok(hour.breaksEvenAfter > minutes.breaksEvenAfter && !hour.isFinal);
  assert.match(await printed(box, "status"), /#2 .*ended ~\d+ requests short\n +#1 +cold anyway/);
});

test("what is not known is called unknown", async (t) => {
  const box = await daemon(t);
  await prune(box, {});
  await prune(box, { requests: 1, cache: { ...warm, ttl: "1d" } });
  await prune(box, { requests: 1, cache: warm }, { agentId: "helper" });
  const status = await printed(box, "status");
  assert.match(status, /#3 +unknown\n +#2 +rewrote .*break-even unknown\n +#1 +rewrite unknown, savings unknown/);
  assert.match(await printed(box, "show", "3"), /Unknown: a subagent's/);
});

test("a prune breaks even later where reads are cheaper, and the config file can price a model", async (t) => {
  const box = await daemon(t, '[prices."house-model"]\ncache_read = 0.5');
  for (const [model, read] of [
    ["claude-opus-5-6[1m]", 0.05],
    ["claude-fable-5-2", 0.025],
    ["never-heard-of", 0.025],
    ["house-model-v2", 0.5],
  ]) {
    const { id } = await prune(box, { model, requests: 1, cache: warm });
    const { tokensRewritten, tokensFreed, breaksEvenAfter } = await balanceOf(box, id);
    assert.equal(breaksEvenAfter, Math.ceil((tokensRewritten * (1.25 - read)) / (tokensFreed * read)), model);
  }
  box.config('[prices.other]\ncache_read = "cheap"');
  assert.match((await box.fjcd(["eval", "--sessions"])).stderr, /line 2[\s\S]*multiple of the price/);
});

test("the balance includes the question, survives a restart, and turns from a loss into a saving", async (t) => {
  const box = await daemon(t);
  await report(box, 10);
  await box.post("/v1/asked", {
    sessionId: "s",
    usage: { input: 0, cacheRead: 100_000, cacheWrite: 0, output: 1_000 },
  });
  const brief = async () => (await box.post("/v1/brief", { sessionId: "s" })).json.text;
  assert.match(await printed(box, "status"), /lost ~15\.0k input tokens/);
  const { id } = await prune(box, { requests: 10, cache: warm });
  await report(box, 11);
  const before = await balanceOf(box, id);
  assert.equal(before.questionCost, 15_000);
  assert.match(await brief(), /has cost this session/);

  await box.fjcd(["stop"]);
  await box.serve();
  assert.deepEqual(await balanceOf(box, id), before);
  await report(box, 500);
  assert.equal((await balanceOf(box, id)).requests, 490);
  assert.match(await printed(box, "status"), /Pruning has saved ~/);
  assert.match(await brief(), /has saved this session/);
});

test("where the cache is not known, the saving counts the dearest rewrite", async (t) => {
  const box = await daemon(t);
  const { stats } = await prune(box, { requests: 0 });
  await report(box, 100);
  const [freed, rewritten] = [stats.tokensBefore - stats.tokensAfter, stats.tokensAfter - size.overhead];
  const { saving } = (await box.fjcd(["status", "--json"])).json;
  assert.equal(saving, Math.round(100 * (freed * 0.1) - rewritten * (2 - 0.1)));
});

test("a prune that the host has no size for still counts the system prompt and tools", async (t) => {
  const { stats } = await prune(await daemon(t), { tokens: undefined, overhead: 50_000 });
  assert.ok(stats.tokensBefore > stats.tokensAfter && stats.tokensAfter > 50_000);
});
