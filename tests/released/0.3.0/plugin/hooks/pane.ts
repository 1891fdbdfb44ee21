// The pane that `/fjcd` opens: what it knows, and what its keys do.

import type { PluginOptions, SessionMessage } from "claude-code";
import { sessionOf } from "./basic-host.ts";
import { type Command, runCommand } from "./commands.ts";
import { currentRows } from "./current.ts";
import { ask, reasonOf } from "./daemon.ts";
import { type Fill, fillOf } from "./fill.ts";
import { limitsOf } from "./gather.ts";
import type { Host } from "./host.ts";
import { reportTurn } from "./turn.ts";
import type { Brief, Decision } from "./wire.ts";

export const PANE_ID = "fjcd";
const WANTED = { rows: 24, columns: 100 };

/** A call that is open. Each line starts with a space, `-` or `+`, as in a diff. */
export type Reading = { lines: string[]; showsCut: boolean; page: number };

export class Pane {
  selected = 0;
  reading?: Reading;
  /** What the last key brought about. */
  message = "";
  isAskingToUndo = false;
  #warnedOfWords?: Decision;

  constructor(
    private readonly host: Host,
    private readonly run: (args: string) => Promise<string>,
    private readonly rows: SessionMessage[],
    readonly brief: Brief,
    readonly fill: Fill | undefined,
  ) {}

  /** The calls of the last compaction, if it made its cuts. */
  get calls(): Decision[] {
    const { last } = this.brief;
    return last && last.effect !== "summary" ? last.decisions : [];
  }

  /** Makes a key's handler, which shows a failure and draws the pane again. */
  key(action: () => unknown): () => Promise<void> {
    return async () => {
      [this.message, this.isAskingToUndo] = ["", false];
      try {
        await action();
      } catch (error) {
        this.message = reasonOf(error);
      }
      this.host.ui.redraw();
    };
  }

  move(by: number): void {
    this.selected = Math.max(0, Math.min(this.calls.length - 1, this.selected + by));
  }

  async read(): Promise<void> {
    const [call, id] = [this.calls[this.selected], this.brief.last?.id];
    if (!call || id === undefined) return;
    const { tool_use_id, action } = call;
    const archived = action === "keep" ? [] : (await ask(this.host, "diff", { id, tool_use_id })).calls;
    const lines = archived[0]?.lines ?? this.#linesInConversation(tool_use_id);
    this.reading = { lines, showsCut: action === "drop", page: 0 };
  }

  async pin(): Promise<void> {
    const call = this.calls[this.selected];
    if (!call?.target) throw new Error("Nothing is known to pin this call by. Use /fjcd pin.");
    const pin = pinFor(call.target);
    if (pin.startsWith('"') && this.#warnedOfWords !== call) {
      this.#warnedOfWords = call;
      this.message = `p again pins every call that holds the words ${pin}`;
    } else {
      this.message = await this.run(`pin ${pin}`);
    }
  }

  async undo(): Promise<void> {
    await this.close();
    this.host.ui.log(await this.run("undo"));
  }

  close(): Promise<void> {
    return this.host.ui.close({ id: PANE_ID });
  }

  #linesInConversation(id: string): string[] {
    const call = this.rows.flatMap(({ toolUses }) => toolUses).find(({ tool_use_id }) => tool_use_id === id);
    const result = this.rows.flatMap((row) => row.toolResults ?? []).find(({ tool_use_id }) => tool_use_id === id);
    if (!call) throw new Error("It stayed as it was. Look for it in the conversation.");
    const asText = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
    const fields = Object.entries(call.input ?? {}).map(([name, value]) => `${name}: ${asText(value)}`);
    return [...fields, "result:", result?.text ?? ""].flatMap((text) => text.split(/\r?\n/)).map((line) => ` ${line}`);
  }
}

/** Says whether the host shows it. `show` gets it before it is first drawn. */
export async function openPane(
  host: Host,
  { origin }: Command,
  options: PluginOptions,
  show: (pane: Pane) => void,
): Promise<boolean> {
  await reportTurn(host, true, options);
  const [brief, rows, { overhead }] = await Promise.all([
    ask(host, "brief", await sessionOf(host)),
    currentRows(host),
    limitsOf(host),
  ]);
  const run = (args: string): Promise<string> => runCommand(host, { args, origin }, options);
  show(new Pane(host, run, rows, brief, brief.session ? fillOf(brief.session, overhead ?? 0, rows) : undefined));
  const opened = await host.ui.open({ id: PANE_ID, title: "fjcd", focus: true, closeOnEscape: true, ...WANTED });
  host.ui.redraw();
  // Older hosts do not say.
  return opened?.isPlaced !== false;
}

/** The call's path, or else the words of its command. A long one ends in an ellipsis, perhaps within a word. */
function pinFor(target: string): string {
  return /^\/[^\s*?[\]{}…]+$/.test(target) ? target : `"${target.replace(/…$/, "")}"`;
}
