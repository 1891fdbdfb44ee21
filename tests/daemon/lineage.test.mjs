// Whose past is whose: forks, rewinds, strangers and other projects.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { compact, daemon } from "../support/daemon.mjs";
import { assistant, conversation, filler, pair, user } from "../support/rows.mjs";

const project = "/work/shop";
const KEY = "aB3dE5gH7jK9mN1pQ2sT4vW6";
const talk = (name) => [1, 2, 3].flatMap((at) => [user(`Question ${name}${at}?`), assistant("Done.")]);
/** A turn in which a command prints `migration_NAME`. The second call is one that no prune drops. */
const turn = (name, id = `toolu_01Hq7${name}Zx9`) => [
  user(`<task>Do ${name}.</task>`),
  ...pair(id, "Bash", { command: "make" }, `${filler(name)}\napplied migration_${name}`),
  ...pair(`${id}S`, "Skill", { skill: "deploy" }, "Loaded."),
  assistant("Done."),
];

async function prune(box, sessionId, messages, request) {
  return (await compact(box, { sessionId, project, messages, options: { keepBudget: 0 }, ...request })).messages;
}

const tool = async (box, request) => (await box.post("/v1/tool", { project, ...request })).json.text;

/** The migrations that a conversation's search finds, which have to be those that its hints show. */
async function past(box, sessionId, messages) {
  const names = (text = "") => [...new Set(text.match(/(?<=applied migration_)\w+/g))].sort();
  const found = names(await tool(box, { sessionId, messages, query: "applied" }));
  const hinted = [];
  for (const name of ["a", "b", "c", "d"]) {
    const request = { sessionId, project, messages, prompt: `Was migration_${name} run?` };
    hinted.push(...names((await box.post("/v1/hint", request)).json.text));
  }
  assert.deepEqual(hinted, found);
  return found.join("");
}

test("a rewind takes back what was archived of the turns that it takes back, for good", async (t) => {
  const box = await daemon(t);
  const pruned = await prune(box, "s", [...turn("a"), ...turn("b"), ...talk("x")]);
  assert.equal(await past(box, "s", pruned), "ab");
  const rewound = pruned.slice(
    0,
    pruned.findIndex(({ text }) => text === "<task>Do b.</task>"),
  );
  assert.equal(await past(box, "s", rewound), "a");
  const retried = [...rewound, user("<task>Do b.</task>"), ...turn("c").slice(1), ...talk("x")];
  assert.equal(await past(box, "s", await prune(box, "s", retried)), "ac");
  assert.equal(await past(box, "s", pruned), "ab");
  const wide = await tool(box, { sessionId: "s", messages: rewound, query: "migration_b", scope: "project" });
  assert.match(wide, /from another branch or agent of this session\] ref/);
});

test("a fork has its parent's past up to where they parted, and neither has the other's since", async (t) => {
  const box = await daemon(t);
  const shared = await prune(box, "parent", [...turn("a"), ...talk("x")]);
  const fork = await prune(box, "fork", [...shared, ...turn("b"), ...talk("y")]);
  const parent = await prune(box, "parent", [...shared, ...turn("c"), ...talk("y")]);
  assert.deepEqual([await past(box, "fork", fork), await past(box, "parent", parent)], ["ab", "ac"]);
  assert.equal(await past(box, "sibling", [...shared, ...turn("d")]), "a");
  assert.equal(await past(box, "grandchild", fork), "ab");
  assert.equal(await past(box, "stranger", [...turn("d"), ...talk("x")]), "");
});

test("a fork from before any prune sees nothing that its parent did later", async (t) => {
  const box = await daemon(t);
  const start = [user("Load."), ...pair("toolu_01Aa9Bb8Cc7", "Skill", { skill: "x" }, "Loaded."), assistant("Done.")];
  await prune(box, "parent", [...start, ...turn("b"), ...talk("x")]);
  assert.equal(await past(box, "fork", [...start, ...talk("y")]), "");
});

test("the past goes on through summaries and undos", async (t) => {
  const box = await daemon(t);
  const first = await prune(box, "s", [...turn("a"), ...talk("x")]);
  const { notice } = await compact(box, {
    sessionId: "s",
    project,
    messages: [...first, ...turn("b")],
    fallback: "asked",
  });
  const summarised = [user("This session is being continued from a summary."), user(notice)];
  const second = await prune(box, "s", [...summarised, ...turn("c"), ...turn("d"), ...talk("y")]);
  assert.equal(await past(box, "s", second), "abcd");
  assert.equal(
    await past(
      box,
      "fork",
      second.slice(
        0,
        second.findIndex(({ text }) => text === "<task>Do d.</task>"),
      ),
    ),
    "abc",
  );
  assert.equal(await past(box, "s", [...summarised, ...turn("c")]), "abc");
  assert.equal(await past(box, "s", first), "a");
});

