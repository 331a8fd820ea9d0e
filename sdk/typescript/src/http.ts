import { asFields, asList, asText, parseContent } from '../../../lib/protocol/content.js';
import { GuildhallError, HallError, reasonOf } from './errors.js';
import { pause, within } from './time.js';

const ATTEMPT_LIMIT_MS = 60_000;
const DEFAULT_RETRY_MS = 10_000;
/** The hall's rate limits count by the minute, so a 429 is worth a longer wait than an outage. */
const RATE_LIMIT_WAIT_MS = 120_000;
const FIRST_BACKOFF_MS = 100;
const MAX_BACKOFF_MS = 5000;

export interface HttpOptions {
  /** A registry token, for a private hall or for writes to the registry. */
  token?: string | undefined;
  /** How long to keep trying a hall that does not answer. */
  retryMs?: number | undefined;
  /** Treat an answer marked `X-Guildhall-Stale` as no answer. */
  fresh?: boolean | undefined;
  /** Ends every request, retry and stream of this client. */
  signal?: AbortSignal | undefined;
  onRetry?: ((error: HallError, waitMs: number) => void) | undefined;
}

export type Query = Record<string, string | number | boolean | (string | number)[] | undefined>;

export interface RequestOptions {
  query?: Query;
  body?: unknown;
  /** Whether doing it twice is harmless. By default, true of all but a POST. */
  repeatable?: boolean;
}

interface Answer {
  body: unknown;
  /** The query of the next page. */
  next: string | undefined;
}

export const backoffMs = (failures: number): number =>
  Math.min(FIRST_BACKOFF_MS * 2 ** failures, MAX_BACKOFF_MS) * (0.75 + Math.random() / 4);

export function withQuery(path: string, query: Query = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  const text = new URLSearchParams(given.map(([name, value]) => [name, `${value}`] as [string, string]));
  return given.length > 0 ? `${path}?${text}` : path;
}

/** JSON over HTTP, with retries and paging. */
export class Http {
  readonly url: string;

  constructor(
    url: string,
    readonly options: HttpOptions,
  ) {
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
      throw new GuildhallError(`"${url}" is not a hall's address, which looks like http://127.0.0.1:3000`);
    }
    // ANP2 clients are given the address with /api on the end, and people copy the dashboard's.
    const { origin, pathname } = new URL(url);
    this.url = origin + pathname.replace(/(\/api|\/dashboard)?\/*$/, '');
  }

  async request<T>(method: string, path: string, options: RequestOptions = {}): Promise<T> {
    return (await this.#retrying(method, withQuery(path, options.query), options)).body as T;
  }

  /** The body of each page of a list. */
  async *pages<T>(path: string, query?: Query): AsyncGenerator<T> {
    // Only the link's query is used, so a hall behind a path prefix works and the token goes nowhere else.
    for (let next: string | undefined = withQuery('', query); next !== undefined; ) {
      const page: Answer = await this.#retrying('GET', path + next, {});
      yield page.body as T;
      next = page.next;
    }
  }

  /** One attempt, as far as the headers of a success. */
  async open(method: string, path: string, body: unknown, signal: AbortSignal): Promise<Response> {
    const headers: Record<string, string> = {};
    if (this.options.token) headers.authorization = `Bearer ${this.options.token}`;
    if (body !== undefined) headers['content-type'] = 'application/json';
    const response = await fetch(this.url + path, { method, headers, body: JSON.stringify(body), signal });
    if (response.ok) return response;
    const message = messageIn(await response.text()) ?? `${method} ${this.url}${path}`;
    const retryAfterMs = Number(response.headers.get('retry-after')) * 1000 || 0;
    throw new HallError(response.status, `${message} (HTTP ${response.status})`, retryAfterMs);
  }

  /** What a failed attempt means. Throws if the client was aborted. */
  failureOf(error: unknown): HallError {
    this.options.signal?.throwIfAborted();
    if (error instanceof HallError) return error;
    return new HallError(0, `no answer from the hall at ${this.url}: ${reasonOf(error)}`);
  }

  async #retrying(method: string, path: string, options: RequestOptions): Promise<Answer> {
    const { body, repeatable = method !== 'POST' } = options;
    const { retryMs = DEFAULT_RETRY_MS, signal, onRetry } = this.options;
    const startedAt = performance.now();
    for (let failures = 0; ; failures++) {
      try {
        return await within(ATTEMPT_LIMIT_MS, signal, (limit) => this.#attempt(method, path, body, limit));
      } catch (thrown) {
        const error = this.failureOf(thrown);
        // A 429 means that nothing was done, so any request may be sent again.
        const isLimited = error.status === 429;
        const waitMs = error.retryAfterMs + backoffMs(failures);
        const patienceMs = isLimited && retryMs > 0 ? Math.max(retryMs, RATE_LIMIT_WAIT_MS) : retryMs;
        const mayRetry = isLimited || (repeatable && error.isTemporary);
        if (!mayRetry || performance.now() - startedAt + waitMs > patienceMs) throw error;
        onRetry?.(error, waitMs);
        await pause(waitMs, signal);
      }
    }
  }

  async #attempt(method: string, path: string, sent: unknown, signal: AbortSignal): Promise<Answer> {
    const response = await this.open(method, path, sent, signal);
    const body = parseContent(await response.text());
    if (body === undefined) throw new HallError(response.status, `${this.url} does not answer like a hall`);
    if (this.options.fresh && response.headers.has('x-guildhall-stale')) {
      throw new HallError(503, 'the hall is behind its own log');
    }
    return { body, next: /<[^>?]*(\?[^>]*)>; rel="next"/.exec(response.headers.get('link') ?? '')?.[1] };
  }
}

/** The registry words an error as `error`; ANP2 as `detail`, which may be a list of faults. */
function messageIn(text: string): string | undefined {
  const { error, detail } = asFields(parseContent(text));
  const faults = asList(detail)
    .map(asFields)
    .map(({ loc, msg }) => `${asList(loc).join('.')}: ${msg}`);
  return asText(error) ?? asText(detail) ?? (faults.join('; ') || undefined);
}
