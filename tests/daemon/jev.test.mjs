// Everything that the service is known to answer, and how fjcd connects to it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect, createServer as tcpServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { compact, daemon } from "../support/daemon.mjs";
import { jevStub, KEY, OVERFLOW } from "../support/jev.mjs";
import { assistant, conversation, filler, pair } from "../support/rows.mjs";
import { REPOSITORY } from "../support/sandbox.mjs";
import { listen } from "../support/server.mjs";
import { gate, until } from "../support/wait.mjs";

const soon = { "retry-after-ms": "1" };
const detail = (status, error_type) => ({ status, body: { detail: { error_type, message: "ECHOED" } } });
const answers = (answer) => (seen) => ({
  status: 200,
  body: { answers: Object.fromEntries(Object.keys(seen.body.questions).map((key) => [key, answer])) },
});

/** Each fault, the reason that it gives, and the attempts that it is worth. */
const FAULTS = [
  ["an unknown model", detail(400, "api_usage_error"), /does not know the model/, 1],
  ["401", detail(401, "authentication_error"), /rejected the key \(HTTP 401\)/, 1],
  ["403 as JSON", { status: 403, body: { detail: "ECHOED" } }, /rejected the key \(HTTP 403\)/, 1],
  ["402", detail(402, "billing_error"), /no credit/, 1],
  ["403 as HTML", { status: 403, body: "<!DOCTYPE html><p>ECHOED" }, /firewall.*key is not at fault/, 1],
  ["413", { status: 413 }, /too large for Jev \(HTTP 413\)/, 1],
  ["415", { status: 415, body: "ECHOED" }, /encoding/, 1],
  ["422", { status: 422, body: { detail: [{ input: "ECHOED max_tokens_exceeded" }] } }, /invalid \(HTTP 422\)/, 1],
  ["404", { status: 404, body: { error: { code: 404, message: "ECHOED" } } }, /HTTP 404; check baseUrl/, 1],
  ["a redirect", { status: 307, headers: { location: "/v1/systemone" } }, /never follows/, 1],
  ["408", { status: 408, headers: soon }, /busy or down \(HTTP 408\)/, 3],
  ["429", { status: 429, headers: { "retry-after": "3600", ...soon } }, /limiting the rate/, 3],
  ["429 for longer than the deadline", { status: 429, headers: { "retry-after": "3600" } }, /limiting the rate/, 1],
  ["429 until a far date", { status: 429, headers: { "retry-after": "Fri, 01 Jan 2100 00:00:00 GMT" } }, /rate/, 1],
  ["500", { status: 500, body: "ECHOED", headers: soon }, /HTTP 500/, 3],
  ["529", { status: 529, headers: soon }, /HTTP 529/, 3],
  ["a reset", "reset", /cannot reach Jev/, 3],
  ["an overflow at any size", OVERFLOW, /too large for Jev; lower/, undefined],
  ["a page of HTML", { status: 200, body: "<p>ECHOED" }, /malformed: it is not JSON/, 1],
  ["no answers", { status: 200, body: {} }, /malformed: call_c1 is missing/, 1],
  ["a score of -1", answers({ type: "noul", noul: -1 }), /malformed: call_c1 is -1/, 1],
  ["a refusal", answers({ type: "refusal" }), /malformed: call_c1 was refused/, 1],
];

for (const [name, fault, reason, attempts] of FAULTS) {
  test(`${name} ends in the summary with a reason, and the next compaction works`, async (t) => {
    const [box, jev] = [await daemon(t, 'log_level = "debug"'), await jevStub(t, { fault })];
    const answer = await compact(box, { options: jev.options });
    assert.deepEqual([answer.outcome, answer.judge, answer.messages], ["fallback", "jev", undefined]);
    assert.match(answer.toast, reason);
    assert.ok(attempts ? jev.requests.length === attempts : jev.requests.length <= 24, `${jev.requests.length} tries`);

    jev.fault = undefined;
    assert.equal((await compact(box, { options: jev.options })).outcome, "pruned");
    box.child.kill();
    assert.doesNotMatch(answer.toast + (await box.child.done).stderr, /ECHOED|plain filler|Read the sources|ts-test/);
  });
}

