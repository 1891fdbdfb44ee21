// The README's before and after is what a prune really does.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { REPOSITORY, sandbox } from "../support/sandbox.mjs";

test("each line of the README's example is removed, added or kept as it says", async (t) => {
  const example = join(REPOSITORY, "examples/session.jsonl");
  const before = readFileSync(example, "utf8");
  const after = (await sandbox(t).fjcd(["compact", example, "--json"])).stdout;
  const [, diff] = /```diff\n(.*?)\n```/s.exec(readFileSync(join(REPOSITORY, "README.md"), "utf8"));
  const expected = { "-": [true, false], "+": [false, true], " ": [true, true] };
  for (const line of diff.split("\n").filter((line) => !line.endsWith("⋮"))) {
    const text = line.slice(2).replace(/^(You|Bash|Claude): /, "");
    assert.deepEqual([before.includes(text), after.includes(text)], expected[line[0]], line);
  }
});
