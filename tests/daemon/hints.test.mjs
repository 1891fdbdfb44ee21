// A hint is true or absent: it names what the prompt names, and never shows a removed line as current.

import assert from "node:assert/strict";
import { test } from "node:test";
import { compact, daemon } from "../support/daemon.mjs";
import { conversation, filler, pair, resultsOf } from "../support/rows.mjs";

const FILE = "/app/config.py";
const numbered = (text) =>
  text
    .split("\n")
    .map((line, at) => `${at + 1}\t${line}`)
    .join("\n");
const read = (text, file_path = FILE) => ["Read", { file_path }, numbered(text)];
const part = (old_string, new_string) => ({ old_string, new_string });
const edit = (old, now, file_path = FILE) => ["Edit", { file_path, ...part(old, now) }, "Updated successfully."];
const write = (content) => ["Write", { file_path: FILE, content }, "Written."];
const cat = (text) => ["Bash", { command: "cat config.py" }, text];
const failed = ([tool, input]) => [tool, input, "String to replace not found.", true];
const [three, ten, twenty] = [3, 10, 20].map((count) => `max_retry_count = ${count}`);

function rowsWith(sessionId, calls) {
  const rows = conversation({ id: `${sessionId}_` });
  rows.splice(1, 0, ...calls.flatMap((call, at) => pair(`${sessionId}${at}`, ...call)));
  return rows;
}

/** The hint's lines without their calls' titles. */
async function hinted(box, request) {
  const { text = "" } = (await box.post("/v1/hint", { prompt: "What is max_retry_count?", ...request })).json;
  return [...text.matchAll(/^ {2}(.*)$/gm)].map(([, line]) => line);
}

const CASES = {
  "an edit": [
    [read(three), edit(three, ten)],
    [`new: ${ten}`, `old: ${three}`],
  ],
  "two edits": [
    [edit(three, ten), edit(ten, twenty)],
    [`new: ${twenty}`, `old: ${ten}`],
  ],
  "an edit that is taken back": [
    [read(three), edit(three, ten), edit(ten, three)],
    [`new: ${three}`, `old: ${ten}`],
  ],
  "an edit of the value alone": [
    [read(three), edit("= 3", "= 10")],
    [`1 (old): ${three}`, `now: ${ten}`],
  ],
  "an edit that starts in the line": [
    [read(`${three}\nb = 1`), edit("= 3\nb = 1", "= 4\nb = 2")],
    [`1 (old): ${three}`],
  ],
  "a value that grows": [[edit(three, "max_retry_count = 30")], ["new: max_retry_count = 30", `old: ${three}`]],
  "a deletion": [[read(three), edit(`${three}\n`, "")], [`old: ${three}`]],
  "an edit of several parts": [
    [["MultiEdit", { file_path: FILE, edits: [part(three, ten), part(ten, twenty)] }, "Applied."]],
    [`new: ${twenty}`, `old: ${ten}`, `old: ${three}`],
  ],
  "a write": [[read(three), write(`# Limits\n${ten}`)], [`2: ${ten}`]],
  "a write without the name": [[read(three), write("# Nothing")], [`1 (old): ${three}`]],
  "a failed edit": [[read(three), failed(edit(three, ten)), failed(write(twenty))], [`1: ${three}`]],
  "a later read": [[edit(three, ten), read(twenty)], [`1: ${twenty}`]],
  "a read after a value grew": [[edit(ten, three), edit(three, `${three}0`), read(`${three}0`)], [`1: ${three}0`]],
  "a read of a file that shrank": [[read(`a\nb\nc\n${three}`), read("a")], [`4 (old): ${three}`]],
  "a later read of a part": [[read(three), ["Read", { file_path: FILE, limit: 5 }, numbered(ten)]], [`1: ${ten}`]],
  "output before an edit of the value alone": [[cat(three), edit("= 3", "= 10")], [`1 (old): ${three}`]],
  "output before a write": [[cat(three), write("retries = 10")], [`1 (old): ${three}`]],
  "output before a read of another value": [[cat(three), read(ten)], [`1: ${ten}`]],
  "an edit of another file": [[read(three), edit("= 3", "= 10", "/app/other.py")], [`1: ${three}`]],
  "a search before an edit": [
    [read(three), ["Grep", { pattern: "retry" }, `config.py:1:${three}`], write("# Nothing")],
    [`1 (old): config.py:1:${three}`],
  ],
  "output that only its command ties to the name": [
    [["Bash", { command: "./get max_retry_count" }, "retries = 3"], edit("retries = 3", "retries = 4")],
    ["input 1: command: ./get max_retry_count"],
  ],
  "output of a line that one of two files lost": [
    [
      read(three, "/a.py"),
      read(three, "/b.py"),
      edit("= 3", "= 4", "/a.py"),
      ["Grep", {}, `a.py:${three}\nb.py:${three}`],
    ],
    [`1 (old): a.py:${three}`, "now: max_retry_count = 4", `2: b.py:${three}`, `1: ${three}`],
  ],
  "a search of a file that was never read": [
    [["Grep", { pattern: "retry" }, `config.py:1:${three}`], edit("count = 3", "count = 4")],
    [`1 (old): config.py:1:${three}`],
  ],
  "a diff after an edit": [
    [edit(three, ten), ["Bash", { command: "git diff" }, `-${three}\n+${ten}`]],
    [`1 (old): -${three}`, `2: +${ten}`, `new: ${ten}`, `old: ${three}`],
  ],
};

