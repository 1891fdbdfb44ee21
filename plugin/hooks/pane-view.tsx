// Draws the pane. Every text goes through `printable` into a `Text`, so a tool's output is never read as markup.

import type { Elements, RenderElement } from "claude-code";
import type { Fill } from "./fill.ts";
import type { Pane, Reading } from "./pane.ts";
import type { Decision } from "./wire.ts";
import { sizesAndJudge, thousands } from "./wording.ts";

type Tags = Pick<Elements["terminal"], "Box" | "Text" | "Button">;
type Room = { columns: number; rows: number };
type Key = [hotkey: string, label: string, action: () => unknown];

/** The rows around the list of calls, and around a call's text. */
const AROUND_LIST = 10;
const AROUND_TEXT = 4;
const LEAST_ROWS = 3;
const MOST_ROWS = 40;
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

export function drawPane(tags: Tags, pane: Pane, room: Room): RenderElement {
  const { Box, Text, Button } = tags;
  const rows = Math.min(room.rows, MOST_ROWS);
  const { body, keys } = pane.reading
    ? callText(tags, pane, pane.reading, { ...room, rows: Math.max(LEAST_ROWS, rows - AROUND_TEXT) })
    : overview(tags, pane, { ...room, rows: Math.max(LEAST_ROWS, rows - AROUND_LIST) });
  return (
    <Box flexDirection="column">
      {body}
      <Text color="yellow">{printable(pane.message) || " "}</Text>
      <Box columnGap={2} flexWrap="wrap">
        {keys.map(([hotkey, label, action]) => (
          <Button key={hotkey} plain hotkey={hotkey} label={label} onPress={pane.key(action)} />
        ))}
      </Box>
    </Box>
  );
}

function overview(tags: Tags, pane: Pane, room: Room): { body: RenderElement; keys: Key[] } {
  const { Box, Text } = tags;
  const { calls, selected, brief, fill } = pane;
  const [context = "", compaction = "", saving] = brief.text.split("\n");
  const first = selected - (selected % room.rows);
  const shown = calls.slice(first, first + room.rows);
  const whyColumns = Math.min(MOST_WHY_COLUMNS, Math.max(...calls.map(({ why }) => why.length)), room.columns / 3);
  const isPrune = brief.last && brief.last.effect === "pruned";
  const body = (
    <Box flexDirection="column">
      <Text bold>{printable(context)}</Text>
      {fill && fillBar(tags, fill, room.columns)}
      {saving && <Text dimColor>{saving}</Text>}
      <Box marginTop={1}>
        <Text bold>{brief.last && isPrune ? `Last prune: ${sizesAndJudge(brief.last)}.` : printable(compaction)}</Text>
      </Box>
      {calls.length > 0 && (
        <Text dimColor>{`Calls ${first + 1} to ${first + shown.length} of ${calls.length}, with the characters that stayed, and why:`}</Text>
      )}
      {shown.map((call, at) => callRow(tags, call, first + at === selected, Math.floor(whyColumns)))}
    </Box>
  );
  return { body, keys: overviewKeys(pane, room.rows) };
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
  if (pane.brief.last?.effect === "pruned") keys.push(["u", "undo", () => (pane.isAskingToUndo = true)]);
  return [...keys, ["q", "close", () => pane.close()]];
}

function fillBar({ Box, Text }: Tags, { window, system, prose, calls }: Fill, columns: number): RenderElement {
  const parts = [
    { name: "system and tools", tokens: system, cell: "▒", color: "gray" },
    { name: "prompts and replies", tokens: prose, cell: "█", color: "cyan" },
    { name: "tool calls", tokens: calls, cell: "▓", color: "yellow" },
  ];
  const cells = (tokens: number): number => Math.ceil(((columns - parts.length) * tokens) / Math.max(1, window));
  const free = Math.max(0, columns - cells(system) - cells(prose) - cells(calls));
  return (
    <Box flexDirection="column">
      <Text wrap="truncate-end">
        {parts.map(({ tokens, cell, color }) => (
          <Text color={color}>{cell.repeat(cells(tokens))}</Text>
        ))}
        <Text dimColor>{"·".repeat(free)}</Text>
      </Text>
      <Box columnGap={2} flexWrap="wrap">
        {parts.map(({ name, tokens, cell, color }) => (
          <Text>
            <Text color={color}>{cell}</Text>
            {` ${name} ${thousands(tokens)}`}
          </Text>
        ))}
      </Box>
    </Box>
  );
}

function callRow({ Box, Text }: Tags, call: Decision, isSelected: boolean, whyColumns: number): RenderElement {
  const { label, color } = ACTIONS[call.action];
  const size = (chars: number): string => (chars < 1_000 ? `${chars}` : thousands(chars));
  return (
    <Box columnGap={1}>
      <Box width={ACTION_COLUMNS} flexShrink={0}>
        <Text color={color} inverse={isSelected}>{`${isSelected ? "›" : " "} ${label}`}</Text>
      </Box>
      <Box flexGrow={1} width={0}>
        <Text bold={isSelected} wrap="truncate-end">
          {nameOf(call)}
        </Text>
      </Box>
      <Box width={SIZE_COLUMNS} flexShrink={0} justifyContent="flex-end">
        <Text wrap="truncate-end">{`${size(call.charsAfter)} of ${size(call.charsBefore)}`}</Text>
      </Box>
      <Box width={whyColumns} flexShrink={0}>
        <Text dimColor wrap="truncate-end">
          {printable(call.why)}
        </Text>
      </Box>
    </Box>
  );
}

/** A file goes by its name and folder. */
function nameOf({ tool, target }: Decision): string {
  return printable(`${tool} ${(target ?? "").replace(/^\/\S*\/([^/]+\/[^/]+)$/, "$1")}`);
}

function callText(tags: Tags, pane: Pane, reading: Reading, room: Room): { body: RenderElement; keys: Key[] } {
  const { Box, Text } = tags;
  const call = pane.calls[pane.selected];
  const wanted = reading.lines.filter((line) => reading.showsCut || !line.startsWith("-"));
  const lines = wanted.flatMap((line) => broken(printable(line.slice(1)), room.columns - 2).map((part) => line[0] + part));
  const pages = Math.max(1, Math.ceil(lines.length / room.rows));
  const page = Math.min(reading.page, pages - 1);
  const what = reading.showsCut ? "Lines with - were cut" : "What Claude still sees";
  const body = (
    <Box flexDirection="column">
      <Text bold wrap="truncate-end">
        {call ? nameOf(call) : ""}
      </Text>
      <Text dimColor wrap="truncate-end">{`${what}, page ${page + 1} of ${pages}: ${printable(call?.why ?? "")}`}</Text>
      {lines.slice(page * room.rows, (page + 1) * room.rows).map((line) => (
        <Text color={LINE_COLORS[line.charAt(0)]} wrap="truncate-end">{`${line[0]} ${line.slice(1)}`}</Text>
      ))}
    </Box>
  );
  const keys: Key[] = [
    ["n", "next", () => (reading.page = Math.min(page + 1, pages - 1))],
    ["b", "back", () => (reading.page = Math.max(page - 1, 0))],
    ["c", reading.showsCut ? "hide cuts" : "show cuts", () => Object.assign(reading, { showsCut: !reading.showsCut, page: 0 })],
    ["p", "pin", () => pane.pin()],
    ["q", "list", () => (pane.reading = undefined)],
  ];
  return { body, keys };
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
