// One conversation's picks: asks its model the daemon's question, and holds the answer until the next prune.

import type { BasicHost } from "./basic-host.ts";
import { ask, reasonOf } from "./daemon.ts";
import type { CompactRequest, Usage } from "./wire.ts";

/** Asks on the conversation's own prefix, and passes on each piece of the answer. It throws if it cannot ask. */
export type Model = (question: string, signal: AbortSignal, onText: (piece: string) => void) => Promise<Reply>;
export type Reply = { usage?: Usage; failure?: string };
export type PicksFields = Pick<CompactRequest, "picks" | "picksUpTo" | "picksAreCutOff" | "whyNoPicks">;
type Gather = () => Promise<CompactRequest>;

/** How long a person's command waits for the answer. */
export const COMMAND_WAIT_MS = 30_000;
/** How long an automatic prune gives an answer that is on its way. */
export const GRACE_MS = 2_000;
/** A question that nobody waits for is given up after this. */
const ANSWER_WITHIN_MS = 120_000;
/** The context has to grow by this factor before the daemon is asked again whether the picks still serve. */
const GROWTH_BETWEEN_CHECKS = 1.1;
/** Far more than the daemon reads. */
const MOST_CHARS = 200_000;

export class Picks {
  #fields: PicksFields = { whyNoPicks: "the context filled up before the model could be asked" };
  #checkedAt = 0;
  #asking?: { done: Promise<void>; stop: AbortController; soFar: string; upTo?: string | null };

  /** What there is now, for a request. */
  get fields(): PicksFields {
    return this.#fields;
  }

  get isInHand(): boolean {
    return this.#fields.picks !== undefined;
  }

  get isOpen(): boolean {
    return this.#asking !== undefined;
  }

  /** Asks in the background, unless that has been done at about this size. */
  askAhead(host: BasicHost, model: Model, gather: Gather, tokens: number): void {
    // A smaller size means a rewind.
    if (this.#asking || (tokens >= this.#checkedAt && tokens < this.#checkedAt * GROWTH_BETWEEN_CHECKS)) return;
    this.#checkedAt = tokens;
    this.#start(host, model, gather);
  }

  /** Asks, unless the picks that are there or on their way will do. */
  askNow(host: BasicHost, model: Model, request: CompactRequest): void {
    if (request.instructions?.trim()) this.stop();
    if (!this.#asking) this.#start(host, model, async () => request);
  }

  /** Resolves once no question is open, after `ms`, or when `interrupt` aborts. */
  async wait(host: BasicHost, ms: number, interrupt?: AbortSignal): Promise<void> {
    if (!this.#asking || interrupt?.aborted) return;
    const interrupted = new Promise<void>((resolve) => interrupt?.addEventListener("abort", () => resolve()));
    await Promise.race([this.#asking.done, interrupted, host.clock.sleep(ms).catch(() => undefined)]);
  }

  /** Ends an open question. The most important picks come first, so the part that has arrived is used. */
  stop(): void {
    this.#asking?.stop.abort();
    this.#finish({ failure: "the model did not answer in time" });
  }

  /** Ends an open question, and uses none of its answer. */
  cancel(): void {
    this.#asking?.stop.abort();
    this.#asking = undefined;
  }

  #finish({ failure }: Reply): void {
    if (!this.#asking) return;
    const { soFar, upTo } = this.#asking;
    this.#asking = undefined;
    const held = this.#fields.picks;
    if (soFar.trim() === "") {
      if (held === undefined) this.#fields = { whyNoPicks: failure };
    } else if (failure) {
      // An answer that was cut off has passed nothing over.
      this.#fields = { picks: `${soFar}\n${held ?? ""}`, picksUpTo: upTo, picksAreCutOff: true };
    } else {
      this.#fields = { picks: soFar, picksUpTo: upTo };
    }
  }

  #start(host: BasicHost, model: Model, gather: Gather): void {
    const asking = { stop: new AbortController(), soFar: "", upTo: undefined as string | null | undefined };
    const { signal } = asking.stop;
    const onText = (piece: string): void => {
      asking.soFar = (asking.soFar + piece).slice(0, MOST_CHARS);
    };
    const run = async (): Promise<Reply> => {
      const request = await gather();
      const picksUpTo = this.#fields.picksAreCutOff ? undefined : this.#fields.picksUpTo;
      // The question needs no file's data.
      const { text, upTo } = await ask(host, "question", { ...request, media: [], picksUpTo });
      if (!text || signal.aborted) return {};
      asking.upTo = upTo;
      const { usage, failure } = await model(text, signal, onText);
      if (usage) void ask(host, "asked", { sessionId: request.sessionId, usage }).catch(() => undefined);
      return { failure: failure ?? (asking.soFar.trim() === "" ? "the model's answer was empty" : undefined) };
    };
    const isOpen = (): boolean => this.#asking === asking;
    const done = run()
      .catch((error: unknown) => ({ failure: reasonOf(error) }))
      .then((reply) => (isOpen() ? this.#finish(reply) : undefined));
    this.#asking = Object.assign(asking, { done });
    void this.wait(host, ANSWER_WITHIN_MS).then(() => isOpen() && this.stop());
  }
}
