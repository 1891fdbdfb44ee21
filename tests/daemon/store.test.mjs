// What is archived stays archived: through crashes, damage and full disks, up to the caps.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { assertRecallable, compact, daemon } from "../support/daemon.mjs";
import { assistant, conversation, filler, resultsOf } from "../support/rows.mjs";
import { BIN_DIR, REPOSITORY, sandbox } from "../support/sandbox.mjs";
import { needs } from "../support/system.mjs";
import { until } from "../support/wait.mjs";

const packs = (box) => readdirSync(join(box.state, "archive")).map((name) => join(box.state, "archive", name));
const firstRef = ({ decisions }) => decisions.find(({ ref }) => ref).ref;
const recall = (box, ref) => box.post("/v1/recall", { ref });

/** A conversation whose results take about this many bytes, compressed. */
function incompressible(id, bytes) {
  const messages = conversation({ id, calls: 4 });
  for (const result of resultsOf(messages)) result.text = randomBytes(bytes / 4).toString("base64");
  return messages;
}

test("everything acknowledged survives kill -9 at random moments", async (t) => {
  const [box, acknowledged] = [sandbox(t), []];
  let serial = 0;
  const hammer = async () => {
    for (;;) {
      const messages = conversation({ id: `k${serial++}_`, calls: 4 });
      const answer = await box.post("/v1/compact", { sessionId: "s", messages }).catch(() => undefined);
      if (!answer) return;
      acknowledged.push([answer.json, messages]);
    }
  };
  for (let round = 0; round < 20 || acknowledged.length < 20; round++) {
    const child = await box.serve();
    const clients = [hammer(), hammer()];
    await sleep(Math.random() * 120);
    child.kill("SIGKILL");
    await Promise.all([child.done, ...clients]);
  }
  await box.serve();
  for (const [answer, messages] of acknowledged) await assertRecallable(box, answer, messages);
  assert.equal(new Set(acknowledged.map(([{ id }]) => id)).size, acknowledged.length);
});

test("fifty compactions stay level, and the first reference still leads to the original", async (t) => {
  const [box, levels, original] = [await daemon(t), [], conversation({ id: "r0_" })];
  let [answer, first] = [{ messages: [] }];
  for (let round = 0; round < 50; round++) {
    answer = await compact(box, { messages: [...answer.messages, ...conversation({ id: `r${round}_` })] });
    assert.equal(answer.outcome, "pruned");
    levels.push(answer.decisions.reduce((sum, { charsAfter }) => sum + charsAfter, 0));
    first ??= answer;
  }
  assert.ok(Math.max(...levels.slice(5)) < 1.1 * Math.min(...levels.slice(5)), `${levels}`);
  await assertRecallable(box, first, original);
  for (const { ref } of answer.decisions.filter(({ ref }) => ref)) {
    assert.match((await recall(box, ref)).json.result, /^(.* plain filler text\n?){100}$/);
  }
});

for (const [name, damage] of [
  ["overwritten", (db) => writeFileSync(db, randomBytes(statSync(db).size))],
  ["cut short", (db) => truncateSync(db, 700)],
  ["gone", (db) => rmSync(join(db, ".."), { recursive: true })],
  ["unreadable to sled", (db) => writeFileSync(join(db, "../conf"), "garbage ".repeat(40))],
]) {
  test(`an index that is ${name} is rebuilt from the files`, async (t) => {
    const box = await daemon(t);
    const answer = await compact(box);
    await box.fjcd(["stop"]);
    damage(join(box.state, "index/db"));
    await box.serve();
    await assertRecallable(box, answer);
    assert.deepEqual((await box.get("/v1/compactions/1")).json.decisions, answer.decisions);
    assert.deepEqual([(await compact(box)).id, (await box.get("/v1/status")).json.store.problem], [2, null]);
    assert.ok(name !== "unreadable to sled" || existsSync(join(box.state, "index.damaged")));
  });
}

