// Two faults that no real session produces on demand. The plugin's own code runs here against the real hook client and
// daemon, with the test in the host's place.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PLUGIN } from "../support/claude.mjs";
import { conversation, resultsOf } from "../support/rows.mjs";
import { REPOSITORY, sandbox } from "../support/sandbox.mjs";
import { gate, until } from "../support/wait.mjs";

/** Loads the plugin, and returns a function that raises an event in it. */
async function load(box, { session, ui }) {
  const sources = readdirSync(join(PLUGIN, "hooks")).filter((name) => name.endsWith(".ts"));
  const flags = [
    "--noCheck",
    "--ignoreConfig",
    "--rewriteRelativeImportExtensions",
    "--module",
    "es2022",
    "--outDir",
    box.project,
  ];
  execFileSync(join(REPOSITORY, "node_modules/.bin/tsc"), [...flags, ...sources], { cwd: join(PLUGIN, "hooks") });
  box.write("package.json", '{"type": "module"}');
  const hooks = new Map();
  (await import(join(box.project, "register.js"))).register((name, ...rest) => hooks.set(name, rest.at(-1)), {});

  async function* spawn({ argv: [, route], input }) {
    const { code, stdout } = await box.hook(route, input);
    yield { stream: "stdout", text: stdout };
    return { code };
  }
  const shown = resultsOf(conversation()).map(({ tool_use_id, text }) => ({
    type: "tool_result",
    tool_use_id,
    content: text,
  }));
  const given = (value) => async () => value;
  const $ = {
    ...{ ui, process: { spawn }, env: { get: given("") }, fs: { read: given("") }, settings: { read: given({}) } },
    ...{ tool: { register: given() }, command: { register: given() } },
    session: {
      ...{ id: given("s"), root: given("/"), version: given({ version: "2.1.358" }) },
      messages: async (how) => (how ? [{ role: "user", content: shown }] : []),
      ...session,
    },
  };
  return (name, event, next = given({})) => hooks.get(name)($, event, next);
}

test("turns that end together start one compaction", async (t) => {
  const [box, held] = [sandbox(t), gate()];
  let [tokens, compactions] = [100_000, 0];
  // Each report has grown enough for the daemon to say yes again.
  const usage = async () => {
    tokens += 30_000;
    return { context: { tokens, window: 200_000 } };
  };
  const raise = await load(box, { session: { usage, compact: () => ++compactions && held } });
  await raise("session.start", { isInteractive: true });
  let ended = 0;
  const turns = [1, 2, 3].map(() => raise("turn.complete", { reason: "answer" }).then(() => ended++));
  await until("the turns that do not compact", () => ended + compactions === 3);
  held.open();
  await Promise.all(turns);
  assert.equal(compactions, 1);
});

test("a display that throws costs neither the prune nor the fallback", async (t) => {
  const broken = () => assert.fail("no display");
  const usage = async () => ({ context: { window: 200_000 } });
  const raise = await load(sandbox(t), { session: { usage }, ui: { toast: broken, log: broken } });
  const builtIn = async () => ({ skip: (await raise("classic.PreCompact", {})).block ?? "summary" });
  const compact = (messages) => raise("session.compact", { trigger: "manual", messages }, builtIn);
  assert.match(JSON.stringify((await compact(conversation())).messages), /lines cut/);
  assert.deepEqual(await compact(conversation({ calls: 0 })), { skip: "summary" });
});
