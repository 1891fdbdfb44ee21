// Records docs/pane.svg: the real Claude Code in tmux prunes examples/session.jsonl, and opens the pane.
//
//   cargo build && node scripts/record-picture.mjs

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Anser from "anser";
import { prepare } from "../tests/support/claude.mjs";
import { reply, scriptedModel } from "../tests/support/model.mjs";
import { REPOSITORY, Sandbox } from "../tests/support/sandbox.mjs";
import { Terminal } from "../tests/support/terminal.mjs";
import { until } from "../tests/support/wait.mjs";

const SIZE = { columns: 100, rows: 70 };
/** In pixels. */
const CELL = { width: 8.4, height: 18, margin: 14 };
const COLOURS = { text: "220,220,220", background: "24,24,27" };

/** @type {(text: string) => string} */
const escaped = (text) => text.replace(/[&<>]/g, (letter) => `&#${letter.charCodeAt(0)};`).replace(/\p{Cc}/gu, "");

/** @type {(screen: string) => string} Each word gets its place and width, so that any font keeps the grid. */
function asSvg(screen) {
  const shapes = [];
  let [row, column] = [0, 0];
  for (const { content, fg, fg_truecolor, bg, bg_truecolor, decorations } of Anser.ansiToJson(screen)) {
    const [colour, behind] = [fg_truecolor ?? fg ?? COLOURS.text, bg_truecolor ?? bg];
    const style = `fill="rgb(${colour})"${decorations.includes("bold") ? ' font-weight="bold"' : ""}`;
    for (const run of content.split(/(\n| +)/).filter(Boolean)) {
      if (run === "\n") {
        [row, column] = [row + 1, 0];
        continue;
      }
      const [x, width] = [column, [...run].length].map((cells) => (cells * CELL.width).toFixed(1));
      const y = row * CELL.height;
      if (behind)
        shapes.push(`<rect x="${x}" y="${y}" width="${width}" height="${CELL.height}" fill="rgb(${behind})"/>`);
      if (run.trim()) shapes.push(`<text x="${x}" y="${y + 14}" textLength="${width}" ${style}>${escaped(run)}</text>`);
      column += [...run].length;
    }
  }
  const size = `width="${SIZE.columns * CELL.width + 2 * CELL.margin}" height="${(row + 1) * CELL.height + 2 * CELL.margin}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="14">
<style>text { white-space: pre }</style>
<rect width="100%" height="100%" rx="8" fill="rgb(${COLOURS.background})"/>
<g transform="translate(${CELL.margin} ${CELL.margin})">
${shapes.join("\n")}
</g>
</svg>
`;
}

/** @type {(terminal: Terminal) => string} From the command down to the end of the pane, with its colours. */
function capture(terminal) {
  const lines = terminal.tmux("capture-pane", "-p", "-e").split("\n");
  const [first, last] = ["/compact", "╰"].map((text) => lines.findLastIndex((line) => line.includes(text)));
  return lines.slice(first, last + 1).join("\n");
}

const box = new Sandbox();
try {
  const model = await scriptedModel({ after: (cleanup) => box.defer(cleanup) });
  prepare(box, model);
  const session = readFileSync(join(REPOSITORY, "examples/session.jsonl"), "utf8");
  const { sessionId } = JSON.parse(session.split("\n")[0]);
  const folder = join(box.env.CLAUDE_CONFIG_DIR, "projects", box.project.replace(/[^a-z0-9]/gi, "-"));
  box.write(join(folder, `${sessionId}.jsonl`), session);

  const args = ["--resume", sessionId, "--model", "claude-sonnet-4-5"];
  const terminal = await Terminal.claude(box, { args, size: SIZE, options: { askModel: false } });
  model.script.push(reply("You are welcome."));
  await terminal.say("Thanks.");
  await terminal.shows("You are welcome.");
  await terminal.say("/compact");
  await terminal.shows("Pruned from");
  await until("the toast to go", () => !terminal.screen().includes("fjcd pruned"));
  await terminal.say("/fjcd");
  await terminal.shows("q: close");
  writeFileSync(join(REPOSITORY, "docs/pane.svg"), asSvg(capture(terminal)));
} finally {
  await box.close();
}
