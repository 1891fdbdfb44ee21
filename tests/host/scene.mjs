// What the tests in the real Claude Code share: a project, a scripted model, and a conversation worth compacting.

import assert from "node:assert/strict";
import { test } from "node:test";
import { debugLog, Headless, HOSTS, NEWEST, prepare } from "../support/claude.mjs";
import { reply, scriptedModel, use } from "../support/model.mjs";
import { filler } from "../support/rows.mjs";
import { sandbox } from "../support/sandbox.mjs";
import { until } from "../support/wait.mjs";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

/** Declares a test in the real Claude Code. It is for a fact about the host; logic is tested in tests/plugin. */
export function hostTest(name, body, hosts = [NEWEST]) {
  for (const host of hosts) {
    test(`${name} (${host.version})`, async (t) => {
      const box = sandbox(t);
      const model = await scriptedModel(t);
      prepare(box, model);
      await body(new Scene(t, host, box, model));
    });
  }
}

/** For what the oldest release does differently, such as having every row rebuilt, and one test of each feature. */
export const eachHostTest = (name, body) => hostTest(name, body, HOSTS);

class Scene {
  #files = 0;

  constructor(t, host, box, model) {
    Object.assign(this, { t, host, box, model });
  }

  start(launch) {
    this.launch = { host: this.host, ...launch };
    this.claude = new Headless(this.box, this.launch);
    return this.claude;
  }

  async resume(...args) {
    await this.claude.close();
    this.claude = new Headless(this.box, { ...this.launch, args: ["--continue", ...args] });
  }

  /** A call that reads a new file. */
  read(lines = 200) {
    const name = `file${++this.#files}`;
    return use("Read", { file_path: this.box.write(`${name}.txt`, filler(name, lines)) });
  }

  readImage() {
    return use("Read", { file_path: this.box.write("shot.png", Buffer.from(PIXEL, "base64")) });
  }

  /** One reply for each of `count` reads. */
  reads(count = 8) {
    return Array.from({ length: count }, () => reply(this.read()));
  }

  /** One turn in which the model gives these replies. It returns the last request of the turn. */
  async turn(prompt, ...replies) {
    this.model.script.push(...replies);
    await this.claude.say(prompt);
    return this.model.last();
  }

  /** A turn of work, and enough talk after it for all of that work to be cuttable. */
  async work(...replies) {
    await this.turn("PROMPT-WORK", ...replies, ...this.reads(), reply("REPLY-WORK"));
    return this.talk();
  }

  async talk() {
    for (const turn of [1, 2, 3]) await this.turn(`PROMPT-${turn}`, reply(`REPLY-${turn}`));
    return this.model.last();
  }

  /** Runs `/compact`, and returns what the model is sent next. */
  async compact(instructions = "") {
    await this.claude.say(`/compact ${instructions}`.trim());
    return this.turn("FOLLOW-UP");
  }

  async compactions() {
    return (await this.box.hook("status")).json.compactions;
  }

  toast(pattern) {
    return until(`a toast like ${pattern}`, () => pattern.test(debugLog(this.box)), 10_000);
  }

  assertPruned(before, after) {
    assert.equal(this.model.all("summary").length, 0, "the built-in summary ran");
    assert.ok(after.size < 0.75 * before.size, `${before.size} became ${after.size}`);
    assert.deepEqual(
      after.prose.match(/(PROMPT|REPLY)-\w+/g).slice(0, 7),
      before.prose.match(/(PROMPT|REPLY)-\w+/g).slice(0, 7),
    );
    assert.doesNotMatch(after.text, /Tool result missing/);
  }

  assertSummarised(after) {
    assert.equal(this.model.all("summary").length, 1);
    assert.match(after.prose, /THE-BUILT-IN-SUMMARY/);
    assert.deepEqual(after.calls, []);
  }
}

/** The reference in the note that is left of a call. */
export function referenceIn(sent, call) {
  const left = JSON.stringify([sent.resultOf(call), sent.calls.find(({ id }) => id === call.id)]);
  return /mcp__fjcd__recall (\w{12})\]/.exec(left)?.[1];
}
