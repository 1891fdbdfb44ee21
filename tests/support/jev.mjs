// A stand-in for TypeSafe's System One API that enforces its limits.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { parsed } from "./sandbox.mjs";
import { listen, respond } from "./server.mjs";

export const KEY = "ts-test-key-7f3a";
export const OVERFLOW = { status: 400, body: { detail: { error_type: "max_tokens_exceeded" } } };
const LIMITS = { one: 32_768, all: 65_536 };

/** Characters a token, as seen in the field. The first kind that matches counts. */
const DENSITIES = [
  [/\d+(?![\da-f])/y, 1],
  [/(?=[a-f]*\d)[\da-f]{8,}/y, 1.1],
  [/(?=[A-Za-z]*\d)[A-Za-z\d+/]{24,}/y, 1.4],
  [/ ?[A-Za-z]+/y, 4.9],
  [/ +/y, 4],
  [/[ -~]/y, 1.8],
  [/\p{Extended_Pictographic}/uy, 0.5],
  [/[\p{Script=Cyrillic}\p{Script=Greek}\p{Script=Latin}]+/uy, 1.8],
  [/./suy, 1],
];

/** The stub's own count, which shares nothing with the engine's estimate. */
export function countTokens(value) {
  const text = typeof value === "string" ? value : JSON.stringify(value ?? "");
  let tokens = 0;
  for (let at = 0; at < text.length; ) {
    for (const [kind, density] of DENSITIES) {
      kind.lastIndex = at;
      const run = kind.exec(text)?.[0];
      if (!run) continue;
      tokens += [...run].length / density;
      at += run.length;
      break;
    }
  }
  return Math.ceil(tokens);
}

/** What the live service gives: 0.2 to 0.4 for a call, and about 0.15 and never 0.3 for a result. */
export function typicalScore(key) {
  const chance = createHash("sha256").update(key).digest()[0] / 255;
  return Number((key.startsWith("call_") ? 0.2 + 0.2 * chance : 0.04 + 0.23 * chance).toFixed(2));
}

/**
 * Starts a stub that ends with the test `t`. Its settings are properties, and can be changed while it runs:
 *
 * - `score(key, question, body)`: the answer to one question.
 * - `faults`: what the next requests get instead, one each; `fault` is for all after those. A fault is
 *   `{status, body?, headers?}`, `"hang"`, `"reset"`, or a function of the recorded request that gives one of these,
 *   or nothing for the usual answer. The function may be async, to hold a request.
 * - `delay`, `connectDelay`: milliseconds before each answer, and before a new connection is served.
 * - `limits`: `{one, all}`, in tokens.
 *
 * It records `requests` (`{path, headers, text, body, tokens, status, abandoned}`), `others` (any other route, such as
 * a warm-up), `connections` and `mostAtOnce`. `options` points fjcd at it, and `close()` takes it down.
 * With `tls: true`, `caFile` is the certificate to trust.
 */
export async function jevStub(t, { tls, ...settings } = {}) {
  const jev = { key: KEY, score: typicalScore, faults: [], delay: 0, connectDelay: 0, limits: LIMITS, ...settings };
  Object.assign(jev, { requests: [], others: [], connections: 0, atOnce: 0, mostAtOnce: 0 });
  const { caFile, ...identity } = tls ? certificates(t) : {};
  const server = (tls ? https : http).createServer(identity, async (request, response) => {
    const bytes = await buffer(request).catch(() => undefined);
    if (bytes) await serve(jev, request, bytes.toString(), response);
  });
  server.keepAliveTimeout = 300_000;
  const door = net.createServer({ pauseOnConnect: true, noDelay: true }, async (socket) => {
    jev.connections += 1;
    socket.on("error", () => {});
    if (jev.connectDelay) await sleep(jev.connectDelay);
    server.emit("connection", socket);
    if (!tls) socket.resume();
  });
  const { port, close } = await listen(t, door);
  const url = `${tls ? "https" : "http"}://127.0.0.1:${port}`;
  return Object.assign(jev, { url, port, close, caFile, options: { apiKey: jev.key, baseUrl: url } });
}

