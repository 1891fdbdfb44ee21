// What happens at the end of a turn: the daemon hears the size, and says whether to ask the model and to compact.

import type { PluginOptions } from "claude-code";
import { askAhead, askIfNear, picksOf } from "./asking.ts";
import type { Host } from "./host.ts";
import { endIdleSpell, startIdleSpell } from "./idle.ts";
import { wouldPrune } from "./preview.ts";
import { reportTurn } from "./turn.ts";

/** A prune that is due gives the model this long. The prompt is free meanwhile. */
const BACKGROUND_WAIT_MS = 15_000;

export class Trigger {
  isInteractive = false;
  /** How many compactions of the main conversation are under way. */
  compacting = 0;
  #turns = 0;
  /** A compaction that is due, until one has replaced the history. It lapses if a rewind goes under `tokens`. */
  #due?: { sessionId: string; tokens: number; isEarly: boolean };
  /** The compaction that this has started is an early one, which never becomes a summary. */
  isEarly = false;

  turnStarted(): void {
    this.#turns += 1;
  }

  compacted(): void {
    this.#due = undefined;
    endIdleSpell();
  }

  /** `compact` is `$.session.compact`, which reaches this plugin's own hook only inside `turn.complete`. */
  async turnEnded(
    host: Host,
    options: PluginOptions,
    wasAnswered: boolean,
    compact: () => Promise<unknown>,
  ): Promise<void> {
    const turn = this.#turns;
    const passive = !this.isInteractive || !wasAnswered || this.compacting > 0;
    const answer = await reportTurn(host, passive, options).catch(() => undefined);
    const { sessionId = "", tokens = 0, trigger = 0, isManualOnly } = answer?.session ?? {};
    // A prune that the next prompt overtook is made now, without waiting again.
    const isLate = this.#due?.sessionId === sessionId && tokens >= this.#due.tokens && !isManualOnly;
    if (!isLate) this.#due = undefined;
    if (answer?.compact && !answer.isEarly) {
      this.#due = { sessionId, tokens: trigger, isEarly: false };
    } else if (answer?.compact && !isLate && (await wouldPrune(host, options).catch(() => false))) {
      this.#due = { sessionId, tokens, isEarly: true };
      await askAhead(host, options, tokens);
    }
    // A terminal that is passive for this one turn is told the host's limit, and not its own trigger.
    const isUsualLimit = !this.isInteractive || !passive;
    if (answer && !isLate && isUsualLimit) await askIfNear(host, options, tokens, answer.askAt ?? Infinity);

    if (this.#due && !passive) {
      const picks = await picksOf(host);
      if (!isLate) await picks.wait(host, BACKGROUND_WAIT_MS);
      const isSameSession = sessionId === (await host.session.id());
      if (!this.#due || turn !== this.#turns || !isSameSession || this.compacting > 0) return;
      if (!this.#due.isEarly || (picks.isInHand && !picks.isOpen)) return this.#compact(compact, this.#due.isEarly);
      if (!picks.isOpen) this.#due = undefined;
    }
    if (this.isInteractive && options.pruneWhenIdle !== false && !isManualOnly) {
      startIdleSpell(host, options, answer?.askBeforeIdle ? () => askAhead(host, options, tokens) : undefined);
    }
  }

  async #compact(compact: () => Promise<unknown>, isEarly: boolean): Promise<void> {
    this.#due = undefined;
    this.isEarly = isEarly;
    this.compacting += 1;
    await compact().catch(() => undefined);
    this.compacting -= 1;
    this.isEarly = false;
  }
}
