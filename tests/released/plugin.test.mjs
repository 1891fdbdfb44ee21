// A session that started before an upgrade goes on with its old plugin, against the new daemon.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { eachHostTest } from "../host/scene.mjs";
import { reply, use } from "../support/model.mjs";
import { filler } from "../support/rows.mjs";
import { RELEASES } from "./releases.mjs";

for (const { version, folder } of RELEASES) {
  eachHostTest(`the plugin of ${version} prunes through today's daemon, and recalls what was cut`, async (scene) => {
    // A copy, because Claude Code may write into a plugin's folder.
    const plugin = join(scene.box.root, "plugin");
    cpSync(join(folder, "plugin"), plugin, { recursive: true });
    scene.box.write("sub/CLAUDE.md", "NESTED-RULE");
    const log = `${filler("before")}\nlease_id = 4711\n${filler("after")}`;
    scene.box.write("log.txt", log);
    const nested = use("Read", { file_path: scene.box.write("sub/x.txt", filler("x")) });
    const call = use("Bash", { command: "cat log.txt" });
    scene.start({ plugin, options: { keepBudget: 0 } });
    const before = await scene.work(reply(nested), reply(call), reply("Leased.", scene.read()));

    const after = await scene.compact();
    scene.assertPruned(before, after);
    assert.match(after.text, /NESTED-RULE/);
    assert.doesNotMatch(after.text, /lease_id = 4711/);
    assert.equal((await scene.box.get("/v1/status")).json.plugin.pluginVersion, version);

    const recall = async (input) => {
      const asked = use("mcp__fjcd__recall", input);
      return (await scene.turn("Look it up.", reply(asked), reply("Found."))).resultOf(asked);
    };
    const [, ref] = /ref (\w{12}): Bash/.exec(await recall({ query: "lease_id" }));
    assert.ok((await recall({ ref })).includes(log));
  });
}
