// Keeps fjcd's markers out of the calls that Claude Code runs.

import { checkCall, type ReadFile } from "./guard-check.ts";
import { GUARD } from "./wire.ts";

/** Why a `tool.call` event must not go on, if so. It never throws, as the host would then run the call unchecked. */
export async function refusalOf(event: { tool: string }, readFile: ReadFile): Promise<string | undefined> {
  try {
    return await checkCall(event.tool, event, readFile, GUARD.tools);
  } catch (error) {
    return `fjcd could not check this call for its markers, so nothing was written or run: ${error}`;
  }
}