test("a request has the key, an agent and the base's prefix, and the key is stored nowhere", async (t) => {
  const [box, jev] = [await daemon(t), await jevStub(t)];
  const answer = await compact(box, { options: { apiKey: ` ${KEY}\n`, baseUrl: `${jev.url}/api//`, model: "a/b" } });
  const [{ path, headers, body, tokens }] = jev.requests;
  assert.deepEqual([path, headers.authorization, body.model], ["/api/v1/systemone", `Bearer ${KEY}`, "a/b"]);
  assert.match(headers["user-agent"], /^fjcd\/\d/);
  assert.equal(answer.stats.jevTokens, tokens);
  assert.ok(answer.decisions.every(({ keepCall, keepResult }) => keepCall >= 0.2 && keepResult < 0.3));

  await box.fjcd(["stop"]);
  const files = readdirSync(box.state, { recursive: true }).filter((name) => /pack$|db$|conf$/.test(name));
  const contents = files.map((name) => {
    const bytes = readFileSync(join(box.state, name));
    // After its first 20 bytes, a pack is zstd frames end to end.
    return name.endsWith(".pack") ? execFileSync("zstd", ["-d"], { input: bytes.subarray(20) }) : bytes;
  });
  const stored = Buffer.concat(contents).toString();
  for (const part of ['"last_id"', '"decisions"', filler("toolu_f0")]) assert.ok(stored.includes(part), part);
  assert.ok(!stored.includes(KEY), "the key is in the store");
});

test("a passing fault is retried", async (t) => {
  const [box, jev] = [await daemon(t), await jevStub(t, { faults: [{ status: 503 }, "reset"] })];
  assert.deepEqual([(await compact(box, { options: jev.options })).outcome, jev.requests.length], ["pruned", 3]);
});

test("an overflow, also inside a gateway's error, is retried smaller", async (t) => {
  const wrapped = { status: 400, body: { error: { code: 400, message: JSON.stringify(OVERFLOW.body) } } };
  const [box, jev] = [await daemon(t), await jevStub(t, { faults: [wrapped], limits: { one: 6_000, all: 6_000 } })];
  const answer = await compact(box, { options: jev.options, messages: conversation({ calls: 100, lines: 20 }) });
  assert.equal(answer.outcome, "pruned", answer.toast);
  assert.ok(answer.decisions.every(({ keepCall }) => keepCall !== undefined));
});

