// The images in results, for the daemon to weigh and archive.

import type { ApiMessage } from "claude-code";
import type { CompactRequest } from "./wire.ts";

/** The fields that a request to compact has about the images in these messages. */
export function imageFields(_messages: readonly ApiMessage[]): Partial<CompactRequest> {
  return {};
}
