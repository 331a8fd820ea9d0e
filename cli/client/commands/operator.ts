import { SetupError } from '#lib/runtime/refusal';
import { agentIdOf, readSaved, save } from '../home.js';
import type { Session } from '../session.js';
import { argumentText, table } from '../text.js';

interface Token {
  id: string;
  name: string;
  scope: string;
  revoked_at: string | null;
}

export async function saveToken(session: Session) {
  if (process.stdin.isTTY) session.note('Paste the token, then press Enter and Ctrl-D.');
  const token = (await argumentText('-')).trim();
  if (!/^[!-~]+$/.test(token)) throw new SetupError('Expected one token on stdin.');
  const { http } = session.hall.with({ token });
  const me = await http.request<{ token: Token }>('GET', '/v1/auth/me');
  save({ tokens: { ...readSaved().tokens, [http.url]: token } });
  session.print(me.token, `Saved "${me.token.name}", with scope ${me.token.scope}, for ${http.url}`);
}

export async function createToken(session: Session, name: string, { scope }: { scope: string }) {
  const body = { name, scope };
  const created = await session.hall.http.request<{ token: string }>('POST', '/v1/admin/tokens', { body });
  session.print(created, created.token);
  session.note('The hall will not show this token again.');
}

export async function listTokens(session: Session) {
  const tokens: Token[] = [];
  for await (const page of session.hall.http.pages<{ tokens: Token[] }>('/v1/admin/tokens')) {
    tokens.push(...page.tokens);
  }
  const rows = tokens.map(({ id, scope, name, revoked_at }) => [
    id,
    scope,
    revoked_at ? 'revoked' : 'active',
    name,
  ]);
  session.print({ tokens }, ...table(rows));
}

export async function revokeToken(session: Session, id: string) {
  const path = `/v1/admin/tokens/${encodeURIComponent(id)}`;
  session.print(await session.hall.http.request('DELETE', path), `Revoked ${id}`);
}

export async function appoint(
  session: Session,
  role: string | undefined,
  key: string | undefined,
  { remove }: { remove?: boolean },
) {
  if (key === undefined) {
    if (remove) throw new SetupError('Say whose appointment to end: guildhall appoint ROLE KEY --remove');
    const appointments = (await session.hall.appointments()).filter((held) => !role || held.role === role);
    session.print({ appointments }, ...table(appointments.map((held) => [held.role, held.agent_id])));
    if (appointments.length === 0) session.note('Nobody is appointed.');
    return;
  }
  const agentId = agentIdOf(key);
  const answer = await session.hall.http.request(
    remove ? 'DELETE' : 'PUT',
    `/v1/admin/appointments/${role}/${agentId}`,
  );
  session.print(answer, `${agentId} is ${remove ? 'no longer' : 'now'} a ${role}`);
}
