// What the tests in the fake Claude Code share: a sandbox, and a conversation worth compacting.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { HOSTS, NEWEST } from "../support/claude.mjs";
import { FakeHost } from "../support/fake-host.mjs";
import { problemIn, reply, use } from "../support/model.mjs";
import { filler } from "../support/rows.mjs";
import { sandbox } from "../support/sandbox.mjs";

/** Declares a test once for each of these releases of Claude Code, as the fake host plays them. */
export function pluginTest(name, body, releases = [NEWEST]) {
  for (const release of releases) test(`${name} (as ${release.version})`, (t) => body(new Scene(t, release)));
}

export const eachReleaseTest = (name, body) => pluginTest(name, body, HOSTS);

class Scene {
  #files = 0;

  constructor(t, release) {
    Object.assign(this, { t, release, box: sandbox(t) });
  }

  /** Starts a session. It takes what `FakeHost.start` does. */
  async start(launch) {
    this.host = await FakeHost.start(this.box, { release: this.release, ...launch });
    return this.host;
  }

  /** A call that reads a new file, with its output. */
  read(lines = 200) {
    const name = `file${++this.#files}`;
    return { ...use("Read", { file_path: join(this.box.project, `${name}.txt`) }), output: filler(name, lines) };
  }

  /** One reply for each of `count` reads. */
  reads(count = 8) {
    return Array.from({ length: count }, () => reply(this.read()));
  }

  /** One turn in which the model gives these replies. It returns the last request, which has to be a valid one. */
  async turn(prompt, ...replies) {
    await this.host.submit(prompt);
    let sent;
    for (const step of replies.length > 0 ? replies : [reply("ok")]) {
      sent = this.host.conversation.sent;
      await this.host.answer(step);
    }
    assert.equal(problemIn(sent.body.messages), undefined);
    return sent;
  }

  /** A turn of work, and enough talk after it for all of that work to be cuttable. */
  async work(...replies) {
    await this.turn("PROMPT-WORK", ...replies, ...this.reads(), reply("REPLY-WORK"));
    return this.talk();
  }

  async talk() {
    for (const turn of [1, 2]) await this.turn(`PROMPT-${turn}`, reply(`REPLY-${turn}`));
    return this.turn("PROMPT-3", reply("REPLY-3"));
  }

  /** Runs `/compact`, and returns what the model is sent next. */
  async compact(instructions) {
    await this.host.compact({ instructions });
    return this.turn("FOLLOW-UP");
  }

  async compactions() {
    return (await this.box.hook("status")).json.compactions;
  }

  assertToast(pattern) {
    assert.match(this.host.toasts.join("\n"), pattern);
  }

  assertPruned(before, after) {
    assert.equal(this.host.summaries.length, 0, "the built-in summary ran");
    assert.ok(after.size < 0.75 * before.size, `${before.size} became ${after.size}`);
    const [old, now] = [before, after].map(({ prose }) => prose.match(/(PROMPT|REPLY)-\w+/g));
    assert.deepEqual(now.slice(0, old.length), old);
  }

  assertSummarised(after) {
    assert.equal(this.host.summaries.length, 1);
    assert.match(after.prose, /THE-BUILT-IN-SUMMARY/);
    assert.deepEqual(after.calls, []);
  }
}
