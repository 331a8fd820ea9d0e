import { bounded, type Entry, LINKED, SOCIABLE } from './entry.js';

/** What the registry says of one record, or the log of one key. */
export interface Source {
  key: string;
  /** Null if it is not to be found: deleted, invite-only, or a key without a profile. */
  entry: Entry | null;
  /** The key of the source that it names as its other half. */
  partner?: string | undefined;
  /** A network key that has asked not to be offered as a neighbour. */
  isUnsociable?: boolean;
}

/** When a registered agent and a key each name the other, the agent's entry stands for both. */
export function entryFor(source: Source, partner: Source | undefined): Entry | null {
  const { key, entry } = source;
  if (!entry || partner?.partner !== key) return entry;
  if (entry.type === 'network') return null;

  const agentKey = partner.key.slice(partner.key.indexOf(':') + 1);
  const linked = { ...entry, agentKey, labels: [...entry.labels, LINKED] };
  const profile = partner.entry;
  if (!profile) return linked;
  return bounded({
    ...linked,
    aliases: [...entry.aliases, profile.name, ...profile.aliases],
    capabilities: [...entry.capabilities, ...profile.capabilities],
    tags: [...entry.tags, ...profile.tags],
    details: [profile.name, profile.description, profile.details, entry.details].join('\n'),
    sources: [...entry.sources, ...profile.sources],
    labels: partner.isUnsociable ? linked.labels : [...linked.labels, SOCIABLE],
  });
}
