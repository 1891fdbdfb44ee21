// Draws the pane. Every text goes through `printable` into a `Text`, so a tool's output is never read as markup.

import type { Elements, RenderElement } from "claude-code";
import type { Fill } from "./fill.ts";
import type { Pane, Reading } from "./pane.ts";
import type { Decision } from "./wire.ts";
import { sizesAndJudge, thousands } from "./wording.ts";

type Tags = Pick<Elements["terminal"], "Box" | "Text" | "Button">;
type Room = { columns: number; rows: number; isLow: boolean };
type Page = { head?: RenderElement; title: string; body: RenderElement[]; keys: Key[] };
type Key = [hotkey: string, label: string, action: () => unknown];

/** With fewer rows, as in a terminal of 24, only the most needed lines stand around the calls. */
const ROOMY_ROWS = { wide: 14, narrow: 19 };
/** The rows that are not calls or text. In a narrow pane some of them wrap. */
const AROUND_LIST = { wide: { roomy: 10, low: 3 }, narrow: { roomy: 15, low: 5 } };
const AROUND_TEXT = { wide: { roomy: 4, low: 2 }, narrow: { roomy: 5, low: 3 } };
/** Older hosts report fewer rows than they show. */
const LEAST_ROWS = 6;
const MOST_ROWS = 40;
/** In fewer columns, as when it is docked at the side, a call's name gets the room of its reason. */
const WIDE_COLUMNS = 70;
/** From here on, there is room for a file's folder. */
const FOLDER_COLUMNS = 74;
const ACTION_COLUMNS = 11;
const SIZE_COLUMNS = 14;
const MOST_WHY_COLUMNS = 30;
const ACTIONS = {
  keep: { label: "whole", color: "green" },
  shorten: { label: "shortened", color: "yellow" },
  drop: { label: "dropped", color: "gray" },
};
const LINE_COLORS: Record<string, string> = { "-": "red", "+": "green" };

const printable = (text: string): string =>
  text.replace(/\t/g, "  ").replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "�");

export function drawPane(tags: Tags, pane: Pane, columns: number, allRows: number): RenderElement {
  const { Box, Text, Button } = tags;
  const width = columns < WIDE_COLUMNS ? "narrow" : "wide";
  const isLow = allRows < ROOMY_ROWS[width];
  const around = (pane.reading ? AROUND_TEXT : AROUND_LIST)[width][isLow ? "low" : "roomy"];
  const room = { columns, rows: Math.max(LEAST_ROWS, Math.min(allRows, MOST_ROWS)) - around, isLow };
  const { head, title, body, keys } = pane.reading
    ? callText(tags, pane, pane.reading, room)
    : overview(tags, pane, room);
  const message = (
    <Text color="yellow" wrap="truncate-middle">
      {printable(pane.message) || " "}
    </Text>
  );
  const heading = (
    <Text bold wrap="truncate-end">
      {printable(title)}
    </Text>
  );
  return (
    <Box flexDirection="column">
      {head}
      {isLow && pane.message ? message : heading}
      {body}
      {!isLow && message}
      <Box columnGap={2} flexWrap="wrap">
        {keys.map(([hotkey, label, action]) => (
          <Button key={hotkey} plain hotkey={hotkey} label={label} onPress={pane.key(action)} />
        ))}
      </Box>
    </Box>
  );
}

function overview(tags: Tags, pane: Pane, { columns, rows, isLow }: Room): Page {
  const { Box, Text } = tags;
  const { calls, selected, brief, fill } = pane;
  const [context = "", compaction = "", saving] = brief.text.split("\n");
  const head = (
    <Box flexDirection="column" marginBottom={isLow ? 0 : 1}>
      {!(isLow && fill) && <Text bold>{context}</Text>}
      {!isLow && fill && fillBar(tags, fill, columns)}
      {fill && fillLegend(tags, fill)}
      {!isLow && saving && <Text dimColor>{saving.split(". ")[0]}</Text>}
    </Box>
  );
  const first = selected - (selected % rows);
  const longestWhy = Math.max(...calls.map(({ why }) => why.length));
  const whyColumns = columns < WIDE_COLUMNS ? 0 : Math.min(MOST_WHY_COLUMNS, longestWhy, Math.floor(columns / 3));
  const body = calls
    .slice(first, first + rows)
    .map((call, at) => callRow(tags, call, first + at === selected, whyColumns, columns >= FOLDER_COLUMNS));
  if (!isLow && calls.length > 0) {
    const what =
      whyColumns > 0 ? ", the characters that stayed, and why:" : `: ${printable(calls[selected]?.why ?? "")}`;
    body.unshift(<Text dimColor wrap="truncate-end">{`Call ${selected + 1} of ${calls.length}${what}`}</Text>);
  }
  const title = brief.last?.effect === "pruned" ? `Last prune: ${sizesAndJudge(brief.last)}.` : compaction;
  return { head, title, body, keys: overviewKeys(pane, rows) };
}

function overviewKeys(pane: Pane, rows: number): Key[] {
  const keys: Key[] = [];
  if (pane.isAskingToUndo) {
    keys.push(["y", "put back all that this prune cut", () => pane.undo()], ["n", "leave it", () => undefined]);
    return keys;
  }
  if (pane.calls.length > 0) keys.push(["j", "down", () => pane.move(1)], ["k", "up", () => pane.move(-1)]);
  if (pane.calls.length > rows) keys.push(["n", "next", () => pane.move(rows)], ["b", "back", () => pane.move(-rows)]);
  if (pane.calls.length > 0) keys.push(["r", "read", () => pane.read()], ["p", "pin", () => pane.pin()]);
  const canUndo = pane.brief.last?.effect === "pruned" && pane.calls.some(({ ref }) => ref);
  if (canUndo) keys.push(["u", "undo", () => (pane.isAskingToUndo = true)]);
  return [...keys, ["q", "close", () => pane.close()]];
}

