// Reads the conversation for a hint while the person types, since the host takes tens of milliseconds to give it.

import type { Host } from "./host.ts";
import { hintFor, readShown, type Shown } from "./recall.ts";

/** By then the host has drawn the turn's end. */
const READ_AFTER_MS = 100;

/** A conversation that has never been compacted, nor named anything in the archive, gets no hints. */
let mayGetHints = false;
let timer: ReturnType<Host["clock"]["after"]> | undefined;
let ahead: Promise<{ state: string | undefined; shown: Shown } | undefined> | undefined;

export function afterCompaction(): void {
  mayGetHints = true;
  forget();
}

export function afterTurn(host: Host): void {
  forget();
  const read = async (): Promise<{ state: string | undefined; shown: Shown }> => ({
    state: await stateOf(host),
    shown: await readShown(host),
  });
  if (!mayGetHints) return;
  timer = host.clock.after(READ_AFTER_MS, () => {
    ahead = read().catch(() => undefined);
  });
}

export function hintForPrompt(host: Host, prompt: string): Promise<string | undefined> {
  const taken = ahead;
  forget();
  return hintFor(host, prompt, async () => {
    mayGetHints = true;
    const [early, state] = await Promise.all([taken, stateOf(host)]);
    return early && state !== undefined && early.state === state ? early.shown : readShown(host);
  });
}

function forget(): void {
  timer?.cancel();
  ahead = undefined;
}

/** It changes with a rewind, a new session and every reply. */
async function stateOf(host: Host): Promise<string | undefined> {
  const [sessionId, { context }] = await Promise.all([host.session.id(), host.session.usage()]);
  return context.tokens === undefined ? undefined : `${sessionId} ${context.tokens}`;
}
