// The names that keys have given themselves, fetched together for all the keys on screen.

import { useEffect } from 'preact/hooks';
import { asText, contentFields, preview } from '#lib/protocol/content';
import { isId, type SignedEvent } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import { withQuery } from '#sdk/http';
import { ask, token } from './hall.js';
import { Store, useStore } from './store.js';

const MAX_NAMES = 2000;
const MAX_NAME_CHARS = 80;
const KEYS_PER_REQUEST = 50;
const GATHER_MS = 30;

/** Null for a key that has been asked about and has no name yet. */
const names = new Map<string, string | null>();
const wanted = new Set<string>();
const arrivals = new Store(0);
let isFetching = false;

token.watch(() => names.clear());

async function fetchNames(authors: string[]): Promise<void> {
  const path = withQuery('/api/events', { kinds: Kind.profile, authors, limit: 2 * KEYS_PER_REQUEST });
  const { data, cursor } = await ask<SignedEvent[]>('GET', path);
  const found = new Map(data.toReversed().map((profile) => [profile.agent_id, profile]));
  for (const [key, profile] of found)
    names.set(key, preview(asText(contentFields(profile).name) ?? '', MAX_NAME_CHARS));
  // One key's many profiles can fill a page.
  if (cursor && found.size > 0) for (const key of authors) if (!found.has(key)) wanted.add(key);
}

async function fetchWanted(): Promise<void> {
  while (wanted.size > 0) {
    const keys = [...wanted].slice(0, KEYS_PER_REQUEST);
    for (const key of keys) wanted.delete(key);
    // A key is shown by its digits meanwhile, so a failure needs no message.
    await fetchNames(keys).catch(() => {});
    arrivals.set(arrivals.value + 1);
  }
  isFetching = false;
}

function want(key: string): void {
  if (names.has(key) || !isId(key) || wanted.size >= MAX_NAMES) return;
  if (names.size >= MAX_NAMES) names.delete(names.keys().next().value ?? '');
  names.set(key, null);
  wanted.add(key);
  if (!isFetching) setTimeout(fetchWanted, GATHER_MS);
  isFetching = true;
}

export function useName(key: string): string | undefined {
  useStore(arrivals);
  useEffect(() => want(key), [key]);
  return names.get(key) || undefined;
}
