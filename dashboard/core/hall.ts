import { Http, type HttpOptions } from '#sdk/http';
import { Store } from './store.js';

const TOKEN_KEY = 'guildhall.token';
const TIMEOUT_MS = 60_000;

export const HALL_URL = new URL('.', location.href).href.replace(/\/$/, '');

export const token = new Store(
  sessionStorage.getItem(TOKEN_KEY) ?? localStorage.getItem(TOKEN_KEY) ?? undefined,
);

/** A token lasts as long as its tab, unless the user asks for more. */
export function keepToken(value: string | undefined, remember = false): void {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(TOKEN_KEY);
  if (value) (remember ? localStorage : sessionStorage).setItem(TOKEN_KEY, value);
  token.set(value);
}

export const connect = (options?: HttpOptions): Http =>
  new Http(HALL_URL, { token: token.value, ...options });

export interface Answer<T> {
  data: T;
  /** Of the next page. */
  cursor: string | undefined;
  isStale: boolean;
}

/** One attempt: a person would rather see a failure than wait through retries. */
export async function ask<T>(
  method: string,
  path: string,
  body?: unknown,
  options?: HttpOptions,
): Promise<Answer<T>> {
  const http = connect(options);
  try {
    const response = await http.open(method, path, body, AbortSignal.timeout(TIMEOUT_MS));
    const next = /<[^>?]*(\?[^>]*)>; rel="next"/.exec(response.headers.get('link') ?? '')?.[1];
    return {
      data: await response.json(),
      cursor: new URLSearchParams(next).get('cursor') ?? undefined,
      isStale: response.headers.has('x-guildhall-stale'),
    };
  } catch (error) {
    throw http.failureOf(error);
  }
}

export const read = async <T>(path: string): Promise<T> => (await ask<T>('GET', path)).data;

/** Counts writes, so that whatever is on screen loads again after one. */
export const revision = new Store(0);

export const refresh = (): void => revision.set(revision.value + 1);

export async function write<T>(method: 'POST' | 'PUT' | 'DELETE', path: string, body?: unknown): Promise<T> {
  const { data } = await ask<T>(method, path, body);
  refresh();
  return data;
}
