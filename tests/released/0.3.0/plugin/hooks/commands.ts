// Answers `/fjcd`.

import type { CommandRunInput, CommandSpec, PluginOptions, SessionCompactInput } from "claude-code";
import { sessionOf } from "./basic-host.ts";
import type { Outcome } from "./compact.ts";
import { currentRows } from "./current.ts";
import { ask, reasonOf } from "./daemon.ts";
import type { Host } from "./host.ts";
import { checkedUndo } from "./invariants.ts";
import { compactWith, type Step } from "./precompact.ts";
import { preview } from "./preview.ts";
import { gather } from "./request.ts";
import { reportTurn } from "./turn.ts";
import { rowForDaemon } from "./view.ts";
import type { PinsRequest } from "./wire.ts";
import { withoutControlCodes } from "./wording.ts";

export const COMMAND: CommandSpec = {
  name: "fjcd",
  description: "See what a prune kept, pin tool calls, or preview or undo a prune",
  argumentHint: "[status | pin | unpin | preview | undo | summary]",
};

const USAGE = `Usage:
  /fjcd                          What fills the context, and what the last prune kept
  /fjcd status                   The same in short, as text
  /fjcd pin PATH, TOOL or WORDS  Keep matching calls whole in every later prune
  /fjcd pin                      List the pins and what they cost
  /fjcd unpin [PIN]              Remove that pin, or all
  /fjcd preview [WORDS]          What /compact would cut now
  /fjcd undo                     Put back what the last prune cut
  /fjcd summary [WORDS]          The built-in summary, archived first`;

export type Command = Pick<CommandRunInput, "args" | "origin">;

let pinsLackCall = false;

/** The text to show for the command. */
export async function runCommand(host: Host, event: Command, options: PluginOptions): Promise<string> {
  return withoutControlCodes(await answer(host, event, options).catch(reasonOf));
}

async function answer(host: Host, event: Command, options: PluginOptions): Promise<string> {
  const [, word, rest = ""] = /^(\S*)\s*(.*)$/s.exec(event.args.trim()) ?? [];
  // This also makes the session known to a daemon that has just started.
  await reportTurn(host, true, options).catch(() => false);
  switch (word) {
    case "":
    case "status":
      return (await ask(host, "brief", await sessionOf(host))).text;
    case "pin":
      return pins(host, { pin: rest || undefined });
    case "unpin":
      return pins(host, { unpin: rest });
    case "preview":
      return preview(host, rest, options);
    case "undo":
      if (rest !== "") return USAGE;
      if (!(await hasReply(host))) return "Nothing was undone: this conversation has not been pruned.";
      return changeHistory(host, event, "Undoing the last prune…", (compaction) => undo(host, compaction, options));
    case "summary":
      if (!(await hasReply(host))) return "Nothing has changed: there is nothing to summarise yet.";
      return changeHistory(host, event, "Summarising…", (compaction) => archive(host, compaction, options), rest);
    default:
      return USAGE;
  }
}

/** The host refuses to start a compaction before the first reply. */
const hasReply = async (host: Host): Promise<boolean> =>
  (await host.session.rows()).some(({ role }) => role === "assistant");

async function pins(host: Host, change: Pick<PinsRequest, "pin" | "unpin">): Promise<string> {
  const messages = (await currentRows(host)).map((row) => rowForDaemon(row));
  if (change.pin !== undefined) pinsLackCall = true;
  if (messages.some(({ toolUses }) => toolUses?.length)) pinsLackCall = false;
  return (await ask(host, "pins", { ...(await sessionOf(host)), messages, ...change })).text;
}

/** A fork is recognised by a tool call, so the daemon has to see one for a pin that came before the first. */
export async function showPinsFirstCall(host: Host): Promise<void> {
  if (pinsLackCall) await pins(host, {}).catch(() => undefined);
}

/** Only a compaction can replace the history, and the host starts none until this command has ended. */
function changeHistory(host: Host, event: Command, meanwhile: string, step: Step, instructions?: string): string {
  // A headless run may have exited by then, or would get a result that it did not ask for.
  if (event.origin.kind === "sdk") {
    return "Nothing has changed: this needs an interactive session. Open this one with `claude --resume`.";
  }
  host.clock.after(0, () => void compactAndReport(host, step, instructions));
  return meanwhile;
}

async function compactAndReport(host: Host, step: Step, instructions?: string): Promise<void> {
  // A step that throws would end in a summary.
  const safeStep: Step = (compaction, interrupt) =>
    step(compaction, interrupt).catch((error: unknown) => ({ skip: `Nothing has changed: ${reasonOf(error)}` }));
  await compactWith(host, safeStep, { instructions }).catch((error: unknown) => host.ui.log(reasonOf(error)));
}

async function undo(host: Host, event: SessionCompactInput, options: PluginOptions): Promise<Outcome> {
  const request = await gather(host, event, options);
  const { messages, context } = request;
  const asked = { ...(await sessionOf(host)), messages, host: request.host, context };
  // The daemon may only count the prune as undone once its answer has passed the checks.
  const undone = await ask(host, "undo", { ...asked, preview: true });
  if (!undone.messages) return { skip: undone.text };
  const history = checkedUndo(event.messages, undone.messages, request);
  await ask(host, "undo", asked);
  return { messages: history, report: undone.text };
}

async function archive(host: Host, event: SessionCompactInput, options: PluginOptions): Promise<Outcome> {
  const request = { ...(await gather(host, event, options)), fallback: "you asked for it" };
  const { archiveError, notice } = await ask(host, "compact", request);
  if (archiveError) throw new Error(archiveError);
  return { notice: notice ?? undefined };
}
