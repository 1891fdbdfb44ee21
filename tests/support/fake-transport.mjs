// `$.process.spawn` and `$.http.fetch` for the fake host. Both reach the real programs in a sandbox.

import assert from "node:assert/strict";
import { setImmediate as nextTick } from "node:timers/promises";

const MAX_FETCH_CHARS = 4 << 20;

export class FakeTransport {
  /** Each request, as `{route, request, by}`. It went `by` the `program` or the `socket`. */
  asked = [];
  /** By route, a function that changes a request on its way, or a successful answer. */
  spoilRequest = {};
  spoilAnswer = {};
  #box;
  #env;
  #pending = new Set();

  constructor(box, env) {
    this.#box = box;
    this.#env = env;
  }

  async *spawn({ argv: [program, route], input }) {
    const running = this.#box.run(program, [route], { input: this.#request(route, input, "program"), env: this.#env });
    const { code, stdout, stderr } = await this.#track(running);
    yield { stream: "stdout", text: code === 0 ? this.#answer(route, stdout) : stdout };
    yield { stream: "stderr", text: stderr };
    return { code };
  }

  async fetch(url, { method, body, socketPath, timeoutMs }) {
    assert.equal(socketPath, this.#box.socket);
    assert.ok(body.length <= MAX_FETCH_CHARS, "the body is too long");
    const { pathname } = new URL(url);
    const route = pathname.replace("/v1/", "");
    const signal = AbortSignal.timeout(timeoutMs);
    const calling = this.#box.call(method, pathname, this.#request(route, body, "socket"), { signal });
    const { status, text } = await this.#track(calling);
    return { ok: status === 200, status, text: status === 200 ? this.#answer(route, text) : text };
  }

  /** Waits until no request is under way. All else in the fake host is instant, so the plugin is then at rest. */
  async settle() {
    do {
      await Promise.allSettled(this.#pending);
      await nextTick();
    } while (this.#pending.size > 0);
  }

  #track(promise) {
    this.#pending.add(promise);
    return promise.finally(() => this.#pending.delete(promise));
  }

  #request(route, json, by) {
    this.asked.push({ route, request: JSON.parse(json), by });
    return changed(json, this.spoilRequest[route]);
  }

  #answer(route, json) {
    return changed(json, this.spoilAnswer[route]);
  }
}

const changed = (json, change) => (change ? JSON.stringify(change(JSON.parse(json))) : json);
