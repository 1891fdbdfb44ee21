// Other agents' tools: in a request, in `fjcd compact` and `eval`, and later in the archive.

import assert from "node:assert/strict";
import { test } from "node:test";
import { compact, daemon } from "../support/daemon.mjs";
import { conversation, filler, pair, transcriptOf, user } from "../support/rows.mjs";
import { sandbox } from "../support/sandbox.mjs";

const FILE = "/app/config.py";
const TOOLS = { open_doc: { kind: "read", path: "doc" } };
const [three, ten] = [3, 10].map((count) => `max_retry_count = ${count}`);

function rowsWith(name, calls) {
  const rows = conversation({ id: `${name}_` });
  rows.splice(1, 0, ...calls.flatMap((call, at) => pair(`${name}${at}`, ...call)));
  return rows;
}

const OWN = rowsWith("own", [["open_doc", { doc: FILE }, filler("doc")]]);

const AGENTS = {
  pi: {
    read: (lines, offset) => ["read", { path: FILE, offset }, lines.join("\n")],
    edit: (oldText, newText) => ["edit", { path: FILE, edits: [{ oldText, newText }] }, "Replaced."],
  },
  OpenCode: {
    read(lines, offset) {
      const numbered = lines.map((line, at) => `${(offset ?? 1) + at}: ${line}`).join("\n");
      const text = `<path>${FILE}</path>\n<type>file</type>\n<content>\n${numbered}\n\n(End of file)\n</content>`;
      return ["read", { filePath: FILE, offset }, text];
    },
    edit: (oldString, newString) => ["edit", { oldString, newString, filePath: FILE }, "Edited."],
  },
};

for (const [agent, { read, edit }] of Object.entries(AGENTS)) {
  test(`hints follow a line through ${agent}'s reads and edits`, async (t) => {
    const box = await daemon(t);
    const cases = [
      [[read(["a", three], 40)], [`41: ${three}`]],
      [
        [read(["a", three]), edit("= 3", "= 10")],
        [`2 (old): ${three}`, `now: ${ten}`],
      ],
      [[read(["a", "b", three]), read(["a"])], [`3 (old): ${three}`]],
      [[edit(ten, three), read([ten])], [`1: ${ten}`]],
    ];
    for (const [at, [calls, expected]] of cases.entries()) {
      const sessionId = `s${at}`;
      await compact(box, { sessionId, messages: rowsWith(sessionId, calls), options: { keepBudget: 0 } });
      const { text } = (await box.post("/v1/hint", { sessionId, prompt: "What is max_retry_count?" })).json;
      const lines = [...text.matchAll(/^ {2}(.*)$/gm)].map(([, line]) => line);
      assert.deepEqual(lines, expected, text);
    }
  });

  test(`search and recall give ${agent}'s lines their numbers in the file`, async (t) => {
    const box = await daemon(t);
    const calls = [read(["first", three, "7\tlast"], 40), edit(three, ten)];
    await compact(box, { messages: rowsWith("s", calls), options: { keepBudget: 0 } });
    const { hits } = (await box.post("/v1/search", { sessionId: "s", query: "max_retry_count" })).json;
    const [ofRead, ofEdit] = ["read", "edit"].map((tool) => hits.find((hit) => hit.tool === tool));
    assert.deepEqual([ofRead.target, ofEdit.target], [FILE, FILE]);
    assert.deepEqual([ofRead.lines[0].number, ofRead.lines[0].text], [41, three]);
    assert.match(ofEdit.lines[0].text, /= 3 \[old: this edit removed it\]/);
    const recall = async (more) => (await box.post("/v1/tool", { sessionId: "s", ref: ofRead.ref, ...more })).json.text;
    assert.match(
      await recall({ lines: "41" }),
      /has 3 lines\. The first is line 40\.\n\n(41: )?max_retry_count = 3\n+</,
    );
    assert.match(await recall({ query: "last" }), /\n42: 7\tlast\n/);
  });
}

