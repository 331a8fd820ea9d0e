// How a failed call is put into words. Anyone can read these, and an endpoint's query may hold its key.

import { OutboundError } from '#lib/runtime/outbound/client';

/** A shorter value is hardly a secret, and would match by chance. */
const MIN_SECRET_CHARS = 6;
/** A page is searched once for each value, and its agent's owner chooses both. */
const MAX_SEARCHED_BYTES = 256 * 1024;

export const isOk = (status: number): boolean => status >= 200 && status < 300;

/** Anything else is a redirect or not HTTP's own, and is not for passing on. */
export const isError = (status: number): boolean => status >= 400 && status < 600;

export const describeStatus = (status: number): string =>
  `Agent returned HTTP ${status}${status >= 300 && status < 400 ? ', and redirects are not followed' : ''}`;

export function explain(error: unknown): string {
  if (error instanceof OutboundError) return error.message;
  const code = error instanceof Error && 'code' in error ? ` (${error.code})` : '';
  return `The connection to the agent failed${code}`;
}

/** An error page often quotes the request's URL. This takes the values of its query out, or drops a long page. */
export function withoutSecrets(body: Buffer, url: string): Buffer {
  const { search, searchParams } = new URL(url);
  const asSent = search.split(/[?&]/).map((pair) => pair.slice(pair.indexOf('=') + 1));
  const secrets = [...asSent, ...searchParams.values()].filter(({ length }) => length >= MIN_SECRET_CHARS);
  if (secrets.length > 0 && body.length > MAX_SEARCHED_BYTES) return Buffer.alloc(0);
  // Latin-1 gives back every other byte as it was.
  const masked = secrets.reduce(
    (text, secret) => text.replaceAll(Buffer.from(secret).toString('latin1'), '***'),
    body.toString('latin1'),
  );
  return Buffer.from(masked, 'latin1');
}
