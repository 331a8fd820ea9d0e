import type { AgentSnapshot } from '#lib/api/registry-feed';
import type { Transaction } from '#lib/runtime/database/database';
import { type Claim, Leases, later } from '#lib/runtime/leases';
import { log } from '#lib/runtime/log';
import { messageOf } from '#lib/runtime/refusal';
import { ownCall } from '#lib/runtime/rpc/contract';
import type { ServiceRuntime } from '#lib/runtime/service';

const REFRESHES_PER_LANE = 16;

/** Has the registry fetch each imported card again, once an interval. One that fails keeps its listing. */
export async function startRefreshing(runtime: ServiceRuntime<'registry'>): Promise<void> {
  const { services, settings } = runtime;

  async function refresh(id: string): Promise<'prompt' | 'troubled'> {
    try {
      await services.registry.refreshCard({ id }, ownCall());
      return 'prompt';
    } catch (error) {
      log.info({ agent_id: id, error: messageOf(error) }, 'cannot refresh a card');
      return 'troubled';
    }
  }

  const leases = new Leases(
    {
      table: 'health_checker.cards',
      lanes: `SELECT unnest('{prompt,troubled}'::text[]) AS lane`,
      laneWidth: REFRESHES_PER_LANE,
      run: async ({ id, claimed_at }: Claim) => ({
        row: { lane: await refresh(id), due_at: later(claimed_at, settings.CARD_REFRESH_INTERVAL) },
      }),
    },
    runtime,
  );
  await leases.bringWithin(settings.CARD_REFRESH_INTERVAL);
}

export function scheduleRefreshes(
  tx: Transaction,
  agents: AgentSnapshot[],
  intervalMs: number,
): Promise<unknown> {
  const isRefreshed = ({ source_url, lifecycle }: AgentSnapshot) =>
    source_url !== null && lifecycle === 'active';
  const idsWhere = (wanted: boolean) =>
    agents.filter((agent) => isRefreshed(agent) === wanted).map(({ id }) => id);
  return tx.query(
    `WITH dropped AS (DELETE FROM health_checker.cards WHERE id = ANY ($2))
     INSERT INTO health_checker.cards (id, lane, due_at)
     SELECT unnest($1::text[]), 'prompt', now() + $3 * interval '1 millisecond' ON CONFLICT DO NOTHING`,
    [idsWhere(true), idsWhere(false), intervalMs],
  );
}
