// Images and documents: to the daemon, which weighs and archives them, and from its archive back to Claude.

import type { ApiContentBlock, ApiMessage } from "./shapes.ts";
import type { CompactRequest, Media } from "./wire.ts";

type Source = { type?: string; media_type?: string; data?: string };

/** Holds the dimensions of a PNG, GIF or WebP, and of a JPEG without much metadata. */
const START_CHARS = 1024;

/** The Messages API refuses a whole request for an image of any other type, or a larger one. */
const SHOWN_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const MOST_SHOWN_BYTES = 5 << 20;

/** The fields that a request to compact has about the images in these messages. */
export function imageFields(messages: readonly ApiMessage[]): Partial<CompactRequest> {
  const media: Media[] = [];
  for (const block of messages.flatMap(({ content }) => content)) {
    if (block.type === "tool_result" && Array.isArray(block.content)) {
      media.push(...block.content.flatMap((part) => mediaOf(part, String(block.tool_use_id))));
    } else {
      media.push(...mediaOf(block));
    }
  }
  return { media };
}

function mediaOf(block: ApiContentBlock, toolUseId?: string): Media[] {
  const { type, media_type, data } = (block.source ?? {}) as Source;
  if (type !== "base64" || typeof data !== "string") return [];
  const padding = data.slice(-2).split("=").length - 1;
  return [{ toolUseId, mediaType: String(media_type), bytes: Math.floor(((data.length - padding) * 3) / 4), data }];
}

/** The request with the data of only those files, newest first, that `maxChars` has room for. */
export function withMediaThatFits(request: CompactRequest, maxChars: number): CompactRequest {
  const whole = request.media ?? [];
  if (whole.length === 0) return request;
  const media: Media[] = whole.map(({ data, ...file }) => ({ ...file, start: data?.slice(0, START_CHARS) }));
  let charsLeft = maxChars - JSON.stringify({ ...request, media }).length;
  if (request.options?.archive === false) return { ...request, media };
  for (const [at, file] of [...whole.entries()].reverse()) {
    const chars = file.data?.length ?? 0;
    if (chars > charsLeft) continue;
    media[at] = file;
    charsLeft -= chars;
  }
  return { ...request, media };
}

/** The archived files that a model can be shown. */
export const shownImages = (media: readonly Media[]): (Media & { data: string })[] =>
  media.flatMap(({ data, ...file }) =>
    data && SHOWN_TYPES.includes(file.mediaType) && file.bytes <= MOST_SHOWN_BYTES ? [{ ...file, data }] : [],
  );

/** The content blocks that show archived images to Claude. */
export function imageBlocks(media: readonly Media[]): ApiContentBlock[] {
  return shownImages(media).map(({ data, mediaType }) => ({
    type: "image",
    source: { type: "base64", media_type: mediaType, data },
  }));
}
