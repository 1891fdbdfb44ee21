// Records examples/session.jsonl: the real Claude Code, a scripted model, and a small shop with a rounding bug.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Headless, prepare, transcript } from "../tests/support/claude.mjs";
import { reply, scriptedModel, use } from "../tests/support/model.mjs";
import { REPOSITORY, Sandbox } from "../tests/support/sandbox.mjs";

const RECORDS = ["Customer", "Product", "Order", "Invoice", "Refund", "Coupon"];
const ACTIONS = ["create", "update", "archive", "restore", "export", "validate", "merge", "audit"];

const handler = (record, action) => `
export async function ${action}${record}(db, id, changes) {
  const found = await db.${record.toLowerCase()}s.find(id);
  if (!found) throw new NotFoundError("${record}", id);
  await db.events.append({ kind: "${record.toUpperCase()}_${action.toUpperCase()}", id, changes });
  return db.${record.toLowerCase()}s.${action}(id, changes);
}
`;
const BUGGY = "  return lines.reduce((sum, line) => sum + Math.round(line.cents * (1 + vatRate)), 0);";
const MENDED = "  return Math.round(lines.reduce((sum, line) => sum + line.cents, 0) * (1 + vatRate));";
const TEST_RUN = `for r in ${RECORDS.join(" ")}; do for a in ${ACTIONS.join(" ")}; do echo "ok - $a$r saves and logs"; done; done
grep -q 'sum + line.cents' src/totals.js && echo '49 passed' && exit
echo 'FAIL totals.test.js:14 invoiceTotal: expected 3567, got 3570'; echo '1 failed, 48 passed'; exit 1`;

function writeProject(box) {
  for (const record of RECORDS) {
    const source = ACTIONS.map((action) => handler(record, action)).join("");
    box.write(`src/${record.toLowerCase()}.js`, `import { NotFoundError } from "./errors.js";\n${source}`);
  }
  box.write("src/totals.js", `export function invoiceTotal(lines, vatRate) {\n${BUGGY}\n}\n`);
  box.write("test.sh", TEST_RUN);
  const entry = (_, at) => `10:${10 + (at % 50)} INFO invoice ${at + 1} sent in ${20 + ((at * 7) % 90)} ms`;
  const log = Array.from({ length: 240 }, entry).with(130, "10:40 ERROR invoice INV-20417 is off by 3 cents");
  box.write("billing.log", log.join("\n"));
}

function turns(box) {
  const path = (name) => join(box.project, "src", name);
  const read = (record) => use("Read", { file_path: path(`${record.toLowerCase()}.js`) });
  const bash = (command) => use("Bash", { command });
  const edit = use("Edit", { file_path: path("totals.js"), old_string: BUGGY, new_string: MENDED });
  return [
    [
      "Some invoices are off by a few cents. Find out why, and never touch the database schema.",
      reply("I'll start with the tests.", bash("sh test.sh")),
      reply("One test fails. Reading the modules that make an invoice.", ...RECORDS.map(read)),
      reply(bash("grep -rn 'db.events' src")),
      reply(read("totals")),
      reply("`invoiceTotal` rounds each line, so the errors add up. It should round once."),
    ],
    ["Fix it.", reply(edit), reply(bash("sh test.sh")), reply("It now rounds once, and all 49 tests pass.")],
    ["Do refunds have the same problem?", reply("No. `refund.js` does no arithmetic.")],
    ["Which invoices went out wrong?", reply(bash("cat billing.log")), reply("The log shows one.")],
    ["What is left?", reply("That invoice needs a correction.")],
    ["Does the schema change?", reply("No.")],
    ["Draft a note to finance about it.", reply("One total was a few cents high. A correction will follow.")],
  ];
}

/** Only the conversation's own lines, chained again, and with no trace of the scratch folder. */
function conversationOnly(box) {
  const text = readFileSync(transcript(box), "utf8").replaceAll(box.project, "/home/dev/shop");
  const lines = text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .filter(({ type }) => type === "user" || type === "assistant");
  const slim = ({ type, uuid, sessionId, timestamp, version, cwd, message: { id, role, content } }, at) => {
    const parentUuid = lines[at - 1]?.uuid ?? null;
    return `${JSON.stringify({ type, uuid, parentUuid, sessionId, timestamp, version, cwd, message: { id, role, content } })}\n`;
  };
  return lines.map(slim).join("");
}

const box = new Sandbox();
try {
  const model = await scriptedModel({ after: (cleanup) => box.defer(cleanup) });
  prepare(box, model);
  writeProject(box);
  const claude = new Headless(box, { plugin: null });
  for (const [prompt, ...replies] of turns(box)) {
    model.script.push(...replies);
    await claude.say(prompt);
  }
  await claude.close();
  writeFileSync(join(REPOSITORY, "examples/session.jsonl"), conversationOnly(box));
} finally {
  await box.close();
}
