// The entries of each key's declaration, a row each.

import { asFields, asList, asNumber } from '#lib/protocol/content';
import type { Queries } from '#lib/runtime/database/database';
import { insertRows } from '#lib/runtime/database/insert';
import { Params } from '#lib/runtime/database/params';
import type { SearchCapabilitiesRequest } from '#proto/search/v1/search';
import { type NetworkKey, textsIn } from '../entries/from-log.js';

const MAX_OFFERS_PER_KEY = 200;
/** Escaped, this still fits in an index entry. */
const MAX_NAME_CHARS = 256;

export interface Offer {
  agent_id: string;
  place: number;
  /** Escaped as in JSON. */
  name: string;
  declared_at: number;
  latency_ms: number | null;
  price: number | null;
}

/** Postgres can hold any text once it is escaped, and a prefix stays a prefix. */
const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);

const IN_USD = 'usd';
const labelOf = (facet: 'language' | 'tag' | 'extension', value: string): string =>
  `${facet}:${escaped(value)}`;

const quantity = (value: unknown): number | undefined => asNumber(value, 0, Number.MAX_VALUE);

function rowsOf({ agentId, declaration, discoverability, offers }: NetworkKey): object[] {
  if (!declaration || discoverability === 'invite_only') return [];
  const named = offers.filter(({ name }) => name.length <= MAX_NAME_CHARS).slice(0, MAX_OFFERS_PER_KEY);
  return named.map((offer, place) => {
    const constraints = asFields(offer.constraints);
    const { amount, currency = 'USD' } = asFields(offer.pricing);
    const extensions = textsIn(asList(offer.extensions).map((extension) => asFields(extension).uri));
    return {
      agent_id: agentId,
      place,
      name: escaped(offer.name),
      declared_at: declaration.created_at,
      is_topic_only: discoverability === 'topic_only',
      latency_ms: quantity(constraints.p95_latency_ms),
      price: quantity(amount),
      labels: [
        ...(currency === 'USD' ? [IN_USD] : []),
        ...textsIn(constraints.supported_languages).map((language) => labelOf('language', language)),
        ...textsIn(offer.tags).map((tag) => labelOf('tag', tag)),
        ...extensions.map((uri) => labelOf('extension', uri)),
      ],
      json: JSON.stringify(offer),
    };
  });
}

export async function saveOffers(db: Queries, keys: NetworkKey[]): Promise<void> {
  if (keys.length === 0) return;
  await db.query('DELETE FROM search.offers WHERE agent_id = ANY ($1::text[])', [
    keys.map((key) => key.agentId),
  ]);
  await insertRows(db, 'search.offers', keys.flatMap(rowsOf));
}

/** Every offer that passes the filters, but for trust, which the ledger knows. */
export function findOffers(db: Queries, request: SearchCapabilitiesRequest): Promise<Offer[]> {
  const { cap, tag, supportedLanguage, extensionUri, maxLatencyMs, maxPriceUsd } = request;
  const params = new Params();
  const labels = [
    ...(maxPriceUsd === undefined ? [] : [IN_USD]),
    ...(supportedLanguage === undefined ? [] : [labelOf('language', supportedLanguage)]),
    ...(tag === undefined ? [] : [labelOf('tag', tag)]),
    ...(extensionUri === undefined ? [] : [labelOf('extension', extensionUri)]),
  ];
  const name = cap === undefined ? undefined : params.add(escaped(cap), 'text');
  const conditions = [
    // '/' is the character after '.'.
    name
      ? `name >= ${name} AND name < ${name} || '/' AND (name = ${name} OR name >= ${name} || '.')`
      : `name > ''`,
    `labels @> ${params.add(labels, 'text[]')}`,
    ...(cap === undefined && tag === undefined ? ['NOT is_topic_only'] : []),
    ...(maxLatencyMs === undefined ? [] : [`latency_ms <= ${params.add(maxLatencyMs, 'float8')}`]),
    ...(maxPriceUsd === undefined ? [] : [`price <= ${params.add(maxPriceUsd, 'float8')}`]),
  ];
  return db.query<Offer>(
    `SELECT agent_id, place, name, declared_at, latency_ms, price FROM search.offers WHERE ${conditions.join(' AND ')}`,
    params.values,
  );
}

/** Each offer's JSON, in order. It is null if the key has declared something else meanwhile. */
export async function readOffers(db: Queries, offers: Offer[]): Promise<(string | null)[]> {
  const rows = await db.query<{ json: string | null }>(
    `SELECT (
       SELECT json FROM search.offers o
       WHERE o.agent_id = given.agent_id COLLATE "C" AND o.place = given.place AND o.name = given.name COLLATE "C"
     ) AS json
     FROM unnest($1::text[], $2::int[], $3::text[]) WITH ORDINALITY AS given (agent_id, place, name, n) ORDER BY n`,
    [offers.map((offer) => offer.agent_id), offers.map(({ place }) => place), offers.map(({ name }) => name)],
  );
  return rows.map(({ json }) => json);
}