async function serve(jev, request, text, response) {
  const seen = { method: request.method, path: request.url, headers: request.headers, text, body: parsed(text) };
  const asks = request.method === "POST" && request.url.endsWith("/v1/systemone");
  (asks ? jev.requests : jev.others).push(seen);
  jev.atOnce += Number(asks);
  jev.mostAtOnce = Math.max(jev.mostAtOnce, jev.atOnce);
  response.on("close", () => {
    jev.atOnce -= Number(asks);
    seen.abandoned = !response.writableEnded;
  });

  const delayed = sleep(asks ? jev.delay : 0);
  const planned = (asks ? jev.faults.shift() : undefined) ?? jev.fault;
  const answer = (typeof planned === "function" ? await planned(seen) : planned) ?? usualAnswer(jev, seen, asks);
  await delayed;
  if (answer === "hang") return;
  if (answer === "reset") return void request.socket.destroy();
  seen.status = answer.status;
  respond(response, answer.status, answer.body ?? "", answer.headers);
}

function usualAnswer(jev, seen, asks) {
  const refuse = (status, detail) => ({ status, body: { detail } });
  if (seen.headers.authorization !== `Bearer ${jev.key}`) return refuse(401, { error_type: "authentication_error" });
  if (seen.path.endsWith("/v1/models")) return { status: 200, body: { models: [{ name: "jev-latest" }] } };
  if (!asks) return refuse(404, "Not Found");

  const { model, state, questions } = seen.body ?? {};
  const asked = Object.entries(questions ?? {});
  const isNoul = ([, question]) => question.type === "noul" && question.instructions;
  if (!model || !state || !asked.length || !asked.every(isNoul)) return refuse(422, [{ msg: "Field required" }]);
  if (/(?<!\\)(\\\\)*\\ud[89a-f]/.test(JSON.stringify(seen.body)))
    return refuse(400, { error_type: "api_usage_error" });

  const fixed = 260 + countTokens(state);
  const costs = asked.map(([, { instructions, criteria }]) => 8 + countTokens(instructions) + countTokens(criteria));
  seen.tokens = costs.reduce((sum, cost) => sum + cost, fixed);
  if (fixed + Math.max(...costs) > jev.limits.one || seen.tokens > jev.limits.all) return OVERFLOW;

  const answers = asked.map(([key, question]) => [key, { type: "noul", noul: jev.score(key, question, seen.body) }]);
  const usage = { input_tokens: seen.tokens, output_tokens: asked.length };
  return { status: 200, body: { model: "jev-1.14.0", answers: Object.fromEntries(answers), usage } };
}

/** A throw-away authority, and a certificate from it for loopback. */
function certificates(t) {
  const folder = mkdtempSync(join(tmpdir(), "fjcd-tls-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const openssl = (line, input) => execFileSync("openssl", line.split(" "), { cwd: folder, input, stdio: "pipe" });
  const extensions = "[ca]\nbasicConstraints=critical,CA:true\n[leaf]\nsubjectAltName=IP:127.0.0.1,DNS:localhost\n";
  writeFileSync(join(folder, "x.cnf"), `[req]\ndistinguished_name=req\n${extensions}`);
  const request = "req -config x.cnf -newkey rsa:2048 -nodes -sha256";
  openssl(`${request} -x509 -days 2 -extensions ca -subj /CN=test-ca -keyout ca.key -out ca.pem`);
  const signing = openssl(`${request} -subj /CN=localhost -keyout key.pem`);
  const sign = "x509 -req -sha256 -days 2 -CA ca.pem -CAkey ca.key -set_serial 1 -extfile x.cnf -extensions leaf";
  return { cert: openssl(sign, signing), key: readFileSync(join(folder, "key.pem")), caFile: join(folder, "ca.pem") };
}
