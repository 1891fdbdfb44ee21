// What fills the context. The host counts only the whole, so the conversation is shared out by its characters.

import type { SessionMessage } from "./shapes.ts";
import type { Session } from "./wire.ts";

/** In tokens. */
export type Fill = { window: number; system: number; prose: number; calls: number };

export function fillOf({ tokens, window }: Session, overhead: number, rows: readonly SessionMessage[]): Fill {
  let [proseChars, callChars] = [0, 0];
  for (const { text, toolUses, toolResults } of rows) {
    proseChars += text.length;
    for (const { input } of toolUses) callChars += JSON.stringify(input ?? {}).length;
    for (const result of toolResults ?? []) callChars += result.text.length;
  }
  const system = Math.min(overhead, tokens);
  const calls = Math.round(((tokens - system) * callChars) / Math.max(1, proseChars + callChars));
  return { window, system, prose: tokens - system - calls, calls };
}
