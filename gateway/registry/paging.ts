import { jsonArray, jsonObject } from '#lib/runtime/document';
import type { Listing } from '#proto/registry/v1/registry';
import type { Reply } from '../route.js';

/** A numbered page. One of very large records does not fit in a message, and takes several calls. */
export async function numberedPage(
  member: string,
  { page, limit }: { page: number; limit: number },
  list: (range: { offset: number; limit: number }) => Promise<Listing>,
): Promise<Reply> {
  const start = (page - 1) * limit;
  const items: string[] = [];
  for (;;) {
    const { records, total } = await list({ offset: start + items.length, limit: limit - items.length });
    items.push(...records.map(({ json }) => json));
    if (records.length > 0 && items.length < Math.min(limit, total - start)) continue;
    return {
      json: jsonObject({ [member]: jsonArray(items), total: `${total}`, page: `${page}`, limit: `${limit}` }),
    };
  }
}
