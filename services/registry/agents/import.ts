import { AgentImport } from '#lib/api/registry-agents';
import { only, type Transaction } from '#lib/runtime/database/database';
import { validate } from '#lib/runtime/input';
import { authorise } from '#lib/runtime/principal';
import { Refusal } from '#lib/runtime/refusal';
import { type Call, ownCall } from '#lib/runtime/rpc/contract';
import { fetchCard, placesToLook } from '../cards/fetch.js';
import { readCard } from '../cards/read.js';
import { checkSignature } from '../cards/signature.js';
import type { Context, Methods } from '../context.js';
import { isObject, readStorable } from '../input.js';
import { changedFields } from '../store/edit.js';
import { save } from '../store/save.js';
import type { Presenter } from '../store/show.js';
import { authoriseChange, grantsFor, update } from './change.js';
import { type AgentRecord, agentKind } from './record.js';
import type { Register } from './write.js';

const keepOriginal = (tx: Transaction, id: string, json: string): Promise<unknown> =>
  tx.query('INSERT INTO registry.original_cards VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET json = $2', [
    id,
    json,
  ]);

export function agentImports(context: Context, register: Register, present: Presenter<AgentRecord>) {
  const { agents, db, outbound } = context;

  async function read(value: Record<string, unknown>, grants: string[]) {
    const { fields, card } = readCard(value);
    const signature = await checkSignature(outbound, value, fields.endpoint_url, grants);
    return { fields, card: { ...card, signature } };
  }

  /** Takes over what changed in the card since it was last read, so the owner's own edits stay. */
  async function refresh({ id, source_url, grants }: AgentRecord, call: Call): Promise<AgentRecord> {
    if (!source_url)
      throw new Refusal(409, 'this agent was not imported from a URL, so there is no card to fetch');
    const { text, value } = await fetchCard(outbound, [source_url], grants);
    const fresh = await read(value, grants);
    return db.transaction(async (tx) => {
      const before = await agents.lock(tx, id);
      const { json } = only(
        await tx.query<{ json: string }>('SELECT json FROM registry.original_cards WHERE id = $1', [id]),
      );
      const previous = readCard(JSON.parse(json));
      const card = {
        ...fresh.card,
        ...before.card,
        ...changedFields(previous.card, fresh.card),
        providerUrl: fresh.card.providerUrl,
      };
      const changes = update(call, before, { ...changedFields(previous.fields, fresh.fields), card });
      if (text !== json) await keepOriginal(tx, id, text);
      await save(context, tx, agentKind, changes);
      return changes[0]?.after ?? before;
    });
  }

  return {
    async importAgent({ body, ...request }, call) {
      authorise(call, 'write');
      const sent = readStorable(body);
      // A card that is sent by itself has a `url` too, which is its endpoint and no place to fetch from.
      const isBareCard = isObject(sent) && !('card' in sent) && ('skills' in sent || 'capabilities' in sent);
      const { url, card = {} } = validate(AgentImport, isBareCard ? { card: sent } : sent, 'body');
      const grants = grantsFor(call, [url]);
      const found = url
        ? await fetchCard(outbound, placesToLook(url), grants)
        : { url: null, text: JSON.stringify(card), value: card };
      const imported = await read(found.value, grants);
      const fields = { ...imported.fields, card: imported.card, source_url: found.url, grants };
      return register(fields, call, request, (tx, id) => keepOriginal(tx, id, found.text));
    },

    async refreshAgent({ id }, call) {
      const agent = await agents.get(id);
      authoriseChange(call, agent);
      return { json: present(await refresh(agent, call), call) };
    },

    async refreshCard({ id }) {
      const agent = await agents.get(id);
      if (agent.lifecycle === 'active') await refresh(agent, ownCall());
      return {};
    },
  } satisfies Methods;
}
