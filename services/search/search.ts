import { z } from 'zod';
import { EntryType, MAX_RESULTS, queryText } from '#lib/api/search';
import { orStale } from '#lib/runtime/feed/stale';
import { validate } from '#lib/runtime/input';
import type { Call } from '#lib/runtime/rpc/contract';
import type { SearchReply, SearchRequest } from '#proto/search/v1/search';
import type { Context } from './context.js';
import { label } from './entries/entry.js';
import { find, requireAll } from './find.js';
import type { Filter } from './ranking/postings.js';

// Other services call this too, with no gateway to check what they pass on.
const Bounds = z.object({ q: queryText, types: z.array(EntryType), limit: z.int().min(1).max(MAX_RESULTS) });

const FOR_HIRE = { labels: [label('lifecycle', 'deactivated')], isNegated: true };

export async function search(context: Context, request: SearchRequest, call: Call): Promise<SearchReply> {
  const { q, types, limit } = validate(Bounds, request, 'query');
  const filter = [
    FOR_HIRE,
    ...(types.length > 0 ? [{ labels: types.map((type) => label('type', type)) }] : []),
    ...requireAll({ capability: request.capability, tag: request.tag }),
    ...(await healthFilter(context, request, call)),
    ...(await standingFilter(context, request, call)),
  ];
  const { mode, backlog, hits } = await find(context, { text: q, filter, limit }, call);

  const { relay, ledger } = context.services;
  const agentIds = hits.flatMap(({ entry }) => entry.agentKey ?? []);
  const [beating, ledgers] =
    agentIds.length > 0
      ? await Promise.all([
          orStale(relay.findHealthy({ agentIds }, call), call),
          orStale(ledger.getStandings({ agentIds }, call), call),
        ])
      : [];

  const results = hits.map(
    ({ entry: { type, id, name, description, capabilities, health, agentKey }, score }) => {
      const standing = ledgers?.standings.find(({ agentId }) => agentId === agentKey);
      return {
        type,
        id,
        name,
        description,
        score,
        health: health === 'unknown' && agentKey && beating?.agentIds.includes(agentKey) ? 'up' : health,
        agentKey,
        standing: standing && { trust: standing.trust, verifiedTasks: standing.verifiedProviderTasks },
        capabilities,
      };
    },
  );
  return { mode, results, awaitingEmbedding: backlog };
}

// Beats and standing change too often to index, so their owners are asked which keys pass now.

async function healthFilter({ services }: Context, { healthy }: SearchRequest, call: Call): Promise<Filter> {
  if (healthy === undefined) return [];
  const { agentIds } = await services.relay.findHealthy({ agentIds: [] }, call);
  return [
    { labels: [label('health', 'up'), ...agentIds.map((id) => label('beats', id))], isNegated: !healthy },
  ];
}

async function standingFilter({ services }: Context, request: SearchRequest, call: Call): Promise<Filter> {
  const { minTrust, minTasks } = request;
  if (minTrust === undefined && minTasks === undefined) return [];
  const { agentIds, isExclusion } = await services.ledger.findStanding({ minTrust, minTasks }, call);
  return [{ labels: agentIds.map((id) => label('key', id)), isNegated: isExclusion }];
}