test("a pack of a newer format is left alone, and is whole for the fjcd that can read it", async (t) => {
  const box = await daemon(t);
  const answer = await compact(box);
  const [pack] = packs(box);
  const restartWithFormat = async (format) => {
    await box.fjcd(["stop"]);
    writeFileSync(pack, readFileSync(pack).fill(format, 8, 9));
    rmSync(join(box.state, "index"), { recursive: true });
    await box.serve();
  };
  await restartWithFormat(2);
  assert.match((await recall(box, firstRef(answer))).json.error, /needs a newer fjcd/);
  assert.match((await box.get("/v1/status")).json.store.problem, /a newer fjcd is needed for 1 of its packs/);
  assert.equal((await compact(box, { sessionId: "other", messages: conversation({ id: "other" }) })).id, 2);
  assert.match((await box.post("/v1/purge", { sessionId: "other" })).json.error, /except from packs that need a newer/);
  await restartWithFormat(1);
  await assertRecallable(box, answer);
});

test("a damaged file is named, hides no other, and is not borrowed from", async (t) => {
  const [box, others] = [await daemon(t), conversation({ id: "other" })];
  const [lost, safe] = [await compact(box), await compact(box, { messages: others })];
  truncateSync(packs(box)[0], statSync(packs(box)[0]).size - 200);
  assert.match((await recall(box, firstRef(lost))).json.error, /0000000001\.pack is damaged/);
  await assertRecallable(box, safe, others);
  assert.ok((await box.post("/v1/search", { query: "otherf0" })).json.total > 0);
  await assertRecallable(box, await compact(box));
});

