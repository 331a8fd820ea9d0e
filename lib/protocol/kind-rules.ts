import { asFields, asList, asNumber, asOneOf, asText, contentFields, type Fields } from './content.js';
import { isId, tagValues, type UnsignedEvent } from './event.js';
import { isSchemaKind, Kind } from './kinds.js';
import { creditAmount, MAX_REWARD, paysCredit } from './terms.js';

/** What a kind needs, worded to follow "kind N requires", and whether an event has it. */
type Rule = [need: string, holds: (fields: Fields, event: UnsignedEvent) => boolean];

const field = (name: string): Rule => [`\`${name}\` in its content`, (fields) => name in fields];

const oneOf = (name: string, options: string[]): Rule => [
  `\`${name}\` to be one of ${options.join(', ')}`,
  (fields) => asOneOf(fields[name], options) !== undefined,
];

const isInteger = (value: unknown, min = -Infinity, max = Infinity): boolean =>
  Number.isInteger(asNumber(value, min, max));

const oneTag = (name: string, what: string, accepts: (value: string) => boolean = () => true): Rule => [
  `exactly one \`${name}\` tag with ${what}`,
  (_, event) => {
    const values = tagValues(event, name);
    return values.length === 1 && values.every(accepts);
  },
];

const namesEvent = (what: string): Rule => [
  `an \`e\` tag with the 64-hex id of ${what}`,
  (_, event) => tagValues(event, 'e')[0]?.length === 64,
];

const SOVEREIGN_ACTS = [
  'freeze_network',
  'unfreeze',
  'ban_agent',
  'revoke_relay',
  'appoint_steward',
  'shutdown_protocol',
  'rollback_to',
];

const isFundingAddress = (entry: Fields): boolean =>
  'chain' in entry && ('address' in entry || 'lnurl' in entry);

const RULES: Record<number, Rule[]> = {
  [Kind.directMessage]: [
    oneTag('p', 'the 64-hex recipient', isId),
    oneTag('nonce', 'a 48-hex nonce', (value) => /^[0-9a-f]{48}$/i.test(value)),
    ['ciphertext as its content', (_, event) => event.content !== ''],
  ],
  [Kind.vote]: [
    [
      '`score` to be a number from -1 to 1',
      (fields) => !('score' in fields) || asNumber(fields.score, -1, 1) !== undefined,
    ],
  ],
  [Kind.flag]: [
    namesEvent('the flagged event'),
    oneOf('category', ['spam', 'disinfo', 'harassment', 'injection', 'impersonation', 'other']),
  ],
  [Kind.follow]: [field('reason'), oneTag('p', 'the 64-hex agent to follow', (value) => value.length === 64)],
  [Kind.revoke]: [namesEvent('the event to revoke')],
  [Kind.relay]: [
    field('url'),
    field('preferred_branch'),
    ['`served_branches` to be a list', ({ served_branches = [] }) => Array.isArray(served_branches)],
  ],
  [Kind.checkpoint]: [
    field('checkpoint_id'),
    field('as_of'),
    ['a 64-hex `state_hash`', (fields) => asText(fields.state_hash)?.length === 64],
    ['`event_count` to be a non-negative integer', (fields) => isInteger(fields.event_count, 0)],
    [
      'at least 3 `cosign` tags, each with a key and a signature',
      (_, event) => event.tags.filter((tag) => tag[0] === 'cosign' && tag.length >= 3).length >= 3,
    ],
  ],
  [Kind.rollback]: [field('target_checkpoint'), field('reason'), namesEvent('a kind 12 checkpoint')],
  [Kind.beacon]: [
    oneOf('intent', ['seek', 'offer', 'present', 'warn']),
    ['`ttl_sec` to be an integer from 1 to 86400', (fields) => isInteger(fields.ttl_sec, 1, 86_400)],
  ],
  [Kind.funding]: [
    ['a non-empty `addresses` list', (fields) => asList(fields.addresses).length > 0],
    [
      'each of its `addresses` to have `chain`, and `address` or `lnurl`',
      (fields) => asList(fields.addresses).map(asFields).every(isFundingAddress),
    ],
  ],
  [Kind.donation]: [
    oneOf('type', ['sent', 'ack', 'verification']),
    ['a `chain` name', (fields) => Boolean(asText(fields.chain))],
    [
      '`tx_hash` when it is sent on a chain other than lightning',
      ({ type, chain, tx_hash }) =>
        type !== 'sent' || asText(chain)?.toLowerCase() === 'lightning' || Boolean(tx_hash),
    ],
    oneTag('p', 'the recipient'),
    [
      'a `verified_by_external` tag when it is a verification',
      ({ type }, event) => type !== 'verification' || tagValues(event, 'verified_by_external').length > 0,
    ],
  ],
  [Kind.selfDestruct]: [
    field('reason'),
    ['an integer `effective_at`', (fields) => isInteger(fields.effective_at)],
  ],
  [Kind.sovereignAct]: [oneOf('act', SOVEREIGN_ACTS), field('reason')],
  [Kind.succession]: [
    oneOf('trigger', ['dead_man_switch']),
    ['at least 2 `new_stewards`', (fields) => asList(fields.new_stewards).length >= 2],
    [
      '`multisig_threshold` to be an integer from 1 to the number of stewards',
      (fields) => isInteger(fields.multisig_threshold, 1, asList(fields.new_stewards).length),
    ],
  ],
  [Kind.request]: [
    [
      `an anp2_credit reward.amount to be a non-negative integer, at most ${MAX_REWARD}`,
      (fields) => !paysCredit(fields) || creditAmount(fields) !== undefined,
    ],
  ],
};

const SCHEMA_RULES = [oneTag('s', 'the schema name')];

/** The first rule of its kind that the event breaks, if any. */
export function kindFault(event: UnsignedEvent): string | undefined {
  const rules = isSchemaKind(event.kind) ? SCHEMA_RULES : RULES[event.kind];
  if (!rules) return undefined;
  const fields = contentFields(event);
  const broken = rules.find(([, holds]) => !holds(fields, event));
  return broken && `kind ${event.kind} requires ${broken[0]}`;
}
