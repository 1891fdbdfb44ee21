// Spares Claude a second Read before an Edit.
//
// At a compaction the host forgets which files were read, and for some models it then refuses to edit them. If such a
// file has not changed since Claude saw it, the plugin reads it in Claude's name and tries the edit again.

import type { ToolCallResult } from "claude-code";
import type { Host } from "./host.ts";
import { READ_BEFORE_EDIT } from "./wire.ts";

type Call = { tool: string; agentId?: string } & Record<string, unknown>;

const { read, edit, write, pathKey, refusal } = READ_BEFORE_EDIT;

/** How each file stood when a conversation last read or wrote it. */
const seen = new Map<string, string | undefined>();

/** Runs any call, and notes the files that it shows to Claude. */
export async function runCall(host: Host, call: Call, run: () => Promise<ToolCallResult>): Promise<ToolCallResult> {
  const path = call[pathKey];
  if (typeof path !== "string" || (call.tool !== read && call.tool !== edit && call.tool !== write)) return run();
  // Taken before the call, so that a change during it counts as unseen.
  const [sessionId, before] = await Promise.all([host.session.id(), stateOf(host, path)]);
  const key = JSON.stringify([sessionId, call.agentId, path]);
  let result = await run();
  const isRefused = call.tool === edit && result.isError && result.text?.includes(refusal);
  const isUnchanged = async (): Promise<boolean> =>
    before !== undefined && seen.get(key) === (await stateOf(host, path));
  if (isRefused && (await isUnchanged()) && (await readAgain(host, call, path)) && (await isUnchanged())) {
    result = await run();
  }
  if (result.isError || result.deny !== undefined) return result;
  // An edit shows only its own lines, so it does not make up for a change that came before it.
  if (call.tool === read) seen.set(key, before);
  else if (call.tool === write || seen.get(key) === before) seen.set(key, await stateOf(host, path));
  return result;
}

async function stateOf(host: Host, path: string): Promise<string | undefined> {
  const stat = await host.fs.stat(path).catch(() => undefined);
  return stat && `${stat.size} ${stat.mtimeMs} ${stat.version}`;
}

/** Only where no rule denies it and nobody would be asked. Older hosts cannot read in Claude's name. */
async function readAgain(host: Host, { agentId }: Call, path: string): Promise<boolean> {
  // After a whole read, the host would answer Claude's own with "unchanged", and leave out the text.
  const input = { [pathKey]: path, offset: 1, limit: 1 };
  try {
    if ((await host.tool.check({ tool: read, input })).decision !== "allow") return false;
    const result = await host.agent.call({ tool: read, input, agentId });
    return result.deny === undefined && !result.isError;
  } catch {
    return false;
  }
}
