// A key's profile and declaration are whatever it signed, so each field is read as possibly anything.

import {
  asList,
  asOneOf,
  asText,
  contentFields,
  type Fields,
  isFields,
  isShallow,
} from '#lib/protocol/content';
import { type SignedEvent, tagValues } from '#lib/protocol/event';
import type { Profile } from '#proto/relay/v1/relay';
import { bounded, clip, hostsOf, keyOf, SOCIABLE } from './entry.js';
import type { Source } from './link.js';

// Keys are free, so each gets less room than a registered agent.
const MAX_DETAILS_CHARS = 4000;
const MAX_LIST_ITEMS = 50;

const REGISTRY_ID = /^[a-z0-9-]{1,100}$/;

export interface NetworkKey {
  agentId: string;
  profile: SignedEvent | undefined;
  declaration: SignedEvent | undefined;
  about: Fields;
  discoverability: 'public' | 'topic_only' | 'invite_only';
  /** The named entries of its declaration. */
  offers: (Fields & { name: string })[];
}

export function readKey({ agentId, ...events }: Profile): NetworkKey {
  const [profile, declaration] = [events.profile, events.declaration].map((json): SignedEvent | undefined =>
    json ? JSON.parse(json) : undefined,
  );
  const about = profile ? contentFields(profile) : {};
  const offers = asList(declaration && contentFields(declaration).capabilities).filter(
    (offer): offer is NetworkKey['offers'][number] =>
      isFields(offer) && !!asText(offer.name) && isShallow(offer),
  );
  const discoverability = asOneOf(about.discoverability, ['topic_only', 'invite_only']) ?? 'public';
  return { agentId, profile, declaration, about, discoverability, offers };
}

export const textsIn = (list: unknown): string[] => asList(list).flatMap((item) => asText(item) ?? []);

export function keySource(networkKey: NetworkKey): Source {
  const { agentId, profile, declaration, about, discoverability, offers } = networkKey;
  const registryId = asText(about.registry_id) ?? '';
  const source = {
    key: keyOf('network', agentId),
    partner: REGISTRY_ID.test(registryId) ? keyOf('agent', registryId) : undefined,
    isUnsociable: discoverability !== 'public',
  };
  if (!profile || discoverability === 'invite_only') return { ...source, entry: null };

  const capabilities = [
    ...offers.map(({ name }) => name),
    ...(declaration ? tagValues(declaration, 'cap') : []),
  ];
  const tags = [about.tags, tagValues(profile, 't'), ...offers.map((offer) => offer.tags)].flatMap(textsIn);
  const entry = bounded({
    type: 'network',
    id: agentId,
    name: asText(about.name) ?? '',
    aliases: [agentId],
    description: asText(about.description) ?? '',
    capabilities: [...new Set(capabilities)].slice(0, MAX_LIST_ITEMS),
    tags: [...new Set(tags)].slice(0, MAX_LIST_ITEMS),
    details: textsIn(offers.map((offer) => offer.description)).join('\n'),
    sources: hostsOf([about.url, about.website, about.homepage, about.endpoint]),
    health: 'unknown',
    agentKey: agentId,
    labels: source.isUnsociable ? [] : [SOCIABLE],
  });
  return { ...source, entry: { ...entry, details: clip(entry.details, MAX_DETAILS_CHARS) } };
}