test("strangers that count their calls from zero share no past, no pins and no images", async (t) => {
  const box = await daemon(t);
  const rows = (name) => [user("Do it."), ...turn(name, "call_0").slice(1), ...talk("x")];
  await box.post("/v1/pins", { sessionId: "one", project, messages: rows("a"), pin: "Bash" });
  const pins = await box.post("/v1/pins", { sessionId: "two", project, messages: rows("b") });
  assert.equal(pins.json.text, "Nothing is pinned.");
  await prune(box, "three", rows("c"));
  assert.equal(await past(box, "two", await prune(box, "two", rows("b"))), "b");

  const shot = async (data) => {
    const messages = conversation({ id: "call_" });
    const media = [{ toolUseId: "call_0", mediaType: "image/png", bytes: 3, data }];
    messages[2].toolResults[0].result = { type: "image" };
    return (await compact(box, { sessionId: data, messages, media, options: { keepBudget: 0 } })).decisions[0].ref;
  };
  const refs = { AAAA: await shot("AAAA"), BBBB: await shot("BBBB") };
  for (const [data, ref] of Object.entries(refs)) {
    assert.equal((await box.post("/v1/recall", { ref })).json.media[0].data, data);
  }
});

test("another session's text is labelled and masked, and another project's is refused", async (t) => {
  const box = await daemon(t);
  const messages = [
    user("Look."),
    ...pair("toolu_01Env7x9Qz", "Bash", { command: "env" }, `${filler("x")}\nSTRIPE=${KEY}`),
    ...talk("x"),
  ];
  const { decisions, messages: pruned } = await compact(box, {
    sessionId: "s",
    project,
    messages,
    options: { keepBudget: 0 },
  });
  const { ref } = decisions[0];
  assert.ok((await tool(box, { sessionId: "s", messages: pruned, ref })).includes(KEY));
  for (const request of [{ ref }, { query: "STRIPE", scope: "project" }]) {
    assert.match(await tool(box, { sessionId: "other", ...request }), /from another session.*STRIPE=\[masked\]/s);
  }
  assert.match(await tool(box, { sessionId: "other", query: KEY.slice(0, 9), scope: "project" }), /^Nothing/);
  for (const elsewhere of ["/work/bank", undefined]) {
    assert.match(await tool(box, { sessionId: "other", project: elsewhere, ref }), /^\w+ is from another project/);
  }
});

test("a purge leaves nothing of the session in any file or in the status", async (t) => {
  const box = await daemon(t);
  const where = { sessionId: "session-to-forget", project: "/work/project-to-forget" };
  await box.post("/v1/turn", { ...where, context: { tokens: 10, window: 100 } });
  await box.post("/v1/pins", { ...where, messages: conversation(), pin: "pin-to-forget" });
  await compact(box, { ...where, fallback: "reason-to-forget" });
  await compact(box, { sessionId: "kept" });
  assert.equal((await box.fjcd(["purge", where.sessionId])).code, 0);

  const status = (await box.get("/v1/status")).json;
  assert.deepEqual([status.compactions.map(({ sessionId }) => sessionId), status.totals.compactions], [["kept"], 2]);
  assert.doesNotMatch(JSON.stringify(status), /to-forget/);
  for (const file of readdirSync(box.state, { recursive: true, withFileTypes: true }).filter((it) => it.isFile())) {
    assert.ok(!readFileSync(join(file.parentPath, file.name)).includes("to-forget"), file.name);
  }
  assert.equal((await compact(box, { sessionId: "kept" })).id, 3);
});

test("strangers whose numbered calls differ in a single result stay strangers", async (t) => {
  const box = await daemon(t);
  const pruned = async (sessionId, name) => {
    const messages = conversation({ id: "call_" });
    messages[8].toolResults[0].text += `\napplied migration_${name}`;
    return prune(box, sessionId, messages, { options: { keepBudget: 0.05 } });
  };
  const [one, two] = [await pruned("one", "a"), await pruned("two", "b")];
  await box.post("/v1/pins", { sessionId: "one", project, messages: one, pin: "Read" });
  const pins = async (messages) => (await box.post("/v1/pins", { sessionId: "new", project, messages })).json.text;
  assert.deepEqual([await pins(two), (await pins(one)).slice(0, 5)], ["Nothing is pinned.", "1 pin"]);
  assert.match(await tool(box, { sessionId: "fork", messages: two, query: "applied" }), /^Matches: 1,.*migration_b/s);
});
