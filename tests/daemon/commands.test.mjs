// Pins and undo, over the socket.

import assert from "node:assert/strict";
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { compact, daemon } from "../support/daemon.mjs";
import { assistant, call, callsOf, conversation, filler, result, resultsOf, user } from "../support/rows.mjs";

const scope = { sessionId: "s", project: "/work/shop" };
const hostOf = (rows, version = "2.1.358") => ({
  version,
  view: resultsOf(rows).map(({ tool_use_id }) => ({ kind: "result", id: tool_use_id })),
});
const pins = (box, request) => box.post("/v1/pins", { ...scope, messages: conversation(), ...request });
const pinnedIn = ({ decisions }) => decisions.filter(({ why }) => why === "pinned").map((it) => it.tool_use_id);

async function undo(box, messages, version) {
  const { json } = await box.post("/v1/undo", { ...scope, messages, host: hostOf(messages, version) });
  return { text: json.text, rows: json.messages?.map((slot) => messages[slot] ?? slot) };
}

/** Replies with no to three parallel calls, with and without text, some with a long input. */
function mixed(name) {
  const rows = [user(`Start ${name}.`)];
  for (let at = 0; at < 24; at++) {
    const ids = Array.from({ length: at % 4 }, (_, nth) => `${name}_${at}_${nth}`);
    const input = (id) => ({ file_path: `/src/${id}`, ...(at % 5 === 0 && { content: filler(id) }) });
    if (at % 3 === 0 || ids.length === 0) rows.push(assistant(`Step ${at}.`));
    rows.push(...ids.map((id) => call(id, at % 5 === 0 ? "Write" : "Read", input(id))));
    rows.push(...ids.toReversed().map((id) => result(id, filler(id), at === 7)));
    if (ids.length === 0) rows.push(user(`Go on ${at}.`));
  }
  return [...rows, ...conversation({ calls: 0 }).slice(1)];
}

/** What the model reads, however it is split into rows. */
const content = (rows) => ({
  order: rows.flatMap((row) => [...row.text.split("\n\n").filter(Boolean), ...row.toolUses]),
  results: Object.fromEntries(resultsOf(rows).map((it) => [it.tool_use_id, it])),
});

test("undo gives back every call in its place, whatever the budget and the host", async (t) => {
  const box = await daemon(t);
  for (const version of ["2.1.358", "2.1.287"]) {
    for (const keepBudget of [0, 0.02, 0.1, 0.4]) {
      const messages = mixed(`${version}-${keepBudget}`);
      const options = { keepBudget, neverCut: ["*_6_0", "*_11_1", "*_15_2"] };
      const pruned = await compact(box, { ...scope, messages, host: hostOf(messages, version), options });
      const later = [user("And then?"), assistant("That was all.")];
      const { text, rows } = await undo(box, [...pruned.messages, ...later], version);
      assert.match(text, /^Put back/);
      assert.deepEqual(content(rows), content([...messages, ...later]));
    }
  }
  assert.equal((await box.hook("status")).json.totals.summariesAvoided, 0);
});

test("an undo is charged for writing the old history into the cache again", async (t) => {
  const box = await daemon(t);
  const size = { window: 200_000, model: "claude-opus-4-6", cache: { isWarm: true, ttl: "5m" } };
  const before = conversation();
  const asked = {
    ...scope,
    messages: before,
    host: hostOf(before),
    context: { ...size, tokens: 100_000, requests: 1 },
  };
  const { messages, stats } = await compact(box, asked);
  const context = { ...size, tokens: stats.tokensAfter, requests: 2 };
  await box.post("/v1/turn", { ...scope, context });
  const saving = async () => (await box.get("/v1/status")).json.saving;
  const earlier = await saving();
  await box.post("/v1/undo", { ...scope, messages, host: hostOf(messages), context });
  assert.equal(earlier - (await saving()), 115_000);
});

test("when pins leave nothing to cut, the reason says so", async (t) => {
  const box = await daemon(t);
  await pins(box, { pin: "Read" });
  assert.equal((await compact(box, scope)).reason, "every old tool call is pinned");
});

