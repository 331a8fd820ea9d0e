import { utf8ToBytes } from '@noble/hashes/utils.js';
import { oneLineJson, type UnsignedEvent } from './event.js';

export const MAX_CONTENT_BYTES = 65_536;
export const MAX_TAGS = 32;
export const MAX_TAG_ITEM_BYTES = 1024;
/** ANP2 does not limit the items in a tag. This holds the largest content and 32 full tag values, all escaped. */
export const MAX_JSON_BYTES = 640 * 1024;
export const MAX_FUTURE_SECONDS = 300;
export const MAX_PAST_SECONDS = 604_800;

// A UTF-16 unit takes one to three bytes, so most strings need no encoding to tell.
const exceeds = (text: string, bytes: number): boolean =>
  text.length * 3 > bytes && (text.length > bytes || utf8ToBytes(text).length > bytes);

export function sizeFault({ content, tags }: UnsignedEvent): string | undefined {
  if (exceeds(content, MAX_CONTENT_BYTES)) return `content exceeds ${MAX_CONTENT_BYTES} bytes`;
  if (tags.length > MAX_TAGS) return `too many tags (max ${MAX_TAGS})`;
  if (tags.some((tag) => tag.some((item) => exceeds(item, MAX_TAG_ITEM_BYTES)))) {
    return `tag value exceeds ${MAX_TAG_ITEM_BYTES} bytes`;
  }
  // An escape takes six bytes at most, so few events need to be written out to tell.
  const chars = tags.reduce((sum, tag) => sum + tag.join().length + 2, content.length + 2);
  const isTooLarge = chars * 6 > MAX_JSON_BYTES && exceeds(oneLineJson([tags, content]), MAX_JSON_BYTES);
  return isTooLarge ? `tags and content exceed ${MAX_JSON_BYTES} bytes as JSON` : undefined;
}

export function timeFault(event: UnsignedEvent, now: number): string | undefined {
  const ahead = event.created_at - now;
  if (ahead > MAX_FUTURE_SECONDS) {
    return `created_at too far in future (${ahead} s ahead, at most ${MAX_FUTURE_SECONDS})`;
  }
  if (-ahead > MAX_PAST_SECONDS) {
    return `created_at too far in past (${-ahead} s ago, at most ${MAX_PAST_SECONDS})`;
  }
  return undefined;
}