test("onJevFailure = local prunes all the same, and says who decided and why", async (t) => {
  const [box, jev] = [await daemon(t), await jevStub(t, { fault: { status: 402 } })];
  const { toast, judge } = await compact(box, { options: { ...jev.options, onJevFailure: "local" } });
  assert.match(toast, /pruned .*\(local judge, because the Jev account has no credit/);
  assert.equal(judge, "local");
});

test("judge = local sends nothing, key or not", async (t) => {
  const [box, jev] = [await daemon(t), await jevStub(t)];
  const { outcome } = await compact(box, { options: { ...jev.options, judge: "local" } });
  assert.deepEqual([outcome, jev.connections], ["pruned", 0]);
});

test("a Jev that never answers meets the deadline", async (t) => {
  const [box, jev] = [await daemon(t, "jev_deadline_seconds = 1"), await jevStub(t, { fault: "hang" })];
  assert.match((await compact(box, { options: jev.options })).toast, /Jev did not answer within 1 s/);
});

test("800 calls are judged in parallel batches, under the cap and the service's limits", async (t) => {
  const four = gate();
  const [box, jev] = [await daemon(t), await jevStub(t, { fault: () => four })];
  const answering = compact(box, { options: jev.options, messages: conversation({ calls: 800, lines: 10 }) });
  await until("four requests at once", () => jev.atOnce === 4);
  four.open();
  const { outcome, decisions } = await answering;
  assert.deepEqual([outcome, jev.mostAtOnce], ["pruned", 4]);
  assert.ok(jev.requests.length > 4 && jev.requests.every(({ status, tokens }) => status === 200 && tokens <= 30_000));
  assert.equal(decisions.filter(({ keepCall }) => keepCall !== undefined).length, 800);
});

test("ids, base64 and other scripts do not overflow a request", async (t) => {
  const [box, jev] = [await daemon(t), await jevStub(t)];
  const dense = [
    "3f2a9c1e7b4d80a6 ",
    "dGhlIHF1aWNrIGJyb3duIGZveA9z",
    "数据库迁移失败",
    "😀🎉",
    "Съешь ещё ",
    "1234567890 ",
  ];
  const messages = conversation();
  const heavy = dense.flatMap((text, at) => [
    assistant(text.repeat(900)),
    ...pair(`d${at}`, "Bash", { command: text.repeat(900) }, "ok"),
  ]);
  messages.splice(1, 0, ...heavy);
  await compact(box, { options: jev.options, messages });
  assert.ok(jev.requests.length > 0 && jev.requests.every(({ status, tokens }) => status === 200 && tokens <= 30_000));
});

test("past 24 requests the oldest calls are judged locally, and the toast says so", async (t) => {
  const [box, jev] = [await daemon(t), await jevStub(t)];
  const options = { ...jev.options, maxStateTokens: 1_500, maxRequestTokens: 2_500 };
  const { toast, decisions } = await compact(box, { options, messages: conversation({ calls: 400, lines: 10 }) });
  assert.match(toast, /the oldest \d+ calls were judged locally/);
  assert.deepEqual(
    [jev.requests.length, "keepCall" in decisions[0], "keepCall" in decisions.at(-1)],
    [24, false, true],
  );
});

test("when the client goes away, its requests to Jev stop", async (t) => {
  const [box, jev, client] = [await daemon(t, "jev_deadline_seconds = 120"), await jevStub(t), new AbortController()];
  jev.fault = "hang";
  const request = { options: jev.options, messages: conversation({ calls: 800, lines: 10 }) };
  const leaving = box.post("/v1/compact", request, { signal: client.signal });
  await until("the requests", () => jev.atOnce === 4);
  client.abort();
  await assert.rejects(leaving);
  await until("the job's end", async () => jev.atOnce === 0 && (await box.get("/v1/health")).json.jobs === 0);
  assert.deepEqual([jev.requests.length, (await box.get("/v1/status")).json.compactions], [4, []]);
});

test("the connection is opened as a session nears its trigger, and then reused", async (t) => {
  const jev = await jevStub(t, { tls: true });
  const box = await daemon(t, `extra_ca = "${jev.caFile}"\njev_parallel_requests = 1`);
  const turn = (sessionId, tokens) => {
    const options = { ...jev.options, baseUrl: `${jev.url}/${sessionId}` };
    return box.post("/v1/turn", { sessionId, context: { tokens, window: 1_000 }, options });
  };
  // A warm-up is asynchronous. One for the first session would start before the second's, and show by its path.
  await turn("far", 100);
  await turn("near", 550);
  await until("the warm-up", () => jev.others.some(({ path, abandoned }) => /near/.test(path) && abandoned === false));
  for (const _ of [1, 2]) assert.equal((await compact(box, { options: jev.options })).outcome, "pruned");
  const warmUps = jev.others.map(({ path, text }) => [path, text]);
  assert.deepEqual([jev.connections, warmUps], [1, [["/near/v1/models", ""]]]);
});

test("a certificate from an unknown authority is refused", async (t) => {
  const [box, jev] = [await daemon(t), await jevStub(t, { tls: true })];
  assert.match((await compact(box, { options: jev.options })).toast, /cannot reach Jev: .*certificate/i);
  assert.equal(jev.requests.length, 0);
});

test("the config file's proxy and authority serve a daemon that has no environment", async (t) => {
  const [jev, tunnels] = [await jevStub(t, { tls: true }), []];
  const proxy = createServer().on("connect", (request, near) => {
    tunnels.push([request.url, request.headers["proxy-authorization"]]);
    const far = connect(jev.port, "127.0.0.1", () => near.write("HTTP/1.1 200 OK\r\n\r\n"));
    near
      .on("error", () => {})
      .pipe(far.on("error", () => {}))
      .pipe(near);
  });
  const { port } = await listen(t, proxy);
  const box = await daemon(t, `proxy = "http://ann:pw@127.0.0.1:${port}"\nextra_ca = "${jev.caFile}"`);
  await box.fjcd(["stop"]);
  const { json } = await box.hook("compact", { messages: conversation(), options: jev.options });
  assert.equal(json.outcome, "pruned", json.toast);
  assert.deepEqual(tunnels, [[`127.0.0.1:${jev.port}`, `Basic ${btoa("ann:pw")}`]]);
});

test("jevcompat's independent mock accepts the requests", async (t) => {
  const box = await daemon(t);
  const { port, close } = await listen(t, tcpServer());
  close();
  const baseUrl = `http://127.0.0.1:${port}`;
  box.spawn(join(REPOSITORY, ".venv/bin/jevcompat"), ["mock", "--host", "127.0.0.1", "--port", port, "--key", KEY]);
  await until("the mock", () => fetch(`${baseUrl}/v1/models`).catch(() => undefined));

  const answer = await compact(box, { options: { apiKey: KEY, baseUrl, keepThreshold: 1 } });
  assert.deepEqual([answer.outcome, answer.judge], ["pruned", "jev"], answer.toast);
  assert.ok(answer.decisions.every(({ keepCall, keepResult }) => keepCall >= 0 && keepResult >= 0));
  assert.match((await compact(box, { options: { apiKey: "wrong", baseUrl } })).toast, /rejected the key/);
});
