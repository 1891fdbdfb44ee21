// A conversation in the two forms in which Claude Code shows it to a plugin: as rows, and as the model is sent it.

import { Sent, text } from "./model.mjs";
import { assistant, call, result, user } from "./rows.mjs";

export class FakeConversation {
  rows = [];
  /** The histories that compactions have replaced, end to end. */
  replaced = [];
  /** What the model is sent with a row, beyond the row itself. A row that is rebuilt loses it, as on the real host. */
  #hidden = new WeakMap();
  #handles = 0;

  addPrompt(words, context = []) {
    this.#add(user(words), context.map(reminder));
  }

  /** A reply, and the result of each call in it. A call has its `output`, and may have a text `attached` to that. */
  addReply(blocks) {
    for (const block of blocks) {
      if (block.type === "text") this.#add(assistant(block.text));
      else if (block.type === "tool_use") this.#add(call(block.id, block.name, block.input));
      else this.#add(assistant(""), [block]);
    }
    for (const { id, output = "ok", attached } of blocks.filter(({ type }) => type === "tool_use")) {
      this.#add(result(id, output), attached ? [reminder(attached)] : []);
    }
  }

  replace(rows) {
    this.replaced.push(...this.rows);
    this.rows = [];
    for (const row of rows) this.#add(row, this.#hidden.get(row));
  }

  /** In the form of the Messages API. */
  get messages() {
    const messages = [];
    for (const row of this.rows) {
      if (messages.at(-1)?.role !== row.role) messages.push({ role: row.role, content: [] });
      messages.at(-1).content.push(...blocksOf(row), ...this.#hidden.get(row));
    }
    return messages;
  }

  get sent() {
    return new Sent({ messages: this.messages });
  }

  #add(row, hidden = []) {
    const added = { ...row, handle: `row-${++this.#handles}` };
    this.rows.push(added);
    this.#hidden.set(added, hidden);
  }
}

const reminder = (words) => text(`<system-reminder>\n${words}\n</system-reminder>`);

function blocksOf({ text: words, toolUses, toolResults = [] }) {
  return [
    ...toolResults.map(({ tool_use_id, text }) => ({ type: "tool_result", tool_use_id, content: text })),
    ...(words ? [text(words)] : []),
    ...toolUses.map(({ tool_use_id, tool, input }) => ({ type: "tool_use", id: tool_use_id, name: tool, input })),
  ];
}
