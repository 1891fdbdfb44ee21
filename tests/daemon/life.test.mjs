// Starting, stopping and replacing the daemon.

import assert from "node:assert/strict";
import { chmodSync, existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertRecallable, compact, daemon } from "../support/daemon.mjs";
import { jevStub } from "../support/jev.mjs";
import { conversation } from "../support/rows.mjs";
import { BIN_DIR, sandbox } from "../support/sandbox.mjs";
import { needs } from "../support/system.mjs";
import { gate, until } from "../support/wait.mjs";

const mode = (path) => (statSync(path).mode & 0o777).toString(8);

/** The real daemon, with the version in its bytes changed, so that it says it is another release. */
async function serveAs(box, version) {
  const own = (await box.fjcd(["--version"])).stdout.trim().split(" ")[1];
  const bytes = readFileSync(join(BIN_DIR, "fjcd")).toString("latin1");
  // An optimised build may hold a short string as a four-byte constant and one byte more.
  const other = bytes.replaceAll(own.slice(0, 4), version.slice(0, 4));
  const child = box.spawn(box.write("other/fjcd", Buffer.from(other, "latin1"), { mode: 0o755 }), ["serve"]);
  await until("the other release", () => box.pid());
  assert.equal((await box.get("/v1/health")).json.version.slice(0, 4), version.slice(0, 4));
  return child;
}

test("the folder, the socket and the archive are private", async (t) => {
  const box = sandbox(t);
  box.write(join(box.state, "other"), "");
  chmodSync(box.state, 0o755);
  await box.serve();
  await compact(box);
  const paths = ["", "fjcd.sock", "archive", "archive/0000000001.pack"].map((name) => join(box.state, name));
  assert.deepEqual(paths.map(mode), ["700", "600", "700", "600"]);
});

test("another user is refused even where the modes let them in", needs("root", "setpriv"), async (t) => {
  const box = await daemon(t);
  for (const path of [box.root, box.state, box.socket]) chmodSync(path, 0o777);
  const curl = ["curl", "-s", "--unix-socket", box.socket, "http://fjcd/v1/health"];
  const as = (uid) => box.run("setpriv", ["--reuid", uid, ...curl]);
  assert.deepEqual([(await as("0")).json.status, (await as("65534")).stdout], ["ok", ""]);
  box.child.kill();
  assert.match((await box.child.done).stderr, /refused a connection from another user/);
});

test("a second daemon is refused and leaves the first one's socket alone", async (t) => {
  const box = await daemon(t);
  const { code, stderr } = await box.fjcd(["serve"]);
  assert.match(stderr, /already running\nhint: /);
  assert.deepEqual([code, await box.pid()], [1, box.child.pid]);
});

test("clients that start at once share one daemon", async (t) => {
  const box = sandbox(t);
  const answers = await Promise.all(Array.from({ length: 8 }, () => box.hook("health")));
  assert.deepEqual([...new Set(answers.map(({ json }) => json.pid))], [await box.pid()]);
});

for (const [how, stop] of [
  ["SIGTERM", (box) => box.child.kill("SIGTERM")],
  ["fjcd stop", (box) => box.fjcd(["stop"])],
  ["POST /v1/stop", (box) => box.post("/v1/stop")],
]) {
  test(`${how} lets a compaction finish, and what was logged survives`, async (t) => {
    const held = gate();
    const [box, jev] = [await daemon(t), await jevStub(t, { fault: () => held })];
    const answering = compact(box, { options: jev.options });
    await until("the request to Jev", () => jev.requests.length);
    const stopping = stop(box);
    await until("the socket to go", () => !existsSync(box.socket));
    held.open();
    const [answer] = [await answering, await stopping];
    assert.deepEqual([answer.outcome, (await box.child.done).code], ["pruned", 0]);

    await box.serve();
    assert.deepEqual((await box.fjcd(["show", "--json"])).json.decisions, answer.decisions);
  });
}

for (const [fault, cause] of [
  ["a socket left by a crash", async (box) => box.child.kill("SIGKILL") && (await box.child.done)],
  ["a deleted socket", (box) => rmSync(box.socket)],
  ["a hung daemon", (box) => box.child.kill("SIGSTOP")],
]) {
  test(`after ${fault} the next compaction works, and the archive is whole`, async (t) => {
    const box = await daemon(t);
    const earlier = await compact(box);
    await cause(box);
    assert.equal((await box.hook("compact", { messages: conversation({ id: "n" }) })).json.outcome, "pruned");
    await assertRecallable(box, earlier);
  });
}

test("a daemon whose folder is deleted ends, and a new one serves", async (t) => {
  const box = await daemon(t);
  rmSync(box.state, { recursive: true });
  assert.equal((await box.hook("compact", { messages: conversation() })).json.outcome, "pruned");
  assert.equal((await box.child.done).code, 0);
  assert.ok(await box.pid());
});

