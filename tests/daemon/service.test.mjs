// The daemon under a service manager, and clients that meet a daemon on its way out.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { jevStub } from "../support/jev.mjs";
import { conversation } from "../support/rows.mjs";
import { BIN_DIR, sandbox } from "../support/sandbox.mjs";
import { needs } from "../support/system.mjs";
import { gate, until } from "../support/wait.mjs";

const FJCD = join(BIN_DIR, "fjcd");
const TURN = { sessionId: "s", context: { tokens: 1, window: 100 } };

const asLaunchd = (box) => box.spawn(FJCD, ["serve", "--managed", "--log-file"]);

function asSystemd(box) {
  box.write(join(box.state, "other"), "");
  const passed = ["-E", "HOME", "-E", "FJCD_HOME"];
  return box.spawn("systemd-socket-activate", ["-l", box.socket, ...passed, FJCD, "serve", "--managed"]);
}

test("clients that start a daemon while launchd starts one all succeed, and launchd's stays", async (t) => {
  const box = sandbox(t);
  for (let round = 0; round < 40; round++) {
    const clients = [0, 4, 8].map((delay) => sleep(delay).then(() => box.hook("turn", TURN)));
    const search = box.fjcd(["search", "anything"]);
    await sleep(round % 20);
    const service = asLaunchd(box);
    for (const { code, stderr } of await Promise.all(clients)) assert.equal(code, 0, stderr);
    assert.doesNotMatch((await search).stderr, /daemon|unexpected/);
    await until("launchd's daemon", async () => service.exitCode !== null || (await box.pid()) === service.pid);
    service.kill();
    const { code, stderr } = await service.done;
    assert.equal(code, 0, stderr);
  }
});

for (const [manager, start, options] of [
  ["launchd", asLaunchd, {}],
  ["systemd", asSystemd, needs("systemd-socket-activate")],
]) {
  test(`under ${manager} a mistake in the config file is every answer, until it is mended`, options, async (t) => {
    const box = sandbox(t);
    box.config("archive = true\nretention_dais = 7");
    const service = start(box);
    await until("the socket", () => existsSync(box.socket));
    const cause = /config\.toml, line 2: `retention_dais`: unknown key/;
    for (const failing of [box.hook("compact", { messages: conversation() }), box.fjcd(["status"])]) {
      const { code, stderr } = await failing;
      assert.match(stderr.replace(/\s+/g, " "), cause);
      assert.equal(code, 1);
    }
    const { status, json } = await box.post("/v1/compact", "x".repeat(3 << 20));
    assert.deepEqual([status, cause.test(json.error)], [503, true]);
    assert.ok(!existsSync(join(box.state, "index")), "the store was opened");

    box.config("retention_days = 0");
    assert.match((await box.hook("health")).stderr, /line 1: `retention_days`: must be/);
    box.config("retention_days = 7");
    const { daemon, store } = (await box.get("/v1/status")).json;
    assert.deepEqual([daemon.pid, store.maxDays], [service.pid, 7]);
    service.kill();
    const { stderr } = await service.done;
    assert.match(manager === "systemd" ? stderr : readFileSync(join(box.state, "fjcd.log"), "utf8"), cause);
  });
}

test("a service that waits for its config file stops cleanly, so that it is not restarted", async (t) => {
  const box = sandbox(t);
  box.config("archive = yes");
  const service = asLaunchd(box);
  await until("the socket", () => existsSync(box.socket));
  assert.equal((await box.fjcd(["stop", "--json"])).json.stopped, true);
  assert.deepEqual([(await service.done).code, existsSync(box.socket)], [0, false]);
});

/** Stands in for a daemon that is healthy when asked, and leaves the next connection to `fail`. */
async function healthyOnce(box, fail) {
  const health = JSON.stringify((await box.hook("health")).json);
  await box.fjcd(["stop"]);
  let connections = 0;
  const server = createServer({ pauseOnConnect: true }, (socket) => {
    if (++connections === 1) return socket.resume().end(`HTTP/1.0 200 OK\r\n\r\n${health}`);
    server.close();
    fail(socket);
  });
  box.defer(() => server.close());
  await once(server.listen(box.socket), "listening");
}

test("a request that a stopping daemon never read goes to the next", async (t) => {
  const close = (socket) => setTimeout(() => socket.destroy(), 200);
  const shutDownThenClose = (socket) => close(socket.end());
  // With nothing unread there is no reset, as on macOS.
  const discardThenClose = (socket) => close(socket.resume());
  for (const leave of [close, shutDownThenClose, discardThenClose]) {
    for (const request of [TURN, { ...TURN, padding: "x".repeat(1 << 20) }]) {
      const box = sandbox(t);
      await healthyOnce(box, leave);
      const { json, stderr } = await box.hook("turn", request);
      assert.equal(json?.session.tokens, 1, `${leave.name}: ${stderr}`);
    }
  }
});

test("a request that was read is not sent twice, and half an answer is none", async (t) => {
  for (const half of ["", "HTTP/1.0 200 OK\r\ncontent-le", "HTTP/1.0 200 OK\r\ncontent-length: 3\r\n\r\n{}"]) {
    const box = sandbox(t);
    const said = `HTTP/1.1 100 Continue\r\n\r\n${half}`;
    await healthyOnce(box, (socket) => socket.resume().on("data", (data) => data.includes("}}") && socket.end(said)));
    const { code, stdout, stderr } = await box.hook("turn", TURN);
    assert.deepEqual([code, stdout, stderr], [1, "", "the daemon went away before it answered\n"]);
  }
});

test("a request that the real daemon had started on is not sent again when that is killed", async (t) => {
  const box = sandbox(t);
  const { pid } = await box.serve();
  const never = gate();
  const jev = await jevStub(t, { fault: () => never });
  const asking = box.hook("compact", { messages: conversation(), options: jev.options });
  await until("the request to Jev", () => jev.requests.length > 0);
  process.kill(pid, "SIGKILL");
  assert.equal((await asking).stderr, "the daemon went away before it answered\n");
});

test("a route that would break the request's first line is refused", async (t) => {
  const { code, stderr } = await sandbox(t).hook("turn HTTP/1.1\r\nx: y", TURN);
  assert.deepEqual([code, /invalid uri character/.test(stderr)], [1, true]);
});