test("undo refuses a conversation that is not the prune's, and an archive with a gap", async (t) => {
  const box = await daemon(t);
  const messages = conversation();
  const request = { ...scope, messages, host: hostOf(messages), options: { keepBudget: 0 } };
  await compact(box, request);
  // The second pack borrows its texts from the first.
  const pruned = (await compact(box, request)).messages;
  const other = await undo(box, [user("Another start."), ...pruned.slice(1)]);
  assert.deepEqual(other, {
    rows: undefined,
    text: "Nothing was undone: no prune in the archive matches this conversation.",
  });

  await box.fjcd(["stop"]);
  rmSync(join(box.state, "archive/0000000001.pack"));
  await box.serve();
  const refused = await undo(box, pruned);
  assert.equal(refused.rows, undefined);
  assert.match(refused.text, /Nothing was undone: the archive (lacks|cannot be read)/);
});

test("undo works after a rewind, and the next idle prune waits for growth, also after a restart", async (t) => {
  const box = await daemon(t);
  const messages = conversation();
  const context = { tokens: 90_000, window: 200_000 };
  const pruned = (await compact(box, { ...scope, messages, host: hostOf(messages), context })).messages;
  const { rows } = await undo(box, [...pruned.slice(0, -4), user("Another way.")]);
  assert.deepEqual(resultsOf(rows), resultsOf(messages));

  await box.fjcd(["stop"]);
  await box.serve();
  const isDue = async (tokens) =>
    (await box.post("/v1/turn", { ...scope, context: { ...context, tokens }, cacheExpired: true })).json.prune;
  assert.deepEqual([await isDue(90_000), await isDue(110_000)], [undefined, true]);
});

test("a pin counts the output of a command that the user ran", async (t) => {
  const messages = [user("<bash-input>make</bash-input>"), user(`<bash-stdout>${filler("linker")}</bash-stdout>`)];
  assert.match((await pins(await daemon(t), { messages, pin: "linker" })).json.text, /: 1 call, /);
});

test("pins hold for the main conversation, and for a fork in the same project", async (t) => {
  const box = await daemon(t);
  await pins(box, { pin: "@src/f3.txt" });
  await pins(box, { pin: '"TOOLU_F5 line"' });
  const pinned = async (request) => pinnedIn(await compact(box, { ...scope, messages: conversation(), ...request }));
  assert.deepEqual(await pinned({}), ["toolu_3", "toolu_5"]);
  assert.deepEqual(await pinned({ sessionId: "fork" }), ["toolu_3", "toolu_5"]);
  assert.deepEqual(await pinned({ agentId: "agent" }), []);
  assert.deepEqual(await pinned({ sessionId: "elsewhere", project: "/work/other" }), []);
});

test("a fork made after a summary still has the pins", async (t) => {
  const box = await daemon(t);
  await pins(box, { pin: "f3.txt" });
  const { notice } = await compact(box, { ...scope, messages: conversation(), fallback: "asked" });
  const messages = [user("A summary."), user(notice), ...conversation({ id: "later_" })];
  const pruned = await compact(box, { ...scope, sessionId: "fork", messages });
  assert.deepEqual(pinnedIn(pruned), ["later_3"]);
});

test("a bad pin is refused, and damaged pins are named and cost no prune", async (t) => {
  const box = await daemon(t);
  assert.match((await pins(box, { pin: '""' })).json.error, /the pin is empty/);
  assert.match((await pins(box, { pin: "x".repeat(501) })).json.error, /at most 500 characters/);
  await pins(box, { pin: "Read" });
  const folder = join(box.state, "archive/pins");
  writeFileSync(join(folder, readdirSync(folder)[0]), "{");
  assert.match((await pins(box)).json.error, /\.json is damaged; remove it/);
  const pruned = await compact(box, { ...scope, messages: conversation(), options: { keepBudget: 0 } });
  assert.ok(callsOf(pruned.messages).length < 12);
});
