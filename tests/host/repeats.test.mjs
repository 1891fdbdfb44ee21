// Hidden content does not pile up in a history that is kept, and sizes count it.

import assert from "node:assert/strict";
import { HOSTS, NEWEST } from "../support/claude.mjs";
import { reply, use } from "../support/model.mjs";
import { filler } from "../support/rows.mjs";
import { eachHostTest, hostTest } from "./scene.mjs";

const env = { CLAUDE_CODE_AUTO_COMPACT_WINDOW: "400000" };

eachHostTest("one copy stays of a skill that ran ten times, and the toast has what the request lost", async (scene) => {
  const skill = (name) => `---\nname: ${name}\ndescription: a skill\n---\nBODY-OF-${name}\n${filler(name, 200)}`;
  for (const name of ["often", "once"]) scene.box.write(`.claude/skills/${name}/SKILL.md`, skill(name));
  const runs = Array.from({ length: 10 }, (_, run) => use("Skill", { skill: "often", args: `run${run}` }));
  scene.start();
  await scene.turn(
    "PROMPT-WORK",
    ...[use("Skill", { skill: "once" }), ...runs].map((run) => reply(run)),
    reply("REPLY-WORK"),
  );
  const before = await scene.talk();
  const after = await scene.compact();
  await scene.resume();

  assert.equal(before.text.match(/BODY-OF-often/g).length, 10);
  for (const sent of [after, await scene.turn("RESUMED")]) {
    scene.assertPruned(before, sent);
    assert.deepEqual(sent.text.match(/BODY-OF-\w+|ARGUMENTS: \w+/g), [
      "BODY-OF-once",
      "BODY-OF-often",
      "ARGUMENTS: run9",
    ]);
    assert.equal(sent.calls.length, 11);
  }
  const [{ stats }] = await scene.compactions();
  const [told, real] = [stats.charsAfter / stats.charsBefore, after.size / before.size];
  assert.ok(Math.abs(told - real) < 0.06, `${told} was told, and ${real} is left`);
  await scene.toast(/fjcd pruned \d+%.* and kept all 8 prompts and replies; no tool call was cut/);
});

// In mid-turn the older host sends these again at no fixed time: see docs/parity.md.
for (const [trigger, hosts] of Object.entries({ manual: HOSTS, auto: [NEWEST] })) {
  hostTest(
    `after ${trigger} prunes, only the newest CLAUDE.md and SessionStart output are sent`,
    async (scene) => {
      const { box } = scene;
      const hooks = { SessionStart: [{ hooks: [{ type: "command", command: "cat started.txt" }] }] };
      const change = (version) => {
        box.write("CLAUDE.md", `RULE-${version}`);
        box.write("started.txt", `STARTED-${version}`);
      };
      const prune = async () => {
        if (trigger === "manual") return scene.work(...scene.reads()).then(() => scene.compact());
        return scene.turn("PROMPT-WORK", ...scene.reads(30), { ...reply(scene.read()), tokens: 380_000 });
      };
      change(0);
      box.write("m.txt", "MENTIONED-FILE");
      scene.start({ env, settings: { hooks } });
      await scene.turn("See @m.txt");
      for (const version of [1, 2, 3, 4]) {
        change(version);
        const { text } = await prune();
        const [rules, started] = [/RULE-\d/g, /STARTED-\d/g].map((pattern) => text.match(pattern));
        // The first copy stays until the host is seen to send another, and in mid-turn for the environment beside it.
        const most = version === 1 || trigger === "auto" ? 2 : 1;
        assert.ok(rules.length <= most && started.length <= most, `${rules} and ${started}`);
        assert.equal(started.at(-1), `STARTED-${version}`);
        assert.equal(rules.at(-1), `RULE-${version}`);
        for (const once of [/MENTIONED-FILE/g, /The following skills are available/g, /# Environment/g])
          assert.equal(text.match(once)?.length, 1, `${once} after prune ${version}`);
      }
      await scene.resume();
      assert.match((await scene.turn("RESUMED")).text, /RULE-4/);
      assert.equal(scene.model.all("summary").length, 0);
    },
    hosts,
  );
}

for (const [outcome, options] of Object.entries({ pruned: {}, fallback: { judge: "jev" } })) {
  hostTest(`a skill's text that a later run replaces is archived (${outcome})`, async (scene) => {
    scene.box.write(".claude/skills/fix/SKILL.md", "---\nname: fix\ndescription: a skill\n---\nISSUE-$ARGUMENTS");
    scene.start({ options });
    for (const issue of [47, 48]) await scene.turn(`/fix ${issue}`, reply("Fixed."));
    await scene.work();
    assert.doesNotMatch((await scene.compact()).text, outcome === "pruned" ? /ISSUE-47/ : /PROMPT-WORK/);
    assert.equal((await scene.compactions())[0].outcome, outcome);
    const search = use("mcp__fjcd__recall", { query: "ISSUE-47" });
    const sent = await scene.turn("Look it up.", reply(search), reply("Found."));
    assert.match(sent.resultOf(search), /\w{12}: notice[\s\S]*ISSUE-47/);
  });
}

hostTest("the same context that a hook adds to every result stays once", async (scene) => {
  const output = { hookSpecificOutput: { hookEventName: "PostToolUse", additionalContext: "HOOK-CONTEXT" } };
  const hooks = [{ type: "command", command: `echo '${JSON.stringify(output)}'` }];
  scene.start({ settings: { hooks: { PostToolUse: [{ matcher: "Read", hooks }] } } });
  const before = await scene.work();
  const after = await scene.compact();
  scene.assertPruned(before, after);
  assert.deepEqual(
    [before, after].map((sent) => sent.text.match(/HOOK-CONTEXT/g).length),
    [8, 1],
  );
});

hostTest("a count that the host gave is believed, also when it compacts by itself", async (scene) => {
  scene.start({ env });
  const tooLong = { status: 400, message: "prompt is too long: 1001000 tokens > 1000000 maximum" };
  await scene.turn("PROMPT-WORK", ...scene.reads(20), { ...reply(scene.read(3)), tokens: 210_000 }, tooLong);
  const [{ trigger, stats }] = await scene.compactions();
  assert.deepEqual([trigger, Math.round(stats.tokensBefore / 10_000)], ["auto", 21]);
});
