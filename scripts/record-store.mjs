// Records a store for tests/stores, which every later release has to open. Run it once for each new format:
//
//   faketime '-7 days' node scripts/record-store.mjs format-2
//
// The earlier date lets the same store show that old text expires.

import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compact } from "../tests/support/daemon.mjs";
import { conversation, pair } from "../tests/support/rows.mjs";
import { REPOSITORY, Sandbox } from "../tests/support/sandbox.mjs";

const folder = join(REPOSITORY, "tests/stores", process.argv[2]);
const { LD_PRELOAD, FAKETIME } = process.env;
const box = new Sandbox({ LD_PRELOAD, FAKETIME });
try {
  await box.serve();
  const messages = conversation({ calls: 4, lines: 30 });
  messages.splice(1, 0, ...pair("odd", "Bash", { command: "cat ü" }, `«é» 😀 \u001b[0m\r\n${"x".repeat(900)}`, true));
  const origin = { sessionId: "first", project: "/work/shop", messages };
  // A prune, one whose texts are all borrowed, a fallback, and one with no text.
  const answers = [
    await compact(box, origin),
    await compact(box, { ...origin, sessionId: "second" }),
    await compact(box, { ...origin, options: { judge: "jev" } }),
    await compact(box, { ...origin, options: { archive: false } }),
  ];
  const recall = async (ref) => (await box.post("/v1/recall", { ref })).json;
  const outline = await recall(/ref (\w+)\]/.exec(answers[2].notice)[1]);
  const expected = {
    recalled: [outline, ...(await Promise.all(outline.result.match(/^\w{12}/gm).map(recall)))],
    reports: await Promise.all(answers.map(async ({ id }) => (await box.get(`/v1/compactions/${id}`)).json)),
    totals: (await box.get("/v1/status")).json.totals,
    pruned: answers[0].messages,
  };
  await box.fjcd(["stop"]);
  for (const part of ["archive", "index"])
    cpSync(join(box.state, part), join(folder, "state", part), { recursive: true });
  writeFileSync(join(folder, "expected.json"), `${JSON.stringify(expected)}\n`);
} finally {
  await box.close();
}
