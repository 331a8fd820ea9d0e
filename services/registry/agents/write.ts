import { AgentChanges, type CreatedAgent, NewAgent, RestoredAgent } from '#lib/api/registry-agents';
import { storedTime } from '#lib/api/registry-feed';
import type { Transaction } from '#lib/runtime/database/database';
import { document } from '#lib/runtime/document';
import { validate } from '#lib/runtime/input';
import { authorise } from '#lib/runtime/principal';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Document } from '#proto/common/v1/common';
import type { CreateRequest } from '#proto/registry/v1/registry';
import { eventOf, now } from '../audit.js';
import { skillLabel } from '../cards/read.js';
import { cardUrl } from '../cards/write.js';
import { type Context, type Methods, OK } from '../context.js';
import { isObject, readFields, readStorable } from '../input.js';
import type { Entry } from '../store/collection.js';
import { creator, inserting, newEntry } from '../store/create.js';
import { changedFields, isSame, isUser, reassignment } from '../store/edit.js';
import { save } from '../store/save.js';
import { masked, type Presenter, unmasked } from '../store/show.js';
import { authoriseChange, creation, defaults, grantsFor, stateFor, update } from './change.js';
import { type AgentRecord, agentKind, statusOf } from './record.js';
import { fieldsOf } from './view.js';

export type Register = (
  fields: Pick<AgentRecord, 'name' | 'description' | 'provider'> & Partial<AgentRecord>,
  call: Call,
  request: Omit<CreateRequest, 'body'>,
  alsoWrite?: (tx: Transaction, id: string) => Promise<unknown>,
) => Promise<Document>;

export function registrar(context: Context): Register {
  const create = creator(context, agentKind);
  return async (fields, call, { via, once }, alsoWrite) => {
    const entry: Omit<Entry, 'id'> = newEntry(call);
    const withId = (id: string) => creation(call, { id, ...entry, ...defaults(), ...fields }, via);
    const id = await create({ name: fields.name, once, withId, alsoWrite });
    return document<CreatedAgent>({ id, status: 'created', agent_card_url: cardUrl(context.settings, id) });
  };
}

/**
 * What a PUT asks to change. Clients send back a record that they read, and what they left as it was must not
 * replace a URL with its mask, deactivate an agent that is only down, or grant an origin that someone else chose.
 */
function intended(sent: unknown, agent: AgentRecord): unknown {
  if (!isObject(sent)) return sent;
  const shown = fieldsOf(agent, unmasked);
  // A URL that is sent by itself was typed, even if the record has it already.
  if (Object.keys(sent).length === 1 && isSame(changedFields(shown, sent), {})) return sent;
  const changed = changedFields(fieldsOf(agent, masked), changedFields(shown, sent));
  return 'status' in sent && !('id' in sent) ? { ...changed, status: sent.status } : changed;
}

export function agentWrites(context: Context, register: Register, present: Presenter<AgentRecord>) {
  const { agents, db } = context;
  return {
    async createAgent({ body, ...request }, call) {
      authorise(call, 'write');
      const fields = readFields(NewAgent, body);
      return register(
        { ...fields, grants: grantsFor(call, [fields.endpoint_url, fields.health_url]) },
        call,
        request,
      );
    },

    updateAgent: ({ id, body }, call) =>
      db.transaction(async (tx) => {
        const before = await agents.lock(tx, id);
        authoriseChange(call, before);
        const { status, owner_user_id, ...fields } = validate(
          AgentChanges,
          intended(readStorable(body), before),
          'body',
        );
        const { card, grants, health } = before;
        const { capabilities } = fields;
        const changes = update(call, before, {
          ...fields,
          ...stateFor(status, health),
          ...(await reassignment(tx, owner_user_id, call)),
          grants: [...grants, ...grantsFor(call, [fields.endpoint_url, fields.health_url])],
          card:
            card && capabilities
              ? { ...card, skills: card.skills.filter((skill) => capabilities.includes(skillLabel(skill))) }
              : card,
        });
        await save(context, tx, agentKind, changes);
        return { json: present(changes[0]?.after ?? before, call) };
      }),

    deleteAgent: ({ id }, call) =>
      db.transaction(async (tx) => {
        const before = await agents.lock(tx, id);
        authoriseChange(call, before);
        if (before.lifecycle === 'deleted') return OK;
        const after: AgentRecord = { ...before, lifecycle: 'deleted', updated_at: now() };
        const was = { name: before.name, status: statusOf(before) };
        const event = eventOf(call, 'agent.delete', id, was, { status: 'inactive' });
        await save(context, tx, agentKind, [{ before, after, event }]);
        return OK;
      }),

    async restoreAgent({ id, body }, call) {
      authorise(call, 'admin');
      const { status, lifecycle, owner_user_id, created_at, updated_at, ...given } = readFields(
        RestoredAgent,
        body,
      );
      return inserting(context, async (tx) => {
        const [before] = await agents.lockAll(tx, [id]);
        if (before) authoriseChange(call, before);
        const fields = {
          ...given,
          ...stateFor(status, before?.health ?? 'unknown'),
          ...(lifecycle && { lifecycle }),
          ...(owner_user_id && (await isUser(tx, owner_user_id)) && { owner_user_id }),
          created_us: created_at * 1000,
          updated_at: storedTime(updated_at ?? created_at),
        };
        const fresh = { id, ...newEntry(call), ...defaults(), ...fields };
        const changes = before ? update(call, before, fields) : [creation(call, fresh, 'restore')];
        await save(context, tx, agentKind, changes);
        return { json: present(changes[0]?.after ?? before ?? fresh, call) };
      });
    },
  } satisfies Methods;
}
