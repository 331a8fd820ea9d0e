import type { Outbound } from '#lib/runtime/outbound/client';
import { messageOf, Refusal } from '#lib/runtime/refusal';
import { isObject, MAX_RECORD_BYTES, readStorable } from '../input.js';

export interface FetchedCard {
  url: string;
  text: string;
  value: Record<string, unknown>;
}

// Servers that speak both versions give the fuller card to a client of the newer.
const HEADERS = { Accept: 'application/json', 'A2A-Version': '1.0' };

/** Where the card of a site, or a card itself, may be. */
export function placesToLook(given: string): string[] {
  const { pathname } = new URL(given);
  if (/\.json$/i.test(pathname)) return [given];
  const below = (file: string) =>
    Object.assign(new URL(given), { pathname: `${pathname.replace(/\/$/, '')}/.well-known/${file}` }).href;
  return [below('agent-card.json'), below('agent.json'), given];
}

/** The first of these addresses that holds something like a card. */
export async function fetchCard(outbound: Outbound, urls: string[], grants: string[]): Promise<FetchedCard> {
  const misses: string[] = [];
  for (const url of urls) {
    const { status, body } = await outbound.request(url, {
      grants,
      headers: HEADERS,
      maxBytes: MAX_RECORD_BYTES,
    });
    try {
      if (status >= 300 && status < 400) throw new Error('redirects, and redirects are not followed');
      if (status !== 200) throw new Error(`HTTP ${status}`);
      const value = readStorable(body);
      if (!isObject(value)) throw new Error('not a JSON object');
      return { url, text: new TextDecoder().decode(body), value };
    } catch (error) {
      misses.push(`${new URL(url).pathname} (${messageOf(error)})`);
    }
  }
  throw new Refusal(502, `url: no agent card at ${misses.join(', ')}`);
}
