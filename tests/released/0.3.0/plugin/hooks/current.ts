// The conversation as it stands, outside a compaction.
//
// There the host gives every history that the session has had, end to end. The model's view says where the last starts.

import type { ApiMessage, SessionMessage } from "./shapes.ts";

type Histories<R> = {
  session: { rows(agentId?: string): Promise<R[]>; view(agentId: string | undefined): Promise<unknown> };
};

/** It can be off by some prose at its start, so it serves for estimates and never for a new history. */
export async function currentRows<R extends SessionMessage>(host: Histories<R>, agentId?: string): Promise<R[]> {
  return rowsInView(...(await Promise.all([host.session.rows(agentId), host.session.view(agentId)])));
}

export function rowsInView<R extends SessionMessage>(rows: R[], view: unknown): R[] {
  const blocks = (Array.isArray(view) ? (view as ApiMessage[]) : []).flatMap(({ content }) => content);
  const lastRowOf = new Map(rows.flatMap((row, at) => row.toolUses.map(({ tool_use_id }) => [tool_use_id, at])));
  const firstCall = blocks.find(({ type, id }) => type === "tool_use" && lastRowOf.has(String(id)));
  const opening = firstCall ? blocks.slice(0, blocks.indexOf(firstCall)) : blocks;

  let unmatched = opening.map(({ text }) => text ?? "").join("\n");
  let start = lastRowOf.get(String(firstCall?.id)) ?? rows.length;
  for (const [at, row] of [...rows.slice(0, start).entries()].reverse()) {
    if (row.toolUses.length > 0 || row.toolResults?.length) break;
    const found = row.text.trim() === "" ? -1 : unmatched.lastIndexOf(row.text.trim());
    if (found < 0) continue;
    unmatched = unmatched.slice(0, found);
    start = at;
  }
  return rows.slice(start);
}
