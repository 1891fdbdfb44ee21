// The newest release's routes, fields, commands, flags, config keys and plugin options are all still there,
// but for those that CHANGELOG.md says are gone.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { rootCertificates } from "node:tls";
import { PLUGIN } from "../support/claude.mjs";
import { compact, daemon } from "../support/daemon.mjs";
import { conversation } from "../support/rows.mjs";
import { sandbox } from "../support/sandbox.mjs";
import { RELEASES } from "./releases.mjs";
import { breakingChanges } from "./schema.mjs";

const GONE_FIELDS = [];
const GONE_COMMAND_LINES = [];

/** A request for each route, in an order in which all of them succeed once `ref` is archived. */
const requests = (ref) => ({
  health: undefined,
  status: undefined,
  "compactions/{id}": undefined,
  hello: {},
  turn: { sessionId: "s", context: { tokens: 1, window: 200_000 } },
  diff: { id: 1 },
  compact: { messages: conversation() },
  forecast: { messages: conversation() },
  question: { messages: conversation() },
  asked: { sessionId: "s", usage: { input: 1, cacheRead: 1, cacheWrite: 1, output: 1 } },
  pins: { sessionId: "s", messages: conversation() },
  undo: { sessionId: "s", messages: conversation() },
  recall: { ref },
  search: { query: "filler" },
  tool: { sessionId: "s", ref },
  hint: { sessionId: "s", prompt: "What is in /src/f1.txt?" },
  brief: { sessionId: "s" },
  purge: { all: true },
  stop: undefined,
});

for (const { version, read } of RELEASES) {
  const api = JSON.parse(read("openapi.json"));

  test(`the routes and fields of ${version} are all in today's description`, async (t) => {
    assert.deepEqual(breakingChanges(api, (await sandbox(t).fjcd(["schema"])).json), GONE_FIELDS);
  });

  for (const way of ["the socket", "fjc-hook"]) {
    test(`each route of ${version} answers through ${way}, with the fields that it promised`, async (t) => {
      const box = await daemon(t);
      const { ref } = (await compact(box)).decisions.find((decision) => decision.ref);
      const untried = new Set(Object.keys(api.paths));
      for (const [route, body] of Object.entries(requests(ref))) {
        if (!untried.delete(`/v1/${route}`)) continue;
        const [[method, { responses }]] = Object.entries(api.paths[`/v1/${route}`]);
        const path = route.replace("{id}", "latest");
        const { json } = await (way === "fjc-hook"
          ? box.hook(path, body)
          : box.call(method.toUpperCase(), `/v1/${path}`, body));
        assert.equal(json.error, undefined, route);
        const schema = api.components.schemas[responses[200].content["application/json"].schema.$ref.split("/").at(-1)];
        for (const field of schema.required ?? Object.keys(schema.properties)) {
          assert.ok(field in json, `${route} lacks ${field}`);
        }
      }
      assert.deepEqual([...untried], []);
    });
  }

  test(`the commands and flags of ${version} are all accepted`, async (t) => {
    const box = sandbox(t);
    // What stands before --help is checked first, and the command does not run.
    const accepts = async (line) => (await box.fjcd([...line.split(" "), "--help"])).code === 0;
    for (const line of read("commands.txt").trim().split("\n")) {
      assert.equal(await accepts(line), !GONE_COMMAND_LINES.includes(line), `fjcd ${line}`);
    }
    for (const line of ["nothing", "compact --nothing", "compact --judge nobody", "status extra"]) {
      assert.ok(!(await accepts(line)), `fjcd ${line}`);
    }
  });

  test(`a config file with every key of ${version} is read`, async (t) => {
    const box = sandbox(t);
    box.write(join(box.home, "ca.pem"), rootCertificates[0]);
    box.config(read("config.toml"));
    await box.serve();
    const { maxDays, maxBytes } = (await box.get("/v1/status")).json.store;
    assert.deepEqual([maxDays, maxBytes], [7, 64 << 20]);
  });

  test(`the plugin options of ${version} keep their names and types`, () => {
    const current = JSON.parse(readFileSync(join(PLUGIN, ".claude-plugin/plugin.json"))).userConfig;
    for (const [name, option] of Object.entries(JSON.parse(read("plugin/.claude-plugin/plugin.json")).userConfig)) {
      assert.deepEqual([current[name]?.type, current[name]?.sensitive], [option.type, option.sensitive], name);
    }
  });
}

test("both programs give help and their version, and fjc-hook takes each form of a route", async (t) => {
  const box = sandbox(t);
  for (const program of ["fjcd", "fjc-hook"]) {
    for (const flag of ["-h", "--help"]) assert.match((await box.run(program, [flag])).stdout, /Usage: /);
    for (const flag of ["-V", "--version"]) assert.match((await box.run(program, [flag])).stdout, /^\S+ \d+\.\d+\.\d+/);
  }
  assert.equal((await box.run("fjc-hook", [], { input: { messages: conversation() } })).json.outcome, "pruned");
  assert.equal((await box.hook("/v1/health")).json.status, "ok");
});

test("the comparison of descriptions notices each kind of break, and allows growth", () => {
  const changesAfter = (edit) => {
    const [released, edited] = [1, 2].map(() => JSON.parse(RELEASES[0].read("openapi.json")));
    edit(edited.components.schemas, edited.paths);
    return breakingChanges(released, edited).join("\n");
  };
  for (const [edit, expected] of [
    [(_, paths) => delete paths["/v1/brief"], /post \/v1\/brief is gone/],
    [({ Stats }) => delete Stats.properties.jevTokens, /stats\.jevTokens is gone/],
    [({ Hit }) => Object.assign(Hit.properties.at, { type: "string" }), /hits\[\]\.at is no longer integer/],
    [({ Action }) => Action.enum.pop(), /action is no longer "drop"/],
    [({ Seen }) => Seen.oneOf.pop(), /request\.host/],
    [({ SearchRequest }) => SearchRequest.required.push("limit"), /limit became required/],
    [({ Recalled }) => Recalled.required.pop(), /at became optional/],
    [({ Options }) => Object.assign(Options.properties, { more: { type: "string" } }), /^$/],
  ]) {
    assert.match(changesAfter(edit), expected);
  }
});
