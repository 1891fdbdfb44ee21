import { setTimeout as sleep } from "node:timers/promises";

/** Generous, because it only ever runs out in a test that has failed. */
export const PATIENCE_MS = 60_000;

/** Polls until `probe` gives something truthy, and returns it. `what` names the event, or is a function that does. */
export async function until(what, probe, patience = PATIENCE_MS) {
  const deadline = Date.now() + patience;
  for (;;) {
    const found = await probe();
    if (found) return found;
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${typeof what === "function" ? what() : what}`);
    await sleep(20);
  }
}

/** A promise with its `open` function, to hold a mock's answer until the test has done something. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return Object.assign(opened, { open });
}
