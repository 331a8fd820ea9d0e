import { Refusal } from '#lib/runtime/refusal';
import { writeCard } from '../cards/write.js';
import type { Context, Methods } from '../context.js';
import { listing, ownerOf, type Presenter, perRecord } from '../store/show.js';
import { type AgentRecord, filterName } from './record.js';

const MAX_LISTED = 1000;

export function agentReads(context: Context, present: Presenter<AgentRecord>) {
  const { agents, db, settings } = context;
  const olderCard = perRecord((agent: AgentRecord) => JSON.stringify(writeCard(agent, settings)));
  const newerCard = perRecord((agent: AgentRecord) => JSON.stringify(writeCard(agent, settings, true)));

  async function undeleted(id: string): Promise<AgentRecord> {
    const agent = await agents.get(id);
    if (agent.lifecycle === 'deleted') throw new Refusal(404, 'this agent was deleted');
    return agent;
  }

  return {
    getAgent: async ({ id }, call) => ({ json: present(await agents.get(id), call) }),

    async getAgents({ ids }, call) {
      const records = (await Promise.all(ids.map(agents.find))).filter((agent) => agent !== undefined);
      return listing({ records, total: records.length }, present, call);
    },

    async listAgents(
      { status, hosting, protocol, tag, capability, name, mine, deleted, offset, limit },
      call,
    ) {
      const given = Object.entries({
        status,
        hosting,
        protocol,
        tag,
        capability,
        owner: ownerOf(mine, call),
      }).filter(([, value]) => value !== undefined);
      const filters = Object.fromEntries(
        (given.length > 0 ? given : [['state', 'listed'] as const]).map(([filter, value]) => [
          filterName(filter, !!deleted),
          value,
        ]),
      );
      const selection = { filters, nameContains: name, offset, limit: Math.min(limit, MAX_LISTED) };
      return listing(await agents.list(selection), present, call);
    },

    getCard: async ({ id, version = '' }) => ({
      json: (/^[1-9]/.test(version) ? newerCard : olderCard)(await undeleted(id)),
    }),

    async getOriginalCard({ id }) {
      await undeleted(id);
      const [original] = await db.query<{ json: string }>(
        'SELECT json FROM registry.original_cards WHERE id = $1',
        [id],
      );
      if (!original) throw new Refusal(404, 'this agent was not imported from a card');
      return original;
    },
  } satisfies Methods;
}
