import type { Call } from '#lib/runtime/rpc/contract';
import type { Context } from '../context.js';

/** Keeps a request and its reply well inside one message. */
const KEYS_PER_CALL = 20_000;

export async function trustByKey(
  { services }: Context,
  keys: string[],
  call: Call,
): Promise<Map<string, number>> {
  const unasked = [...new Set(keys)];
  const scores = new Map<string, number>();
  while (unasked.length > 0) {
    const { standings } = await services.ledger.getStandings(
      { agentIds: unasked.splice(0, KEYS_PER_CALL) },
      call,
    );
    for (const { agentId, trust } of standings) scores.set(agentId, trust);
  }
  return scores;
}
