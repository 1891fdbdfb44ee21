// Rows in the shape that a `session.compact` hook receives.

export const user = (text) => ({ role: "user", text, toolUses: [] });
export const assistant = (text) => ({ role: "assistant", text, toolUses: [] });
export const thinking = () => assistant("");
export const call = (id, tool, input) => ({ ...assistant(""), toolUses: [{ tool_use_id: id, tool, input }] });
export const result = (id, text, isError = false) => ({
  ...user(""),
  toolResults: [{ tool_use_id: id, text, isError }],
});
export const pair = (id, tool, input, text, isError) => [call(id, tool, input), result(id, text, isError)];

/** Lines that differ from each other, and from those of any other name. */
export function filler(name, lines = 100) {
  return Array.from({ length: lines }, (_, line) => `${name} line ${line + 1} of plain filler text`).join("\n");
}

/** A prompt and `calls` reads with the ids `${id}0` and up, then six rows of talk, so that every read is cuttable. */
export function conversation({ calls = 12, lines = 100, id = "toolu_" } = {}) {
  const read = (_, at) => pair(`${id}${at}`, "Read", { file_path: `/src/f${at}.txt` }, filler(`${id}f${at}`, lines));
  const talk = [1, 2, 3].flatMap((turn) => [user(`Question ${turn}?`), assistant(`Answer ${turn}.`)]);
  return [user("Read the sources."), ...Array.from({ length: calls }, read).flat(), assistant("I read them."), ...talk];
}

export const callsOf = (rows) => rows.flatMap((row) => row.toolUses ?? []);
export const resultsOf = (rows) => rows.flatMap((row) => row.toolResults ?? []);
export const proseOf = (rows) => rows.map((row) => row.text).filter(Boolean);

/** The rows as the lines of a Claude Code transcript. */
export function transcriptOf(rows) {
  const blocks = ({ text, toolUses, toolResults = [] }) => [
    ...(text ? [{ type: "text", text }] : []),
    ...toolUses.map(({ tool_use_id, tool, input }) => ({ type: "tool_use", id: tool_use_id, name: tool, input })),
    ...toolResults.map(({ tool_use_id, text }) => ({ type: "tool_result", tool_use_id, content: text })),
  ];
  return rows.map((row) => `${JSON.stringify({ type: row.role, message: { content: blocks(row) } })}\n`).join("");
}

/** A line of a model's answer that picks these lines of a `filler`. */
export const pick = (name, first, last) =>
  `${name} line ${first} of plain ... ${name} line ${last} of plain filler text\n`;
