// Finds the rows that stand for a block of a kind that fjcd does not understand, such as an advisor's answer.
//
// Such a row has no text and no calls, just like thinking. Only the conversation in API form tells them apart.

import type { ApiContentBlock, ApiMessage, SessionMessage } from "claude-code";

const THINKING = ["thinking", "redacted_thinking"];
/** For an empty row whose block cannot be found. It may be anything. */
const UNIDENTIFIED = "{}";

const isEmpty = ({ text, toolUses }: SessionMessage): boolean => text === "" && toolUses.length === 0;
const isVisible = ({ type }: ApiContentBlock): boolean => type === "text" || type === "tool_use";
const isUnknown = (block: ApiContentBlock): boolean => !isVisible(block) && !THINKING.includes(block.type);

/** The JSON of the unknown blocks of each row that has any. */
export function unknownBlocks(
  rows: readonly SessionMessage[],
  messages: readonly ApiMessage[],
): Map<SessionMessage, string> {
  const blocks = messages.filter(({ role }) => role === "assistant").flatMap(({ content }) => content);
  const replyRows = rows.filter(({ role }) => role === "assistant");
  const found = new Map<SessionMessage, string>();
  let isInDoubt = false;

  // From the newest back, since the API form lacks the oldest rows of a long conversation.
  for (const row of [...replyRows].reverse()) {
    const newest = blocks.at(-1);
    let own: ApiContentBlock[] = [];
    if (!isEmpty(row)) own = blocks.splice(firstBlockOf(row, blocks));
    else if (!newest) found.set(row, UNIDENTIFIED);
    else if (!isVisible(newest)) own = blocks.splice(-1);

    const unknown = own.filter(isUnknown).map((block) => JSON.stringify(block));
    if (unknown.length > 0) found.set(row, unknown.join("\n"));
    if (unknown.length > 0 && !isEmpty(row)) isInDoubt = true;
  }
  // Where the rows and the blocks do not line up, keeping stale thinking is the lesser harm: the host strips it.
  if (isInDoubt || blocks.some(isUnknown)) {
    for (const row of replyRows.filter(isEmpty)) found.set(row, found.get(row) ?? UNIDENTIFIED);
  }
  return found;
}

/** Where the blocks of a row with text or calls start; at the end if they are not there. */
function firstBlockOf(row: SessionMessage, blocks: ApiContentBlock[]): number {
  const last = blocks.at(-1);
  const isLastText = row.toolUses.length === 0 && last?.type === "text" && last.text === row.text;
  // The usual case, which needs no copy of the text.
  if (isLastText && row.text.trim() !== "") return blocks.length - 1;
  const ids = new Set(row.toolUses.map(({ tool_use_id }) => tool_use_id));
  // The host trims and joins texts, so spaces do not count.
  let text = row.text.replace(/\s+/g, "");
  let start = blocks.length;
  for (let at = blocks.length - 1; at >= 0 && (ids.size > 0 || text !== ""); at--) {
    const block = blocks[at] as ApiContentBlock;
    const blockText = block.type === "text" ? String(block.text).replace(/\s+/g, "") : "";
    if (block.type === "tool_use" && ids.delete(String(block.id))) {
      start = at;
    } else if (blockText !== "" && text.endsWith(blockText)) {
      text = text.slice(0, -blockText.length);
      start = at;
    }
  }
  return start;
}
