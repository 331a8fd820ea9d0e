import { jsonArray, jsonObject } from '#lib/runtime/document';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Document } from '#proto/common/v1/common';
import type { SearchAgentsRequest } from '#proto/search/v1/search';
import type { Context } from './context.js';
import { find, requireAll } from './find.js';

/** The registry's own search: registered agents only, each as the registry shows it to this caller. */
export async function searchAgents(
  context: Context,
  request: SearchAgentsRequest,
  call: Call,
): Promise<Document> {
  const { q, limit, status, hosting, protocol, tag, capability } = request;
  const filter = requireAll({ type: 'agent', status, hosting, protocol, tag, capability });
  const { mode, hits } = await find(context, { text: q, filter, limit }, call);
  const relevance = new Map(hits.map(({ entry, score }) => [entry.id, score]));
  const records = await context.records.read([...relevance.keys()], call);

  const results = records.map(({ id, json }) => {
    // How far apart two unit vectors are when their cosine is the relevance.
    const distance = Math.sqrt(2 - 2 * (relevance.get(id) ?? 0));
    return `{"agent":${json},"score":${1 / (1 + distance)},"distance":${distance}}`;
  });
  return { json: jsonObject({ results: jsonArray(results), query: JSON.stringify(q), mode: `"${mode}"` }) };
}
