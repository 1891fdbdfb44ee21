// `fjcd compact` and `fjcd eval`, on files as people have them.

import assert from "node:assert/strict";
import { existsSync, readFileSync, truncateSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { jevStub, KEY } from "../support/jev.mjs";
import { assistant, conversation, filler, pair, transcriptOf, user } from "../support/rows.mjs";
import { BIN_DIR, REPOSITORY, sandbox } from "../support/sandbox.mjs";

const FIT = join(BIN_DIR, "examples/fit");
const EXAMPLE = readFileSync(join(REPOSITORY, "examples/session.jsonl"), "utf8");

/** Reads files, and later edits a line and uses a name that only those reads had. */
function longSession(name) {
  const source = (at) => `${filler(`${name}${at}`, 100)}\nfunction handle_${name}_${at}(request) {`;
  const step = (at) => [
    ...pair(`${name}r${at}`, "Read", { file_path: `/src/${at}.js` }, source(at)),
    ...pair(`${name}g${at}`, "Bash", { command: `grep handle_${name}_${at - 5}` }, "none"),
    ...pair(
      `${name}e${at}`,
      "Edit",
      { file_path: `/src/${at - 4}.js`, old_string: source(at - 4).split("\n")[3], new_string: "" },
      "ok",
    ),
    assistant("Done."),
  ];
  return transcriptOf([user("Tidy up."), ...Array.from({ length: 50 }, (_, at) => step(at)).flat()]);
}

test("the bundled example is pruned with no key, no daemon and nothing stored", async (t) => {
  const box = sandbox(t);
  const file = box.write("session.jsonl", EXAMPLE);
  const { code, stdout } = await box.fjcd(["compact", file]);
  assert.match(
    stdout,
    /\nshorten +Bash +cat billing\.log [\s\S]*\nWould prune \d+% of the conversation with the local judge/,
  );
  assert.deepEqual([code, existsSync(box.state), readFileSync(file, "utf8")], [0, false, EXAMPLE]);
});

test("a transcript as people save it gives the same result as a clean one", async (t) => {
  const box = sandbox(t);
  const clean = await box.fjcd(["compact", "-", "--json"], { input: EXAMPLE });
  assert.equal(clean.json.outcome, "pruned");
  for (const input of [
    `\ufeff${EXAMPLE.replaceAll("\n", "\r\n\r\n")}`,
    Buffer.from(`\ufeff${EXAMPLE}`, "utf16le"),
    gzipSync(EXAMPLE),
    `${EXAMPLE}{"type":"assistant","mess`,
  ]) {
    assert.equal((await box.fjcd(["compact", box.write("saved", input), "--json"])).stdout, clean.stdout);
  }
});

test("with no file, it takes the project's newest transcript", async (t) => {
  const box = sandbox(t);
  assert.match((await box.fjcd(["compact"])).stderr, /no transcript for .*\nhint: /);
  const folder = join(box.home, ".claude/projects", box.project.replace(/[^a-zA-Z0-9]/g, "-"));
  box.write(join(folder, "a-newest.jsonl"), EXAMPLE);
  utimesSync(box.write(join(folder, "z-older.jsonl"), EXAMPLE), 1, 1);
  assert.match((await box.fjcd(["compact"])).stdout, /a-newest\.jsonl\n/);
});

test("--show-request prints exactly what is sent, and sends nothing", async (t) => {
  const [box, jev] = [sandbox(t), await jevStub(t)];
  const run = { input: conversation(), env: { TYPESAFE_API_KEY: KEY, TYPESAFE_BASE_URL: jev.url } };
  const shown = await box.fjcd(["compact", "-", "--show-request"], run);
  assert.equal(jev.connections, 0);
  assert.equal((await box.fjcd(["compact", "-", "--json"], run)).json.judge, "jev");
  assert.equal(shown.stdout, `${jev.requests[0].text}\n`);
});

test("bad input gets an error that names the cause, and a hint", async (t) => {
  const box = sandbox(t);
  const [huge, zeros] = [box.write("huge.jsonl", ""), gzipSync(Buffer.alloc(64 << 20))];
  truncateSync(huge, 2 ** 30);
  for (const [args, cause] of [
    [["missing.jsonl"], /cannot read missing\.jsonl: No such file/],
    [[box.write("empty", "")], /the input is empty/],
    [[box.write("notes", "Dear diary\n")], /not a Claude Code transcript/],
    [[huge], /limit of 512 MiB/],
    [[box.write("bomb.gz", Buffer.concat(Array(100).fill(zeros)))], /limit of 512 MiB/],
    [["-", "--keep-threshold", "1.01"], /keepThreshold must be from 0 to 1.*\n.*--keep-threshold/],
  ]) {
    const { code, stdout, stderr } = await box.fjcd(["compact", ...args]);
    assert.match(stderr, cause);
    assert.deepEqual([code, stdout, /^error: .*\nhint: /.test(stderr)], [1, "", true], stderr);
  }
});

test("eval compares policies at equal size on Claude Code's own folder, plots them, and stays local", async (t) => {
  const [box, jev] = [sandbox(t), await jevStub(t)];
  box.write(join(box.home, ".claude/projects/shop/one.jsonl"), longSession("a"));
  box.write(join(box.home, ".claude/projects/shop/broken.jsonl"), "Dear diary");
  const env = { TYPESAFE_API_KEY: KEY, TYPESAFE_BASE_URL: jev.url };
  const { json, stderr } = await box.fjcd(["eval", "--json", "--plot", "plot.svg"], { env });
  const { local, thresholdOnly, newestWhole, headAndTail } = json.policies;
  assert.match(stderr, /warning: cannot use .*broken\.jsonl/);
  assert.ok(local.facts.kept > 0 && local.edits.of > 0 && thresholdOnly.facts.kept === 0);
  for (const { toolText } of [newestWhole, headAndTail])
    assert.ok(Math.abs(toolText.kept / local.toolText.kept - 1) < 0.1);
  assert.equal(readFileSync(join(box.project, "plot.svg"), "utf8").match(/<polyline/g).length, 8);
  assert.match(
    (await box.fjcd(["eval"], { env })).stdout,
    /facts +edits +backed +size\n[\s\S]*\nfjcd, local judge +[\d.]+/,
  );
  assert.equal(jev.connections, 0);
});

test("eval ends with names that would have been lost, each with the call and the line that had it", async (t) => {
  const box = sandbox(t);
  const file = box.write("one.jsonl", longSession("a"));
  const printed = async (budget) => (await box.fjcd(["eval", file, "--keep-budget", budget])).stdout;
  assert.match(await printed("0"), /\nExamples of .*\n( {2}(\S+), from Read \/src\/\d+\.js\n {4}.*\2.*\n)+$/);
  assert.doesNotMatch(await printed("1"), /Examples of/);
});

test("eval compares each real summary with a prune at the same point", async (t) => {
  const box = sandbox(t);
  const boundary = `${JSON.stringify({ type: "system", subtype: "compact_boundary" })}\n`;
  const run = (id, command, output = "ok") => pair(id, "Bash", { command }, output);
  const before = longSession("a") + transcriptOf([assistant("Next: ticket_one, ticket_two and ticket_three.")]);
  const summary = "This session is being continued from a previous conversation. Next: ticket_one.";
  // Of these names, one is new and one is shown again before it is used. The other two had to survive.
  const later = [
    ...run("x", "close ticket_one ticket_two ticket_new", "ticket_three"),
    ...run("y", "close ticket_three"),
  ];
  const pruned = transcriptOf([user(summary), ...run("z", "reopen ticket_new")]);
  const file = box.write("s.jsonl", [before, transcriptOf([user(summary), ...later]), pruned].join(boundary));

  const { summaries } = (await box.fjcd(["eval", file, "--json"])).json;
  assert.equal(summaries.compactions, 1, "the second compaction wrote no summary");
  assert.deepEqual(summaries.summary, { names: { kept: 1, of: 2 }, chars: summary.length });
  assert.deepEqual(summaries.prune.names, { kept: 2, of: 2 });
  assert.ok(summaries.prune.chars > before.length / 10 && summaries.prune.chars < before.length / 3);
  const printed = async (file) => (await box.fjcd(["eval", file])).stdout.replace(/\s+/g, " ");
  assert.match(
    await printed(file),
    /1 real compaction, .* 2 names .* had 50\.0% in 79 characters; .* 100\.0% in [\d.]+k/,
  );
  assert.doesNotMatch(await printed(box.write("plain.jsonl", before)), /summary/);

  const carried = run("c", "show ticket_two");
  const halves = [before + transcriptOf(carried), transcriptOf([user(summary), ...carried, ...later])];
  const { json } = await box.fjcd(["eval", box.write("carried.jsonl", halves.join(boundary)), "--json"]);
  assert.deepEqual(json.summaries.summary.names, { kept: 2, of: 2 }, "what the host carries over counts for it");
});

test("eval --judge jev states the cost first, needs --yes with no terminal, and says what Jev added", async (t) => {
  const [box, jev] = [sandbox(t), await jevStub(t)];
  const args = ["eval", box.write("one.jsonl", longSession("a")), "--judge", "jev", "--base-url", jev.url];
  assert.match((await box.fjcd(args)).stderr, /no key for Jev/);
  const env = { TYPESAFE_API_KEY: KEY };
  const refused = await box.fjcd(args, { env, input: "y\n" });
  assert.match(refused.stderr, /This sends .*nothing was sent.*--yes/s);
  assert.deepEqual([refused.code, jev.connections], [1, 0]);
  const { stdout, stderr } = await box.fjcd([...args, "--yes"], { env });
  assert.match(stderr, new RegExp(`This sends ${jev.requests.length} requests? to .*\\$0\\.\\d+`));
  assert.match(stdout, /\nfjcd with Jev [\s\S]*\nJev (added|did|kept) .* points of facts/);
});

test("eval says when nothing is long enough", async (t) => {
  const box = sandbox(t);
  assert.match((await box.fjcd(["eval", box.write("s.jsonl", EXAMPLE)])).stderr, /long enough to replay\nhint: /);
  assert.match((await box.fjcd(["eval"])).stderr, /cannot read .*projects: No such file/);
});

test("fit gives weights of the checked-in shape, and validates on folders left out", async (t) => {
  const box = sandbox(t);
  for (const name of ["shop", "bank"]) box.write(`${name}/one.jsonl`, longSession(name));
  const shape = (weights) => Object.entries(weights).map(([model, features]) => [model, Object.keys(features)]);
  const { json } = await box.run(FIT, ["."]);
  assert.deepEqual(shape(json), shape(JSON.parse(readFileSync(join(REPOSITORY, "engine/src/rescue/weights.json")))));
  assert.ok(json.text.is_read > 0 && json.text.age < 0, "these sessions edit what they read lately");
  assert.match((await box.run(FIT, [".", "--hold-out"])).stdout, /\nbank[ -]+\d.*\nshop[ -]+\d.*\nall[ -]+\d/);
  assert.match((await box.run(FIT, [".", "--stub-scores"])).stdout, /\nnoise[ -]+\d/);
});

test("fit learns from a labels file, measures it on folders left out, and names a bad line", async (t) => {
  const box = sandbox(t);
  const report = pair("report", "WebFetch", { url: "https://example.com" }, "Refunds must be idempotent.\n".repeat(40));
  const label = (name) => ({ transcript: name, rows: 60, needs: [{ kind: "rule", lines: [["report", "result", 0]] }] });
  const names = ["shop", "bank"];
  for (const name of names)
    box.write(`${name}/${name}.jsonl`, transcriptOf([user("Go."), ...report]) + longSession(name));
  const lines = names.map((name) => JSON.stringify(label(name)));
  const labels = box.write("needs.txt", `\ufeff${lines.join("\r\n")}\r\n`);

  const fit = async (...args) => await box.run(FIT, [...names, ...args]);
  const [plain, labelled] = [(await fit()).json, (await fit("--labels", labels)).json];
  assert.deepEqual(plain.call, JSON.parse(readFileSync(join(REPOSITORY, "engine/src/rescue/weights.json"))).call);
  assert.ok(labelled.call.is_fetched > 0 && labelled.call.is_read < 0, JSON.stringify(labelled.call));
  assert.match((await fit("--labels", labels, "--hold-out")).stdout, /needs .*\n(.*\n)*all +100\.0 +100\.0 /);
  assert.match((await fit("--labels", box.write("bad.txt", `${lines[0]}\n{}`))).stderr, /bad\.txt, line 2/);
});
