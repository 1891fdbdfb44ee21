// `fjcd eval --sessions`, on made-up transcripts whose tokens and times are known.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assistant, filler, pair, transcriptOf, user } from "../support/rows.mjs";
import { sandbox } from "../support/sandbox.mjs";

const OVERHEAD = 20_000;
const CHARS_PER_TOKEN = 4;

const text = (seed, tokens) => filler(seed, tokens).slice(0, tokens * CHARS_PER_TOKEN);
const turns = (count, turn) => Array.from({ length: count }, (_, at) => turn(at)).flat();
const reading = (at) => [
  user(`Look at part ${at}.`),
  ...pair(`t${at}`, "Read", { file_path: `/src/${at}.js` }, text(`r${at}`, 5_000)),
  assistant("Seen."),
];
const talking = (at) => [user(`Explain part ${at}.`), assistant(text(`p${at}`, 5_000))];

/** Transcript lines with usage and times. Each prompt comes `pause` seconds after the reply before it. */
function recorded(rows, { pause = 10, forAnHour = false } = {}) {
  let chars = 0;
  let seconds = 0;
  return rows.map((row, at) => {
    const line = { ...JSON.parse(transcriptOf([row])), ...row.line };
    seconds += row.role === "user" && row.text ? pause : 1;
    line.timestamp = new Date(seconds * 1000).toISOString();
    if (row.role === "assistant") {
      line.message.id = `m${at}`;
      line.message.model = "claude-opus-4-6";
      line.message.usage = {
        cache_read_input_tokens: OVERHEAD + Math.round(chars / CHARS_PER_TOKEN) - 1,
        cache_creation_input_tokens: 1,
        cache_creation: { ephemeral_1h_input_tokens: forAnHour ? 1 : 0 },
        output_tokens: 100,
      };
    }
    const parts = [row.text, ...row.toolUses.map(({ input }) => JSON.stringify(input)), row.toolResults?.[0].text];
    chars += parts.join("").length;
    return line;
  });
}

const jsonl = (lines) => lines.map((line) => `${JSON.stringify(line)}\n`).join("");

/** The figures for the 200k window. */
async function replay(box, lines, ...flags) {
  const file = box.write("session.jsonl", jsonl(lines));
  const { code, stderr, json } = await box.fjcd(["eval", "--sessions", file, "--json", ...flags]);
  assert.equal(code, 0, stderr);
  return json.windows[0];
}

test("a session that nobody compacts costs what its usage says, with a warm cache or a cold one", async (t) => {
  const box = sandbox(t);
  const rows = turns(30, (at) => [user(`Part ${at}.`), assistant(text(at, 500))]);
  const sizes = recorded(rows).flatMap(({ message }) =>
    message.usage ? message.usage.cache_read_input_tokens + 1 : [],
  );
  const all = sizes.reduce((sum, size) => sum + size);
  const last = sizes.at(-1);
  for (const [timing, input] of [
    [{ pause: 10 }, 1.25 * last + 0.1 * (all - last)],
    [{ pause: 600 }, 1.25 * all],
    [{ pause: 600, forAnHour: true }, 2 * last + 0.1 * (all - last)],
  ]) {
    const { builtIn, fjcd } = await replay(box, recorded(rows, timing));
    const expected = input + 5 * 100 * sizes.length;
    assert.ok(Math.abs(builtIn.costInInputTokens / expected - 1) < 0.001, `${builtIn.costInInputTokens}, ${expected}`);
    assert.deepEqual(fjcd, builtIn);
  }
});

test("fjcd prunes where the built-in summarises, and keeps a name that the summary may lose", async (t) => {
  const box = sandbox(t);
  const use = [user("Find it."), ...pair("g", "Bash", { command: "grep billing_retry_limit" }, ""), assistant("Ok.")];
  const lines = recorded([user("Mind billing_retry_limit."), ...turns(40, reading), ...use]);
  const { builtIn, fjcd } = await replay(box, lines);
  assert.deepEqual([builtIn.summaries, builtIn.prunes, builtIn.names.used], [1, 0, 1]);
  assert.ok(builtIn.names.missing > 0.5);
  assert.deepEqual([fjcd.summaries, fjcd.prunes, fjcd.idlePrunes, fjcd.names], [0, 2, 0, { used: 1, missing: 0 }]);

  const earlier = (await replay(box, lines, "--compact-at-percent", "35")).fjcd;
  assert.ok(earlier.prunes > fjcd.prunes && earlier.meanContext < fjcd.meanContext);
});

test("whoever has lost the lines that a call edits pays for reading them again", async (t) => {
  const box = sandbox(t);
  const edit = { file_path: "/src/3.js", old_string: "r3 line 77 of plain filler text", new_string: "" };
  const [reads, editing] = [
    turns(40, reading),
    [user("Edit it."), ...pair("e", "Edit", edit, "Done."), assistant("Ok.")],
  ];
  const late = await replay(box, recorded([...reads, ...editing]), "--keep-budget", "0");
  const inTime = await replay(box, recorded(reads.toSpliced(20, 0, ...editing)), "--keep-budget", "0");
  const rereads = ({ builtIn, fjcd }) => [builtIn.rereads, fjcd.rereads];
  assert.deepEqual(
    [rereads(late), rereads(inTime)],
    [
      [1, 1],
      [0, 0],
    ],
  );
  assert.ok(late.builtIn.costInInputTokens > inTime.builtIn.costInInputTokens + 5_000);
});