for (const [how, ending] of Object.entries({
  prune: { options: { keepBudget: 0 } },
  summary: { fallback: "asked for" },
})) {
  test(`after a ${how}, a hint has the newest value and marks old lines`, async (t) => {
    const box = await daemon(t);
    for (const [name, [calls, expected]] of Object.entries(CASES)) {
      const scope = { sessionId: name, project: `/${name}` };
      await compact(box, { ...scope, messages: rowsWith(name, calls), ...ending });
      assert.deepEqual(await hinted(box, scope), expected, name);
    }
  });
}

test("output that is archived later than the edit after it is still the older", async (t) => {
  const box = await daemon(t);
  const output = ["Bash", { command: "cat config.py" }, three];
  const messages = rowsWith("s", [output, edit(three, `${ten}\n${filler("new", 20)}`)]);
  const first = await compact(box, { messages, options: { keepBudget: 0, neverCut: ["Bash"] } });
  assert.equal(resultsOf(first.messages)[0].text, three);
  await compact(box, { messages: first.messages, fallback: "asked for" });
  assert.deepEqual(await hinted(box, { sessionId: "s" }), [`new: ${ten}`, `old: ${three}`]);
});

test("an edit that is still in the conversation outdates archived lines", async (t) => {
  const box = await daemon(t);
  await compact(box, { messages: rowsWith("s", [read(three)]), options: { keepBudget: 0 } });
  const [tool, input] = edit("= 3", "= 10");
  const calls = [{ tool_use_id: "live", tool, input }];
  assert.deepEqual(await hinted(box, { sessionId: "s", calls }), [`1 (old): ${three}`, `now: ${ten}`]);
  assert.equal((await box.post("/v1/hint", { sessionId: "s", prompt: "x", calls: [1] })).status, 400);
});

test("a hint goes by whole names", async (t) => {
  const box = await daemon(t);
  const longer = [
    "order_1234",
    "reorder_123",
    "order_123_b",
    "v10.2.3.4",
    "web-api-7-old",
    "src/main.tsx",
    "old-src/main.ts",
  ];
  const whole = ['{"log":"sent\\norder_123"}', "订单order_123已发货", "app/src/main.ts:4", "is v10.2.3."];
  const calls = [longer, whole].map((lines) => ["Bash", { command: "./list" }, lines.join("\n")]);
  const prompt = "See order_123, v10.2.3, web-api-7 and src/main.ts";
  await compact(box, { messages: rowsWith("s", calls.slice(0, 1)), options: { keepBudget: 0 } });
  assert.deepEqual(await hinted(box, { sessionId: "s", prompt }), []);
  await compact(box, { messages: rowsWith("s", calls), options: { keepBudget: 0 } });
  assert.deepEqual(
    await hinted(box, { sessionId: "s", prompt }),
    whole.map((line, at) => `${at + 1}: ${line}`),
  );
});