const partsOf = ({ system, prose, calls }: Fill): { name: string; tokens: number; cell: string; color: string }[] => [
  { name: "system and tools", tokens: system, cell: "▒", color: "gray" },
  { name: "prompts and replies", tokens: prose, cell: "█", color: "cyan" },
  { name: "tool calls", tokens: calls, cell: "▓", color: "yellow" },
];

function fillBar({ Text }: Tags, fill: Fill, columns: number): RenderElement {
  const parts = partsOf(fill);
  // Each part is rounded up, so that a small one shows.
  const cells = (tokens: number): number => Math.ceil(((columns - parts.length) * tokens) / Math.max(1, fill.window));
  const free = parts.reduce((left, { tokens }) => left - cells(tokens), columns);
  return (
    <Text wrap="truncate-end">
      {parts.map(({ tokens, cell, color }) => (
        <Text color={color}>{cell.repeat(cells(tokens))}</Text>
      ))}
      <Text dimColor>{"·".repeat(Math.max(0, free))}</Text>
    </Text>
  );
}

function fillLegend({ Box, Text }: Tags, fill: Fill): RenderElement {
  return (
    <Box columnGap={2} flexWrap="wrap">
      {partsOf(fill).map(({ name, tokens, cell, color }) => (
        <Text>
          <Text color={color}>{cell}</Text>
          {` ${name} ${thousands(tokens)}`}
        </Text>
      ))}
    </Box>
  );
}

function callRow(
  { Box, Text }: Tags,
  call: Decision,
  isSelected: boolean,
  whyColumns: number,
  withFolder: boolean,
): RenderElement {
  // A call may only have gained the line that tells of dropped ones.
  const { label, color } = ACTIONS[call.charsAfter >= call.charsBefore ? "keep" : call.action];
  const size = (chars: number): string => (chars < 1_000 ? `${chars}` : thousands(chars));
  return (
    <Box columnGap={1}>
      <Box width={ACTION_COLUMNS} flexShrink={0}>
        <Text color={color} inverse={isSelected}>{`${isSelected ? "›" : " "} ${label}`}</Text>
      </Box>
      <Box flexGrow={1} width={0}>
        <Text bold={isSelected} wrap="truncate-end">
          {nameOf(call, withFolder)}
        </Text>
      </Box>
      <Box width={SIZE_COLUMNS} flexShrink={0} justifyContent="flex-end">
        <Text wrap="truncate-end">{`${size(Math.min(call.charsAfter, call.charsBefore))} of ${size(call.charsBefore)}`}</Text>
      </Box>
      {whyColumns > 0 && (
        <Box width={whyColumns} flexShrink={0}>
          <Text dimColor wrap="truncate-end">
            {printable(call.why)}
          </Text>
        </Box>
      )}
    </Box>
  );
}

/** A file goes by its name, not its whole path. */
function nameOf({ tool, target }: Decision, withFolder = true): string {
  return printable(`${tool} ${(target ?? "").replace(/^\/\S*\/([^/]+\/)([^/]+)$/, withFolder ? "$1$2" : "$2")}`);
}

function callText({ Text }: Tags, pane: Pane, reading: Reading, room: Room): Page {
  const call = pane.calls[pane.selected];
  const wanted = reading.lines.filter((line) => reading.showsCut || !line.startsWith("-"));
  const lines = wanted.flatMap((line) =>
    broken(printable(line.slice(1)), room.columns - 2).map((part) => line[0] + part),
  );
  const pages = Math.max(1, Math.ceil(lines.length / room.rows));
  const page = Math.min(reading.page, pages - 1);
  const body = lines
    .slice(page * room.rows, (page + 1) * room.rows)
    .map((line) => (
      <Text color={LINE_COLORS[line.charAt(0)]} wrap="truncate-end">{`${line[0]} ${line.slice(1)}`}</Text>
    ));
  if (lines.length === 0) body.push(<Text>Nothing of this call stayed.</Text>);
  const what = reading.showsCut ? "Lines with - were cut." : "This is what Claude still sees.";
  if (!room.isLow)
    body.unshift(<Text dimColor wrap="truncate-end">{`${what} Why: ${printable(call?.why ?? "")}`}</Text>);
  const keys: Key[] = [
    ["n", "next", () => (reading.page = Math.min(page + 1, pages - 1))],
    ["b", "back", () => (reading.page = Math.max(page - 1, 0))],
    [
      "c",
      reading.showsCut ? "hide cuts" : "show cuts",
      () => Object.assign(reading, { showsCut: !reading.showsCut, page: 0 }),
    ],
    ["p", "pin", () => pane.pin()],
    ["q", "list", () => (pane.reading = undefined)],
  ];
  return { title: `Page ${page + 1} of ${pages}: ${call ? nameOf(call) : ""}`, body, keys };
}

/** A line in parts that fit. It allows two columns for each letter that may be wide. */
function broken(line: string, columns: number): string[] {
  const parts = [""];
  let used = 0;
  for (const letter of line) {
    const width = letter >= "\u1100" && !/[\u2000-\u22ff\u2500-\u259f�]/.test(letter) ? 2 : 1;
    if (used + width > columns) {
      parts.push("");
      used = 0;
    }
    used += width;
    parts[parts.length - 1] += letter;
  }
  return parts;
}
