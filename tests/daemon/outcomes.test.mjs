// What the daemon decides and remembers around a compaction: only what was applied counts.

import assert from "node:assert/strict";
import { test } from "node:test";
import { compact, daemon } from "../support/daemon.mjs";
import { jevStub } from "../support/jev.mjs";
import { assistant, conversation, filler, pair, pick, resultsOf, user } from "../support/rows.mjs";
import { until } from "../support/wait.mjs";

const context = { tokens: 130_000, window: 200_000, requests: 1 };
const hostOf = (rows, version = "2.1.358") => ({
  version,
  view: resultsOf(rows).map(({ tool_use_id }) => ({ kind: "result", id: tool_use_id })),
});
const inHost = (box, messages, request) => compact(box, { messages, host: hostOf(messages), ...request });
const status = async (box) => (await box.get("/v1/status")).json;
const turn = async (box, request) => (await box.post("/v1/turn", { sessionId: "s", context, ...request })).json;
const effects = async (box) => (await status(box)).compactions.map(({ effect }) => effect);

test("a host that compacts again straight after a prune gets the summary", async (t) => {
  const box = await daemon(t);
  const { messages } = await inHost(box, conversation({ calls: 40 }), { options: { keepBudget: 0.6 } });
  const again = [...messages, user("Go on.")];
  const ofSubagent = await inHost(box, again, { trigger: "auto", agentId: "a" });
  assert.equal(ofSubagent.outcome, "pruned");
  const { outcome, reason, notice } = await inHost(box, again, { trigger: "auto" });
  assert.deepEqual([outcome, reason], ["fallback", "the last prune left too little room"]);
  assert.ok(notice);
});

test("a shorter history after a summary or a rewind is pruned", async (t) => {
  const box = await daemon(t);
  const long = [...conversation({ calls: 60 }), user("The newest prompt.")];
  for (const summarises of [true, false]) {
    const { messages } = await inHost(box, long, { options: { keepBudget: 0.6 } });
    if (summarises) await inHost(box, messages, { fallback: "you asked for it" });
    assert.ok(conversation().length < messages.length);
    assert.equal((await inHost(box, conversation(), { trigger: "auto" })).outcome, "pruned");
  }
});

test("a prune that the client rejects leaves the session as it was", async (t) => {
  const box = await daemon(t);
  const first = await compact(box, { context });
  await turn(box, { passive: true });
  const { id } = await compact(box, { context, pruneOnly: true });
  assert.ok((await status(box)).sessions[0].tokens < 100_000);

  await compact(box, { context, pruneOnly: true, fallback: "", rejected: id });
  const { sessions, balances, totals } = await status(box);
  assert.deepEqual([sessions[0].tokens, sessions[0].estimated, totals.compactions], [130_000, false, 1]);
  assert.deepEqual(
    balances.map((balance) => [balance.id, balance.isFinal]),
    [[first.id, false]],
  );
  assert.deepEqual(await effects(box), ["rejected", "pruned"]);
});

test("a preview changes nothing, whatever else the request says", async (t) => {
  const box = await daemon(t);
  const { id, toast, messages } = await inHost(box, conversation());
  const preview = await inHost(box, conversation(), { preview: true, rejected: id });
  await inHost(box, conversation(), { preview: true, rejected: id, fallback: "no" });
  const undo = { sessionId: "s", messages, host: hostOf(messages) };
  assert.ok((await box.post("/v1/undo", { ...undo, preview: true })).json.messages);
  assert.deepEqual(await effects(box), ["pruned"]);

  const measure = /\d+% of the conversation/;
  assert.equal(measure.exec(preview.toast)[0], measure.exec(toast)[0]);
  await box.post("/v1/undo", undo);
  assert.deepEqual(await effects(box), ["undone"]);
});

test("a caller's reason cannot pass for an undo, a rejection or a partial summary", async (t) => {
  const box = await daemon(t);
  const reasons = ["the prune was undone", "the client rejected these cuts", "only the oldest part was summarised"];
  for (const fallback of reasons) await compact(box, { fallback });
  assert.deepEqual(await effects(box), ["summary", "summary", "summary"]);
  assert.equal((await status(box)).totals.compactions, 3);
});

test("a forecast gives the split that the compaction then makes, and logs nothing", async (t) => {
  const box = await daemon(t);
  const talk = (at) => [
    user(`Why ${at}?`),
    ...pair(`t${at}`, "Read", { file_path: "/f" }, "ok"),
    assistant(filler(at)),
  ];
  const prose = { sessionId: "s", context, messages: Array.from({ length: 30 }, (_, at) => talk(at)).flat() };
  const forecast = async (request) => (await box.post("/v1/forecast", request)).json.keptAfter;
  const keptAfter = await forecast(prose);
  assert.equal(await forecast({ ...prose, messages: conversation() }), null);
  assert.equal(await forecast({ ...prose, host: hostOf(prose.messages, "pi 1.10.0") }), null);
  assert.deepEqual(await effects(box), []);
  assert.equal((await compact(box, prose)).kept.after, keptAfter);
});

test("past its threshold pi is always due, since it summarises next", async (t) => {
  const box = await daemon(t);
  const past = { context: { ...context, threshold: 125_000 } };
  assert.deepEqual([(await turn(box, past)).compact, (await turn(box, past)).compact], [true, false]);
  assert.equal((await turn(box, { ...past, hostVersion: "pi 1.10.0" })).compact, true);
});

test("under a data rule, a turn opens no connection to Jev", async (t) => {
  const [box, ruled, free] = [await daemon(t), await jevStub(t), await jevStub(t)];
  await turn(box, { options: ruled.options, dataRules: ["hipaa"] });
  await turn(box, { options: free.options });
  await until("the other connection", () => free.connections > 0);
  assert.equal(ruled.connections, 0);
});

test("a host's prune without picks keeps a little more, unless keepBudget is set", async (t) => {
  const box = await daemon(t);
  const share = async (request) => {
    const { decisions } = await inHost(box, conversation({ calls: 40 }), { preview: true, ...request });
    const sum = (key) => decisions.reduce((total, decision) => total + decision[key], 0);
    return Math.round((100 * sum("charsAfter")) / sum("charsBefore"));
  };
  assert.equal(await share({}), 28);
  assert.equal(await share({ options: { keepBudget: 0.25 } }), 25);
  assert.equal(await share({ picks: pick("toolu_f3", 1, 5) }), 25);
});