test("in a large window, an early prune saves money, and less of it where reads are cheap", async (t) => {
  const box = sandbox(t);
  const busy = (at) => [...reading(at), ...turns(4, (step) => pair(`b${at}-${step}`, "Bash", { command: "true" }, ""))];
  const file = box.write("session.jsonl", jsonl(recorded(turns(60, (at) => [...busy(at), assistant("Done.")]))));
  const large = async (...flags) =>
    (await box.fjcd(["eval", "--sessions", file, "--json", ...flags])).json.windows[1].fjcd;
  const [early, cheap, fixed] = [
    await large(),
    await large("--priced-as", "opus-5-6"),
    await large("--prune-early", "false"),
  ];
  assert.ok(early.prunes > 0 && early.cost < cheap.cost && cheap.cost < 1, JSON.stringify([early, cheap]));
  assert.ok(early.meanContext < fixed.meanContext && early.summaries === 0);
});

test("pruning once the cache has expired saves money, and never summarises", async (t) => {
  const box = sandbox(t);
  const lines = recorded(turns(40, reading), { pause: 600 });
  const idle = (await replay(box, lines)).fjcd;
  const without = (await replay(box, lines, "--prune-when-idle", "false")).fjcd;
  assert.ok(idle.idlePrunes > 0 && without.idlePrunes === 0 && idle.cost < without.cost);

  const prose = turns(30, (at) => [user(`Part ${at}.`), assistant(text(at, 3_000))]);
  const { fjcd } = await replay(box, recorded(prose, { pause: 600 }));
  assert.deepEqual([fjcd.summaries, fjcd.prunes], [0, 0]);
});

test("a summary of the oldest part keeps the names of the newest turns", async (t) => {
  const box = sandbox(t);
  const turn = (at) => [
    user(`Next comes symbol_number_${at}.`),
    ...pair(`g${at}`, "Bash", { command: `grep symbol_number_${at - 1}` }, "none"),
    talking(at)[1],
  ];
  const lines = recorded(turns(30, turn));
  const oldest = (await replay(box, lines)).fjcd;
  const all = (await replay(box, lines, "--summarise", "all")).fjcd;
  assert.deepEqual([oldest.summaries, oldest.names.missing, all.summaries], [1, 0, 1]);
  assert.ok(all.names.missing > 0);
});

test("task notifications are cut, unless they were typed or that is turned off", async (t) => {
  const box = sandbox(t);
  const session = (line) => {
    const note = (at) => `<task-notification><task-id>${at}</task-id><result>${text(at, 5_000)}</result>`;
    return recorded(turns(25, (at) => [{ ...user(`${note(at)}</task-notification>`), line }, assistant("Noted.")]));
  };
  const real = session({ origin: { kind: "task-notification" } });
  assert.equal((await replay(box, real)).fjcd.summaries, 0);
  assert.equal((await replay(box, real, "--cut-machine-output", "false")).fjcd.summaries, 1);
  assert.equal((await replay(box, session({}))).fjcd.summaries, 1);
});

test("what the session's own compactions wrote is taken out", async (t) => {
  const box = sandbox(t);
  const rows = turns(30, reading);
  const lines = recorded(rows);
  const boundary = { type: "system", subtype: "compact_boundary" };
  const plain = await replay(box, lines);
  for (const written of [[user(`This session is being continued. ${text("s", 9_000)}`)], rows.slice(0, 60)]) {
    const copies = written.map((row) => JSON.parse(transcriptOf([row])));
    const { builtIn } = await replay(box, lines.toSpliced(60, 0, boundary, ...copies));
    assert.ok(Math.abs(builtIn.meanContext - plain.builtIn.meanContext) < 50);
  }
});

test("the table and the plot show both windows, and say what was left out", async (t) => {
  const box = sandbox(t);
  const files = [
    box.write("long.jsonl", jsonl(recorded(turns(40, reading)))),
    box.write("short.jsonl", jsonl(recorded(turns(2, reading)))),
  ];
  const plot = box.write("plot.svg", "");
  const { stdout } = await box.fjcd(["eval", "--sessions", ...files, "--plot", plot]);
  assert.match(stdout, /^80 requests in 1 session\. 1 transcript left out: too short\./);
  assert.match(stdout, /\n200k built-in +1\.000 +1 +0 .*\n200k fjcd +\d\.\d{3} +0 +2 .*\n1M +built-in .*\n1M +fjcd /);
  const curves = [...readFileSync(plot, "utf8").matchAll(/<polyline points="([\d., ]+)"/g)];
  assert.deepEqual(
    curves.map(([, points]) => points.split(" ").length),
    [80, 80, 80, 80, 80, 80],
  );
});

test("what cannot be replayed gets its reason", async (t) => {
  const box = sandbox(t);
  const untimed = recorded(turns(30, reading)).map((line) => ({ ...line, timestamp: "noon" }));
  for (const [input, flags, reason] of [
    [transcriptOf(turns(30, reading)), [], /has usage figures and a time/],
    [jsonl(untimed), [], /has usage figures and a time/],
    [jsonl(recorded(turns(3, reading))), [], /no session in 1 transcript is long enough/],
    ["", ["--judge", "jev"], /cannot be used with/],
  ]) {
    const { code, stdout, stderr } = await box.fjcd([
      "eval",
      "--sessions",
      box.write("session.jsonl", input),
      ...flags,
    ]);
    assert.match(stderr, reason);
    assert.ok(code > 0 && stdout === "");
  }
  assert.match((await box.fjcd(["eval", "--summarise", "all"])).stderr, /required[\s\S]*--sessions/);
});
