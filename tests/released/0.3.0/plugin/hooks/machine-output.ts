// Finds the user rows that hold a program's output, and checks that a prune did nothing to them but shorten them.

import { wellFormed } from "./hidden.ts";
import type { ApiContentBlock, ApiMessage, SessionMessage } from "./shapes.ts";
import { CLOSING_TAG, COMMAND_TAGS, GUARD, NOT_TYPED, NOTIFICATION_TAG, OPENING_TAG } from "./wire.ts";

type Rows = readonly SessionMessage[];

const MARKER = new RegExp(GUARD.markerPattern, "u");

/**
 * The task notifications among these rows, and the conversation in API form with each of them as its row has it.
 * Claude Code wraps a real one in a warning, and a prompt that looks like one in nothing.
 */
export function findNotifications(
  rows: Rows,
  messages: readonly ApiMessage[],
): { notifications: Set<SessionMessage>; unwrapped: ApiMessage[] } {
  const blocks = messages.filter(({ role }) => role === "user").flatMap(({ content }) => content);
  const texts = new Set(blocks.map(({ text }) => String(text).trim()));
  const candidates = rows.filter(
    ({ role, text }) => role === "user" && text.startsWith(NOTIFICATION_TAG) && !texts.has(text.trim()),
  );
  const notifications = new Set<SessionMessage>();
  const unwrap = (block: ApiContentBlock): ApiContentBlock => {
    const shown = block.type === "text" ? String(block.text) : "";
    const start = shown.startsWith(OPENING_TAG) ? shown.indexOf(NOTIFICATION_TAG) : -1;
    const row = start < 0 ? undefined : candidates.find((row) => isAllOf(shown, start, row) && !notifications.has(row));
    if (!row) return block;
    notifications.add(row);
    return { ...block, text: row.text };
  };
  const unwrapped = messages.map((message) =>
    message.role === "user" ? { ...message, content: message.content.map(unwrap) } : message,
  );
  return { notifications, unwrapped };
}

/** Whether the row's text is all that the wrapper holds from `start` on. */
function isAllOf(shown: string, start: number, { text }: SessionMessage): boolean {
  return shown.startsWith(text, start) && shown.slice(start + text.length).trim() === CLOSING_TAG;
}

/** Whether this row is the output of a `!` or local command, given the row before it. */
export function followsItsCommand(row: SessionMessage, previous: SessionMessage | undefined): boolean {
  const isPair = ([echo = "", output = ""]: readonly string[]): boolean =>
    previous?.role === "user" && previous.text.startsWith(echo) && row.text.startsWith(output);
  return COMMAND_TAGS.some(isPair);
}

/** Whether `now` has nothing but pieces of `old` in their order, and fjcd's markers. */
export function isShortened(old: string, now: string): boolean {
  const whole = wellFormed(old);
  let from = 0;
  for (const piece of wellFormed(now).replace(NOT_TYPED, "").split(MARKER)) {
    // A long line that was split ends and starts in an ellipsis.
    for (const text of piece.split(/[\n…]/)) {
      from = whole.indexOf(text, from);
      if (from < 0) return false;
      from += text.length;
    }
  }
  return true;
}
