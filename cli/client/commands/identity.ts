import type { StatementEntry } from '../../../sdk/typescript/src/index.js';
import { agentIdOf, ensureKeys, keyPath, readSaved, save } from '../home.js';
import type { Session } from '../session.js';
import { short, table } from '../text.js';

export async function join(
  session: Session,
  name: string,
  options: { displayName?: string; description?: string },
) {
  const { displayName, description } = options;
  const hall = session.hall.with({ keys: ensureKeys(name) });
  const { agentId, http } = hall;
  const shown = displayName ?? (await hall.agent())?.name ?? name;
  await hall.join({ name: shown, ...(description !== undefined && { description }) });
  save({ url: http.url, as: readSaved().as ?? name });
  session.print(
    { name, agent_id: agentId, url: http.url, key_file: keyPath(name) },
    `${name} has joined ${http.url} as ${agentId}`,
    `Its key is in ${keyPath(name)}. Back it up.`,
  );
}

/** Needs no hall, so that a key can be looked up before there is one. */
export async function whoami(session: Session) {
  const { agentId, http } = session.member;
  const name = session.keyName ?? '';
  const about = { name, agent_id: agentId, url: http.url, key_file: keyPath(name) };
  session.print(about, ...table(Object.entries(about)));
}

export async function balance(session: Session, key: string | undefined, { limit }: { limit: number }) {
  const agentId = key ? agentIdOf(key) : session.member.agentId;
  const credit = await session.hall.balance(agentId);
  const entries: StatementEntry[] = [];
  for await (const entry of session.hall.statement(agentId)) {
    if (entries.length === limit) break;
    entries.push(entry);
  }
  const rows = entries.map(({ received_at, task_id, role, amount, reversal }) => [
    new Date(received_at * 1000).toISOString().replace('.000', ''),
    `task ${short(task_id)}`,
    reversal ? `${role}, reversed` : role,
    amount > 0 ? `+${amount}` : amount,
  ]);
  const { balance, locked, verified_provider_tasks } = credit;
  session.print(
    { ...credit, entries },
    `Balance ${balance}, locked ${locked}, verified tasks ${verified_provider_tasks}`,
    ...table(rows),
  );
}
