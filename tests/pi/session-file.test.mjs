// `fjcd compact` reads a session's file as the extension reads the running session.

import assert from "node:assert/strict";
import { test } from "node:test";
import { reply } from "../support/model.mjs";
import { needsPi } from "../support/pi.mjs";
import { afterReads, at, DUE, shortened } from "./scene.mjs";

test("the notes that the extension left are known in the session's file", needsPi, async (t) => {
  const { box, model, pi, calls } = await afterReads(t);
  model.script.push(at(DUE, "Full."), reply("Pruned."));
  await pi.say("Go on.");
  await pi.say("And on.");
  const { ref } = shortened(model.last(), calls);
  const live = (await box.fjcd(["show", "--json"])).json.decisions.find((decision) => decision.ref === ref);

  const { sessionFile } = await pi.send("get_state");
  const { decisions } = (await box.fjcd(["compact", sessionFile, "--json"])).json;
  assert.equal(decisions.find(({ tool_use_id }) => tool_use_id === live.tool_use_id).ref, ref);
});
