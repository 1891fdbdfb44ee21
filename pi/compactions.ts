// Prunes at the end of a turn, ahead of pi's threshold. When that fails, pi's own summary runs in its time.

import type {
  ContextEditEntryDraft,
  ExtensionAPI,
  ExtensionContext,
  SessionBeforeCompactEvent,
  TurnEndEvent,
} from "@earendil-works/pi-coding-agent";
import { sessionOf } from "../plugin/hooks/basic-host.ts";
import { ask, reasonOf } from "../plugin/hooks/daemon.ts";
import { GRACE_MS, Picks } from "../plugin/hooks/picks.ts";
import type { TurnAnswer } from "../plugin/hooks/wire.ts";
import { asToast } from "../plugin/hooks/wording.ts";
import { type Conversation, readConversation } from "./conversation.ts";
import { contextOf, gather, HOST_VERSION, optionsOf, type Request } from "./gather.ts";
import { conversationOf, hostOf } from "./host.ts";
import { modelOf } from "./model.ts";
import { prune } from "./prune.ts";

const WHY_NO_PRUNE: Record<SessionBeforeCompactEvent["reason"], string> = {
  manual: "in pi, /compact always summarises, and /fjcd prune prunes",
  threshold: "the context filled up before a turn had ended",
  overflow: "the model refused the context as too long",
};

/** A prune is put off no further than this, which is still under pi's threshold. */
const MOST_PAST_TRIGGER = 1.05;

/** What one session remembers between turns. pi loads the extension anew for each session. */
export class Compactions {
  picks = new Picks();
  #pi: ExtensionAPI;
  #requests = 0;
  /** A prune is due, and lets the run go on until the model has answered. */
  #isPutOff = false;
  /** A prune would pay, and is made once the model has answered. */
  #isEarly = false;
  /** Why the last attempt to prune failed. */
  #failure?: string;
  /** The line to follow the summary that is being written. */
  #notice?: string;

  constructor(pi: ExtensionAPI) {
    this.#pi = pi;
  }

  async report(ctx: ExtensionContext, passive: boolean): Promise<TurnAnswer> {
    const host = hostOf(ctx);
    const context = { ...contextOf(this.#pi, ctx), requests: this.#requests };
    const turn = { ...(await sessionOf(host)), context, passive, options: optionsOf(this.#pi) };
    return ask(host, "turn", { ...turn, hostVersion: HOST_VERSION });
  }

  /** For when the history has changed, or the session ends. */
  forgetPicks(): void {
    this.picks.cancel();
    this.#isPutOff = false;
    this.#isEarly = false;
    this.picks = new Picks();
  }

  async afterTurn(event: TurnEndEvent, ctx: ExtensionContext): Promise<ContextEditEntryDraft[]> {
    this.#requests += 1;
    if (event.outcome === "aborted") return [];
    return this.#pruneIfDue(event, ctx, readConversation(event.context.contextEntries));
  }

  async #pruneIfDue(
    event: TurnEndEvent,
    ctx: ExtensionContext,
    conversation: Conversation,
  ): Promise<ContextEditEntryDraft[]> {
    try {
      const isCompleted = event.outcome === "completed";
      const { compact, isEarly, askAt, session } = await this.report(ctx, !isCompleted);
      if (compact && isEarly) this.#isEarly = await this.#wouldPrune(ctx, conversation);
      if (askAt && (session.tokens >= askAt || (compact && this.#isEarly)) && isCompleted) {
        // The question outlasts this turn, and with it the turn's signal.
        const host = hostOf(ctx, new AbortController().signal);
        this.picks.askAhead(host, modelOf(this.#pi, ctx), async () => this.#gather(ctx, conversation), session.tokens);
      }
      const isFull = (compact && !isEarly) || (this.#isPutOff && session.tokens >= session.trigger && isCompleted);
      if (isFull) {
        this.#isEarly = false;
        if (!this.#isPutOff) await this.picks.wait(hostOf(ctx), GRACE_MS, ctx.signal);
        this.#isPutOff = this.picks.isOpen && session.tokens < session.trigger * MOST_PAST_TRIGGER;
        if (this.#isPutOff) return [];
      } else {
        if (!this.#isEarly || !isCompleted || this.picks.isOpen) return [];
        this.#isEarly = false;
        if (!this.picks.isInHand) return [];
      }
      this.picks.stop();
      const request = { ...this.#gather(ctx, conversation), ...(askAt ? this.picks.fields : {}) };
      const { edits, toast } = await prune(hostOf(ctx), conversation, request);
      this.forgetPicks();
      this.#failure = undefined;
      ctx.ui.notify(asToast(toast), "info");
      return edits;
    } catch (error) {
      if (ctx.signal?.aborted) return [];
      // Later turns try again, and only the first failure in a row is shown.
      if (this.#failure === undefined)
        warn(ctx, `fjcd cannot prune, and leaves it to pi's summary: ${reasonOf(error)}`);
      this.#failure = reasonOf(error);
      return [];
    }
  }

  async #wouldPrune(ctx: ExtensionContext, conversation: Conversation): Promise<boolean> {
    const request = { ...this.#gather(ctx, conversation), preview: true };
    return (await ask(hostOf(ctx), "compact", request)).outcome === "pruned";
  }

  #gather(ctx: ExtensionContext, conversation: Conversation): Request {
    const request = gather(this.#pi, ctx, conversation, "plugin");
    return { ...request, context: { ...request.context, requests: this.#requests } };
  }

  /** Says why the summary runs, and has the conversation archived. */
  async beforeSummary(event: SessionBeforeCompactEvent, ctx: ExtensionContext): Promise<void> {
    const isManual = event.reason === "manual";
    const reason = (!isManual && this.#failure) || WHY_NO_PRUNE[event.reason];
    this.#notice = undefined;
    try {
      const request = gather(this.#pi, ctx, conversationOf(ctx), isManual ? "manual" : "auto");
      // Only `archive` goes along: another option may be the fault.
      const options = { archive: request.options.archive };
      const answer = await ask(hostOf(ctx, event.signal), "compact", { ...request, options, fallback: reason });
      this.#notice = answer.notice ?? undefined;
      warn(ctx, `fjcd fell back to pi's summary: ${answer.reason}`);
    } catch (error) {
      if (!event.signal.aborted) warn(ctx, `fjcd fell back to pi's summary, and archived nothing: ${reasonOf(error)}`);
    }
  }

  afterSummary(): void {
    const content = this.#notice;
    this.#notice = undefined;
    this.#failure = undefined;
    this.forgetPicks();
    if (content) this.#pi.sendMessage({ customType: "fjcd", content, display: false }, { triggerTurn: false });
  }
}

function warn(ctx: ExtensionContext, text: string): void {
  ctx.ui.notify(asToast(text), "warning");
}
