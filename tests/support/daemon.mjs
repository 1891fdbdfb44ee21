// A sandbox with a running daemon, and the requests that most tests make of it.

import assert from "node:assert/strict";
import { conversation, resultsOf } from "./rows.mjs";
import { sandbox } from "./sandbox.mjs";

export async function daemon(t, config) {
  const box = sandbox(t);
  if (config) box.config(config);
  box.child = await box.serve();
  return box;
}

/** The answer to a compaction, by default of `conversation()`. */
export async function compact(box, request = {}) {
  const { status, json } = await box.post("/v1/compact", { sessionId: "s", messages: conversation(), ...request });
  assert.equal(status, 200, json?.error);
  return json;
}

/** Every call that the answer cut comes back as it was. */
export async function assertRecallable(box, answer, messages = conversation()) {
  const cut = answer.decisions.filter(({ action }) => action !== "keep");
  assert.ok(cut.length > 0);
  for (const { tool_use_id, ref } of cut) {
    const original = resultsOf(messages).find((result) => result.tool_use_id === tool_use_id);
    const { json } = await box.post("/v1/recall", { ref });
    assert.equal(json.result, original.text, json.error);
  }
}
