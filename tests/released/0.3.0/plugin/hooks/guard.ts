// Keeps fjcd's markers out of the calls that Claude Code runs.

import { checkCall, type ReadFile } from "./guard-check.ts";
import type { ApiContentBlock, ApiMessage } from "./shapes.ts";
import { CLOSING_TAG, GUARD, OPENING_TAG } from "./wire.ts";

const NOTE = new RegExp(GUARD.notePattern, "mu");
/** How the texts open that stand on the user's side and are not the user's words. */
const NOT_TYPED = new RegExp(
  String.raw`^\s*(?:${OPENING_TAG}|<(?:bash-std|local-command|task-notification|fjcd)|\[fjcd|This session is being continued)`,
);
const TYPED_IN_MID_TURN = `${OPENING_TAG}\nThe user sent`;

/**
 * Why a `tool.call` event must not go on, if so. It never throws, as the host would then run the call unchecked.
 * `view` gives the conversation in API form, and is only asked for a call that holds a marker.
 */
export async function refusalOf(
  event: { tool: string },
  readFile: ReadFile,
  view: () => Promise<unknown>,
): Promise<string | undefined> {
  try {
    const refusal = await checkCall(event.tool, event, readFile, GUARD.tools);
    if (refusal === undefined) return undefined;
    const messages = (await view().catch(() => undefined)) as ApiMessage[] | undefined;
    // A conversation that cannot be seen may have been pruned.
    if (!Array.isArray(messages)) return refusal;
    if (!holdsNote(messages)) return undefined;
    return await checkCall(event.tool, event, readFile, GUARD.tools, typedIn(messages));
  } catch (error) {
    return `fjcd could not check this call for its markers, so nothing was written or run: ${error}`;
  }
}

/** Whether a prune has left anything to imitate. The call that is being checked has no result yet, and does not count. */
function holdsNote(messages: ApiMessage[]): boolean {
  const blocks = messages.flatMap(({ content }) => content);
  const answered = new Set(blocks.map((block) => block.tool_use_id));
  const hasNote = (value: unknown): boolean =>
    typeof value === "string" ? NOTE.test(value) : Object.values(value ?? {}).some(hasNote);
  return blocks.some((block) => {
    if (block.type === "tool_use") return answered.has(block.id) && hasNote(block.input);
    return block.type === "text" ? NOT_TYPED.test(textOf(block)) && hasNote(block.text) : hasNote(textOf(block));
  });
}

function typedIn(messages: ApiMessage[]): string {
  const blocks = messages.filter(({ role }) => role === "user").flatMap(({ content }) => content);
  const prompts = blocks.filter(({ type }) => type === "text").map(textOf);
  const isTyped = (text: string): boolean => !NOT_TYPED.test(text);
  const inMidTurn = blocks.flatMap((block) => textOf(block).split(TYPED_IN_MID_TURN).slice(1));
  return [...prompts.filter(isTyped), ...inMidTurn.map((text) => text.split(CLOSING_TAG)[0])].join("\n");
}

function textOf({ text, content }: ApiContentBlock): string {
  if (Array.isArray(content)) return content.map(textOf).join("\n");
  return String(text ?? content ?? "");
}
