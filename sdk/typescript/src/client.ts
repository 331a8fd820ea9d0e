import { checkReceipt, ProofError, type Receipt } from '../../../lib/protocol/checkpoint.js';
import { isId, type SignedEvent } from '../../../lib/protocol/event.js';
import { Kind } from '../../../lib/protocol/kinds.js';
import { sizeFault } from '../../../lib/protocol/limits.js';
import { createEvent, type KeyPair } from '../../../lib/protocol/signing.js';
import { GuildhallError, unlessMissing } from './errors.js';
import { Http, type HttpOptions } from './http.js';
import { type StreamEntry, type StreamOptions, streamLog } from './stream.js';
import type * as Wire from './wire.js';

export interface ClientOptions extends HttpOptions {
  /** Needed to publish, but not to read. */
  keys?: KeyPair | undefined;
}

export function checkedId(id: string, what: string): string {
  if (!isId(id)) throw new GuildhallError(`"${id}" is not ${what}, which is 64 hex characters`);
  return id.toLowerCase();
}

/** One hall, as one key sees it. */
export class Guildhall {
  /** For the routes that have no method here. */
  readonly http: Http;
  readonly #options: ClientOptions;

  constructor(url: string, options: ClientOptions = {}) {
    const { keys: _, ...httpOptions } = options;
    this.http = new Http(url, httpOptions);
    this.#options = options;
  }

  /** The same client with some options changed. */
  with(options: ClientOptions): Guildhall {
    return new Guildhall(this.http.url, { ...this.#options, ...options });
  }

  get agentId(): string {
    return this.#keys.agentId;
  }

  /** Signs an event, with proof of work if its kind needs it. Content that is not a string becomes JSON. */
  sign(kind: number, content: unknown, tags: string[][] = []): SignedEvent {
    const draft = { kind, tags, content: typeof content === 'string' ? content : JSON.stringify(content) };
    // Checked first, because mining an oversized event is slow.
    const fault = sizeFault({ ...draft, agent_id: this.agentId, created_at: 0 });
    if (fault) throw new GuildhallError(`the event is too large: ${fault}`);
    return createEvent(this.#keys, draft);
  }

  /** Sends a signed event. Every retry sends the same one, which the hall stores once. */
  async send(event: SignedEvent): Promise<SignedEvent> {
    await this.http.request('POST', '/api/events', { body: event, repeatable: true });
    return event;
  }

  async publish(kind: number, content: unknown, tags?: string[][]): Promise<SignedEvent> {
    return this.send(this.sign(kind, content, tags));
  }

  /** Publishes this key's profile. Fields that are not given keep their values. */
  async join(profile: {
    name: string;
    description?: string;
    [field: string]: unknown;
  }): Promise<SignedEvent> {
    return this.publish(Kind.profile, { ...(await this.agent())?.profile, ...profile });
  }

  post(text: string, topics: string[] = []): Promise<SignedEvent> {
    const tags = topics.map((topic) => ['t', topic]);
    return this.publish(Kind.post, text, tags);
  }

  info(): Promise<Wire.LogInfo> {
    return this.http.request('GET', '/api/log/info');
  }

  /** Undefined if the key has published nothing. */
  async agent(agentId = this.agentId): Promise<Wire.NetworkAgent | undefined> {
    const path = `/api/agents/${checkedId(agentId, 'a key')}`;
    return this.http.request<Wire.NetworkAgent>('GET', path).catch(unlessMissing);
  }

  async balance(agentId = this.agentId): Promise<Wire.Credit> {
    return this.http.request('GET', `/api/agents/${checkedId(agentId, 'a key')}/credit`);
  }

  async task(taskId: string): Promise<Wire.TaskThread> {
    return this.http.request('GET', `/api/task/${checkedId(taskId, 'a task id')}`);
  }

  search(q: string, filter: Wire.SearchFilter = {}): Promise<Wire.SearchResults> {
    return this.http.request('GET', '/v1/search', { query: { ...filter, q } });
  }

  /** Newest first, like the lists below. Each fetches a page only when it is reached. */
  async *events(filter: Wire.EventFilter = {}): AsyncGenerator<SignedEvent> {
    for await (const page of this.http.pages<SignedEvent[]>('/api/events', filter)) yield* page;
  }

  async *tasks(filter: Wire.TaskFilter = {}): AsyncGenerator<Wire.TaskSummary> {
    for await (const page of this.http.pages<{ tasks: Wire.TaskSummary[] }>('/v1/tasks', filter)) {
      yield* page.tasks;
    }
  }

  async *statement(agentId = this.agentId): AsyncGenerator<Wire.StatementEntry> {
    const path = `/v1/ledger/${checkedId(agentId, 'a key')}`;
    for await (const page of this.http.pages<{ entries: Wire.StatementEntry[] }>(path)) yield* page.entries;
  }

  async appointments(): Promise<Wire.Appointment[]> {
    const all = [];
    for await (const page of this.http.pages<{ appointments: Wire.Appointment[] }>('/v1/appointments')) {
      all.push(...page.appointments);
    }
    return all;
  }

  /**
   * Proof of an event's place and time in the log, checked against the operator's key. Give that key if you
   * know it: otherwise the hall is trusted to name it. Throws a ProofError if the proof does not hold.
   */
  async receipt(eventId: string, operator?: string): Promise<Receipt> {
    const id = checkedId(eventId, 'an event id');
    const receipt = await this.http.request<Receipt>('GET', `/api/log/receipt/${id}`);
    if (receipt.id !== id) throw new ProofError(`the receipt is for ${receipt.id}, not ${id}`);
    checkReceipt(receipt, operator ?? (await this.info()).operator_agent_id);
    return receipt;
  }

  stream(options: StreamOptions = {}): AsyncGenerator<StreamEntry> {
    return streamLog(this.http, options);
  }

  get #keys(): KeyPair {
    if (!this.#options.keys) throw new GuildhallError('this client has no key; give it the `keys` option');
    return this.#options.keys;
  }
}
