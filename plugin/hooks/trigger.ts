// What happens at the end of a turn: the daemon hears the size, and says whether to ask the model and to compact.

import type { PluginOptions } from "claude-code";
import { askAhead, askIfNear, picksOf } from "./asking.ts";
import type { Host } from "./host.ts";
import { endIdleSpell, startIdleSpell } from "./idle.ts";
import { reportTurn } from "./turn.ts";

/** A prune that is due gives the model this long. The prompt is free meanwhile. */
const BACKGROUND_WAIT_MS = 15_000;

export class Trigger {
  isInteractive = false;
  /** How many compactions of the main conversation are under way. */
  compacting = 0;
  #turns = 0;
  /** The session in which a compaction is due, until one has replaced the history. */
  #dueIn?: string;

  turnStarted(): void {
    this.#turns += 1;
  }

  compacted(): void {
    this.#dueIn = undefined;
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
    const { sessionId, tokens = 0, trigger = 0, isManualOnly } = answer?.session ?? {};
    // A prune that the next prompt overtook is made now, without waiting again, unless a rewind has made it needless.
    const isLate = this.#dueIn !== undefined && this.#dueIn === sessionId && tokens >= trigger && !isManualOnly;
    this.#dueIn = isLate || answer?.compact ? sessionId : undefined;
    // A terminal that is passive for this one turn is told the host's limit, and not its own trigger.
    const isUsualLimit = !this.isInteractive || !passive;
    if (answer && !isLate && isUsualLimit) await askIfNear(host, options, tokens, answer.askAt ?? Infinity);

    if (this.#dueIn !== undefined && !passive) {
      if (!isLate) await (await picksOf(host)).wait(host, BACKGROUND_WAIT_MS);
      const isSameSession = this.#dueIn === (await host.session.id());
      if (turn !== this.#turns || !isSameSession || this.compacting > 0) return;
      this.#dueIn = undefined;
      this.compacting += 1;
      await compact().catch(() => undefined);
      this.compacting -= 1;
      return;
    }
    if (this.isInteractive && options.pruneWhenIdle !== false && !isManualOnly) {
      startIdleSpell(host, options, answer?.askBeforeIdle ? () => askAhead(host, options, tokens) : undefined);
    }
  }
}