test("the answer names an unknown tool until `tools` describes it", async (t) => {
  const box = await daemon(t);
  const request = { messages: OWN, options: { neverCut: ["*.py"] } };
  const definitions = [{ name: "open_doc", input_schema: {} }, { type: "function" }];
  for (const tools of [undefined, null, definitions]) {
    const { unrecognisedTools, decisions } = await compact(box, { ...request, tools });
    assert.deepEqual([unrecognisedTools, decisions[0].action === "keep"], [["open_doc"], false]);
  }
  const { unrecognisedTools, decisions } = await compact(box, { ...request, tools: TOOLS });
  assert.deepEqual([unrecognisedTools, decisions[0].why], [undefined, "matches neverCut"]);
});

test("a bad description is refused with its place and cause", async (t) => {
  const box = await daemon(t);
  for (const [tools, error] of [
    ["read", /^tools: .*expected an object of descriptions/],
    [{ mine: "read" }, /^tools\.mine: .*expected a description such as/],
    [{ mine: {} }, /^tools\.mine: missing field `kind`/],
    [{ mine: { kind: "reed" } }, /^tools\.mine\.kind: unknown variant `reed`, expected one of `read`.*`other` at/],
    [{ mine: { kind: "read", file: "doc" } }, /^tools\.mine\.file: unknown field `file`, expected one of/],
    [{ mine: { kind: "read", path: 1 } }, /^tools\.mine\.path: .*expected a string/],
    [{ mine: { kind: "read", path: "" } }, /^tools: mine: `path` is empty/],
    [{ mine: { kind: "read", command: "line" } }, /^tools: mine: a tool of this kind has no `command`/],
    [{ mine: { kind: "edit", oldText: "a", newText: "a" } }, /^tools: mine: `newText` names the same key/],
  ]) {
    const { status, json } = await box.post("/v1/compact", { messages: OWN, tools });
    assert.equal(status, 400);
    assert.match(json.error, error);
  }
});

test("`fjcd compact` names unknown tools, and takes descriptions from the file or the flag", async (t) => {
  const box = sandbox(t);
  const file = (name, value) => box.write(name, `\uFEFF${JSON.stringify(value)}\r\n`);
  const unrecognised = async (...args) =>
    JSON.parse((await box.fjcd(["compact", "--json", ...args])).stdout).unrecognisedTools;
  const rows = file("rows.json", OWN);
  assert.match((await box.fjcd(["compact", rows])).stdout, /\nTools not recognised: open_doc\. /);
  assert.deepEqual(await unrecognised(file("pasted.json", { messages: OWN, tools: [{}] })), ["open_doc"]);
  assert.equal(await unrecognised(file("request.json", { messages: OWN, tools: TOOLS })), undefined);
  assert.equal(await unrecognised(rows, "--tools", file("tools.json", TOOLS)), undefined);
  for (const [args, error] of [
    [[file("bad.json", { messages: OWN, tools: { mine: {} } })], /bad\.json: tools\.mine: missing/],
    [[rows, "--tools", file("list.json", [])], /list\.json: it is a list/],
  ]) {
    const { code, stderr } = await box.fjcd(["compact", ...args]);
    assert.notEqual(code, 0);
    assert.match(stderr.replace(/\s+/g, " "), error);
  }
});

test("`fjcd eval` counts the edits of a described tool", async (t) => {
  const box = sandbox(t);
  const step = (_, at) => [
    ...pair(`r${at}`, "open_doc", { doc: `/${at}` }, filler(`f${at}`)),
    ...pair(`e${at}`, "amend", { doc: `/${at - 4}`, was: filler(`f${at - 4}`, 1), now: "" }, "ok"),
  ];
  const session = box.write("s.jsonl", transcriptOf([user("Tidy up."), ...Array.from({ length: 50 }, step).flat()]));
  const amend = { kind: "edit", path: "doc", oldText: "was", newText: "now" };
  const tools = box.write("tools.json", JSON.stringify({ ...TOOLS, amend }));
  const edits = async (...args) =>
    JSON.parse((await box.fjcd(["eval", session, "--json", ...args])).stdout).policies.local.edits.of;
  assert.equal(await edits(), 0);
  assert.ok((await edits("--tools", tools)) > 0);
});