for (const [name, breaks, mends, cause] of [
  ["full", "cat /dev/zero > filling", "rm filling", /archive cannot be written \(.*space/i],
  ["read-only", "mount -o remount,bind,ro .", "mount -o remount,bind,rw .", /archive cannot be written \(.*read-only/i],
]) {
  test(`on a ${name} disk nothing is cut, and once it is mended compactions work`, needs("mounts"), async (t) => {
    const box = sandbox(t);
    box.write(join(box.state, "archive/.keep"), "");
    const archive = join(box.state, "archive");
    const start = `mount -t tmpfs -o size=2m tmpfs ${archive} && exec ${BIN_DIR}/fjcd serve`;
    const { pid } = box.spawn("unshare", ["-rm", "sh", "-c", start]);
    await until("the daemon", () => box.pid());
    const inside = (line) =>
      box.run("nsenter", ["-t", pid, "-U", "-m", "--preserve-credentials", "sh", "-c", `cd ${archive}; ${line}`]);
    const [before, messages] = [await compact(box), conversation({ id: "n" })];

    await inside(breaks);
    const { outcome, toast, notice } = await compact(box, { messages });
    assert.match(toast, cause);
    assert.deepEqual([outcome, notice], ["fallback", undefined]);
    await assertRecallable(box, before);

    await inside(mends);
    await assertRecallable(box, await compact(box, { messages }), messages);
  });
}

/** A sandbox whose state folder is a disk of 8 MB, and a way to run commands where that is mounted. */
async function smallDisk(t) {
  const box = sandbox(t);
  box.write(join(box.state, ".keep"), "");
  const start = `mount -t tmpfs -o size=8m,mode=700 tmpfs ${box.state} && echo mounted > ${box.root}/ready && exec sleep 600`;
  const { pid } = box.spawn("unshare", ["-rm", "sh", "-c", start]);
  await until("the mount", () => existsSync(join(box.root, "ready")));
  const inside = (line, input) =>
    box.run("nsenter", ["-t", pid, "-U", "-m", "--preserve-credentials", "sh", "-c", line], { input });
  box.defer(() => inside("fjcd stop"));
  return [box, inside];
}

for (const restart of [false, true]) {
  test(`on a full disk recall and purge work${restart ? ", after a restart" : ""}`, needs("mounts"), async (t) => {
    const [box, inside] = await smallDisk(t);
    const prune = async (sessionId, messages) => (await inside("fjc-hook compact", { sessionId, messages })).json;
    const shared = incompressible("shared", 300_000);
    const own = await prune("parent", [...conversation({ id: "own" }), ...shared]);
    const fork = await prune("fork", shared);
    const recalled = async (answer) => (await inside(`fjcd recall ${firstRef(answer)}`)).stdout;
    if (restart) await inside("fjcd stop");
    await inside(`cat /dev/zero > ${box.state}/filling`);
    assert.match((await prune("late", conversation())).toast, /cannot be written/);

    assert.match(await recalled(own), /ownf0 line 100/);
    assert.match((await inside("fjcd purge parent")).stdout, /^Erased 1 compaction/);
    assert.deepEqual([await recalled(own), await recalled(fork)], ["", resultsOf(shared)[0].text]);
    await inside(`cat /dev/zero >> ${box.state}/filling`);
    assert.match((await inside("fjcd purge fork")).stdout, /^Erased 1 compaction/);
    assert.equal((await inside(`ls ${box.state}/archive`)).stdout, "");
  });
}

test("a disk that fills up under the index too is recovered from", needs("mounts"), async (t) => {
  const [box, inside] = await smallDisk(t);
  const prune = async (id) => (await inside("fjc-hook compact", { messages: conversation({ id }) })).json;
  const before = await prune("a");

  await inside(`cat /dev/zero > ${box.state}/filling`);
  for (const id of ["b", "c"]) assert.match((await prune(id)).toast, /fell back.*cannot be written/);
  await inside(`rm ${box.state}/filling`);
  for (const answer of [await prune("d"), before]) {
    assert.match((await inside(`fjcd recall ${firstRef(answer)}`)).stdout, /line 100 of plain filler text$/);
  }
});

for (const [name, lose] of [
  ["deleted", (pack) => rmSync(pack)],
  ["cut short", (pack) => truncateSync(pack, statSync(pack).size - 200)],
]) {
  test(`a stub whose pack was ${name} is archived under its reference when it is cut again`, async (t) => {
    const box = await daemon(t);
    const { messages } = await compact(box, { options: { keepBudget: 0.5 } });
    lose(packs(box)[0]);
    const again = await compact(box, { messages, options: { keepBudget: 0, minReductionRatio: 0 } });
    assert.match(JSON.stringify(messages), /lines cut/);
    await assertRecallable(box, again, messages);
  });
}

test("a conversation without calls is known by a long reply, and never by its opening words", async (t) => {
  const [box, reply] = [await daemon(t), filler("My plan", 10)];
  const messages = conversation().toSpliced(1, 0, assistant(reply));
  const pruned = await compact(box, { messages, options: { keepBudget: 0 } });
  assert.deepEqual(resultsOf(pruned.messages), []);
  const hits = async (mark) =>
    (await box.post("/v1/search", { sessionId: "new", marks: [mark], query: "toolu_f0" })).json.total;
  assert.deepEqual([await hits(messages[0].text), await hits(reply.slice(0, 200))], [0, 1]);
});

test("show and status say that a prune was rejected, also after a rebuild of the index", async (t) => {
  const box = await daemon(t);
  await compact(box, { rejected: (await compact(box)).id, fallback: "it changed a prompt" });
  for (const _ of ["at once", "after a rebuild"]) {
    assert.match((await box.fjcd(["show", "1"])).stdout, /This prune was rejected/);
    assert.match((await box.fjcd(["status"])).stdout, /#1 +rejected[\s\S]*0 of 1 compaction/);
    await box.fjcd(["stop"]);
    rmSync(join(box.state, "index"), { recursive: true });
    await box.serve();
  }
});

test("a text is stored once, and outlives the session that stored it first", async (t) => {
  const [box, messages] = [await daemon(t), incompressible("t", 200_000)];
  await compact(box, { sessionId: "first", messages });
  const second = await compact(box, { sessionId: "second", messages });
  const [large, small] = packs(box).map((pack) => statSync(pack).size);
  assert.ok(small < large / 20, `${small} after ${large}`);

  assert.equal((await box.fjcd(["purge", "fir", "--json"])).json.compactions, 1);
  await assertRecallable(box, second, messages);
});

test("over the cap the oldest goes, and its references say that they expired", async (t) => {
  const [box, stored] = [await daemon(t, "retention_mib = 1"), []];
  for (const id of ["a", "b", "c", "d"]) {
    const messages = incompressible(id, 400_000);
    stored.push([await compact(box, { messages }), messages]);
  }
  assert.ok(packs(box).reduce((sum, pack) => sum + statSync(pack).size, 0) <= 1 << 20);
  const { status, json } = await recall(box, firstRef(stored[0][0]));
  assert.deepEqual([status, /has expired/.test(json.error)], [410, true]);
  await assertRecallable(box, ...stored[3]);
});

test("purge erases one session or everything", async (t) => {
  const [box, others] = [await daemon(t), conversation({ id: "other" })];
  const [gone, kept] = [
    await compact(box, { sessionId: "one" }),
    await compact(box, { sessionId: "two", messages: others }),
  ];
  await box.fjcd(["purge", "one"]);
  assert.deepEqual([(await recall(box, firstRef(gone))).status, packs(box).length], [410, 1]);
  await assertRecallable(box, kept, others);

  await box.fjcd(["purge", "--all"]);
  assert.deepEqual(
    [existsSync(join(box.state, "archive")), (await box.get("/v1/status")).json.compactions],
    [false, []],
  );
  await assertRecallable(box, await compact(box));
});

for (const [where, config, options] of [
  ["a request", undefined, { archive: false }],
  ["the config file", "archive = false", {}],
]) {
  test(`archive = false in ${where} stores decisions and no text, on a fallback too`, async (t) => {
    const box = await daemon(t, config);
    const answers = [await compact(box, { options }), await compact(box, { options: { ...options, judge: "jev" } })];
    assert.doesNotMatch(JSON.stringify(answers), /"ref"|"notice"|recall/);
    const { decisions } = (await box.get("/v1/compactions/1")).json;
    assert.ok(decisions.length === 12 && decisions.every(({ target }) => !target));
    assert.ok(!existsSync(join(box.state, "archive")));
  });
}

for (const version of readdirSync(join(REPOSITORY, "tests/stores"))) {
  const folder = join(REPOSITORY, "tests/stores", version);
  const opened = async (t, config) => {
    const box = sandbox(t);
    cpSync(join(folder, "state"), box.state, { recursive: true });
    box.config(config);
    await box.serve();
    return [box, JSON.parse(readFileSync(join(folder, "expected.json")))];
  };

  test(`the checked-in store of ${version} opens whole, and its notes are still recognised`, async (t) => {
    const [box, { recalled, reports, totals, pruned }] = await opened(t, "retention_days = 36500");
    const known = (now, then) =>
      Object.fromEntries(
        Object.keys(then).map((key) => [key, key === "stats" ? known(now.stats, then.stats) : now[key]]),
      );
    for (const entry of recalled) assert.deepEqual(known((await recall(box, entry.ref)).json, entry), entry);
    for (const report of reports) {
      assert.deepEqual(known((await box.get(`/v1/compactions/${report.id}`)).json, report), report);
    }
    assert.deepEqual(known((await box.get("/v1/status")).json.totals, totals), totals);
    assert.ok(!existsSync(join(box.state, "index.damaged")));

    const again = (await compact(box, { messages: pruned })).decisions.filter(({ ref }) => ref);
    const noted = again.filter(({ ref }) => JSON.stringify(pruned).includes(ref));
    assert.ok(noted.length > 0 && noted.length === JSON.stringify(pruned).split("mcp__fjcd__recall").length - 1);
  });

  test(`what is older than retention_days expires (${version})`, async (t) => {
    const [box, { recalled }] = await opened(t, "retention_days = 1");
    await until("the expiry", async () => (await recall(box, recalled[0].ref)).status === 410);
    assert.deepEqual(packs(box), []);
  });
}