test("a newer client replaces an older daemon, but only once it is idle", needs("linux"), async (t) => {
  const [box, held] = [sandbox(t), gate()];
  const jev = await jevStub(t, { fault: () => held });
  const old = await serveAs(box, "0.0.1");
  const answering = compact(box, { options: jev.options });
  await until("the request to Jev", () => jev.requests.length);
  assert.equal((await box.hook("health")).json.pid, old.pid);
  held.open();
  const answer = await answering;

  assert.notEqual((await box.hook("health")).json.pid, old.pid);
  assert.equal((await old.done).code, 0);
  await assertRecallable(box, answer);
});

test("an older client leaves a newer daemon alone, and unknown fields are ignored", needs("linux"), async (t) => {
  const box = sandbox(t);
  const newer = await serveAs(box, "9.9.9");
  const { json } = await box.hook("compact", { messages: conversation(), novel: 1, options: { novel: true } });
  assert.deepEqual([json.outcome, await box.pid()], ["pruned", newer.pid]);
});

test("systemd's socket starts the daemon, and is never unlinked", needs("systemd-socket-activate"), async (t) => {
  const box = sandbox(t);
  box.write(join(box.state, "other"), "");
  const passed = ["-E", "HOME", "-E", "FJCD_HOME", "-E", "NOTIFY_SOCKET"];
  const notify = join(box.root, "notify");
  const script = `import socket as s; n = s.socket(s.AF_UNIX, s.SOCK_DGRAM); n.bind("${notify}"); print(n.recv(99).decode())`;
  const told = box.run("python3", ["-c", script]);
  const command = ["-l", box.socket, ...passed, join(BIN_DIR, "fjcd"), "serve", "--managed"];
  const unit = box.spawn("systemd-socket-activate", command, { env: { NOTIFY_SOCKET: notify } });
  await until("the sockets", () => existsSync(box.socket) && existsSync(notify));
  const inode = statSync(box.socket).ino;

  assert.match((await box.fjcd(["serve"])).stderr, /systemd holds it|stopped/);
  assert.equal((await box.hook("compact", { messages: conversation() })).json.outcome, "pruned");
  const { pid, managed } = (await box.get("/v1/health")).json;
  assert.deepEqual([pid, managed, (await told).stdout.trim()], [unit.pid, true, "READY=1"]);
  await box.fjcd(["stop"]);
  assert.equal(statSync(box.socket).ino, inode);
});

test("a mistake in the config file reaches the client with its key and line", async (t) => {
  const box = sandbox(t);
  for (const [text, cause] of [
    ["archive = true\n\nretention_days = 0", /config\.toml, line 3: `retention_days`: must be a whole number/],
    ["retention = 3", /line 1: `retention`: unknown key/],
    ['# Work\nproxy = "ann:SECRET@host"', /line 2: `proxy`: must be a URL/],
    ["archive = yes", /line 1: `archive`/],
  ]) {
    box.config(text);
    const { code, stderr } = await box.hook("health");
    assert.match(stderr, cause);
    assert.ok(code === 1 && !stderr.includes("SECRET"));
  }
});

test("a config file as people save it gives the same settings", async (t) => {
  const saved = "\ufeff# Größe\r\n\r\nretention_days = 7\r\nretention_mib = 2";
  for (const bytes of [Buffer.from(saved), Buffer.from(saved, "utf16le"), Buffer.from(saved.slice(1), "latin1")]) {
    const { maxDays, maxBytes } = (await (await daemon(t, bytes)).get("/v1/status")).json.store;
    assert.deepEqual([maxDays, maxBytes], [7, 2 << 20]);
  }
});

test("a started daemon's log is capped, and holds no text of a conversation", async (t) => {
  const box = sandbox(t);
  const log = box.write(join(box.state, "fjcd.log"), "x".repeat(1_100_000));
  await box.hook("compact", { messages: conversation(), instructions: "Question" });
  assert.match(readFileSync(log, "utf8"), /compaction id=1 outcome=Pruned/);
  assert.doesNotMatch(readFileSync(log, "utf8"), /xxxx|filler|Question|\/src\//);
});

test("a state folder too deep for a socket is named as the cause", async (t) => {
  const box = sandbox(t);
  const { code, stderr } = await box.hook("health", "", { env: { FJCD_HOME: join(box.root, "d".repeat(100)) } });
  assert.match(stderr, /too long; set FJCD_HOME/);
  assert.equal(code, 1);
});

test("a daemon that holds the lock and refuses connections is hung, as on macOS with a full queue", async (t) => {
  const box = sandbox(t);
  const { pid } = await box.serve();
  process.kill(pid, "SIGSTOP");
  // Linux refuses a connection to a file that is no socket.
  rmSync(box.socket);
  box.write(box.socket, "");
  assert.match((await box.fjcd(["show"])).stderr, /did not answer in time/);
  assert.equal((await box.hook("health")).code, 0);
  assert.notEqual(box.pid(), pid);
});
