import assert from 'node:assert/strict';
import type { JWTPayload } from 'jose';
import type { Answer, Hall, Json } from './hall.js';
import type { Issuer } from './issuer.js';

type Headers = Record<string, string>;

export const AGENT = {
  name: 'Billing Bot',
  description: 'Answers questions about invoices.',
  provider: 'Acme',
};

export const SERVER = { name: 'File Server', description: 'Reads files.', transport: 'stdio' };

export const SYSTEM_USER = '00000000-0000-0000-0000-000000000001';

/** The body of an answer that must have this status, and an error that matches if a pattern is given. */
export async function expectStatus(
  status: number,
  answering: Promise<Answer>,
  error?: RegExp,
): Promise<Json> {
  const answer = await answering;
  assert.equal(answer.status, status, answer.text);
  if (error) assert.match(answer.body.error, error);
  return answer.body;
}

/** Someone who uses the registry under /v1, with a token or without. */
export class Caller {
  constructor(
    readonly hall: Hall,
    /** The reply that gave the token. */
    readonly grant?: Json,
  ) {}

  static admin(hall: Hall): Caller {
    return new Caller(hall, { token: hall.settings.ADMIN_TOKEN });
  }

  static async withToken(hall: Hall, scope: string): Promise<Caller> {
    return new Caller(
      hall,
      await expectStatus(201, Caller.admin(hall).post('/admin/tokens', { name: `a ${scope} token`, scope })),
    );
  }

  static async signedIn(hall: Hall, issuer: Issuer, claims?: JWTPayload): Promise<Caller> {
    return new Caller(hall, await expectStatus(200, logIn(hall, issuer, claims)));
  }

  get headers(): Headers {
    return this.grant ? { authorization: `Bearer ${this.grant.token}` } : {};
  }

  request(method: string, path: string, body?: unknown): Promise<Answer> {
    return this.hall.request(method, `/v1${path}`, body, this.headers);
  }

  get(path: string): Promise<Answer> {
    return this.request('GET', path);
  }

  read(path: string): Promise<Json> {
    return expectStatus(200, this.get(path));
  }

  post(path: string, body?: unknown): Promise<Answer> {
    return this.request('POST', path, body);
  }

  put(path: string, body: unknown): Promise<Answer> {
    return this.request('PUT', path, body);
  }

  change(path: string, body: unknown): Promise<Json> {
    return expectStatus(200, this.put(path, body));
  }

  delete(path: string): Promise<Answer> {
    return this.request('DELETE', path);
  }

  /** The id of what a POST created. */
  async create(path: string, body: unknown): Promise<string> {
    return (await expectStatus(201, this.post(path, body))).id;
  }

  addAgent(fields: object = {}): Promise<string> {
    return this.create('/agents', { ...AGENT, ...fields });
  }

  addServer(fields: object = {}): Promise<string> {
    return this.create('/mcp', { ...SERVER, ...fields });
  }

  /** The ids that a search of the directory gives. */
  async search(text: string): Promise<string[]> {
    const { results } = await this.read(`/search?q=${encodeURIComponent(text)}`);
    return results.map(({ id }: Json) => id);
  }

  /** The audit rows about a record, oldest first. */
  async history(id: string): Promise<Json[]> {
    return (await this.read(`/admin/audit?target_id=${id}`)).entries.reverse();
  }
}

export const logIn = async (hall: Hall, issuer: Issuer, claims?: JWTPayload): Promise<Answer> =>
  hall.post('/v1/auth/login', { id_token: await issuer.idToken(claims) });
