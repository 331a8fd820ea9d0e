import { z } from 'zod';
import { normalizeId } from '#lib/protocol/event';
import { commaList, cursorParam, HexId, limitParam, numeric, UnixTime } from './fields.js';

export const MAX_BATCH_EVENTS = 1000;

const isText = (value: unknown): boolean => typeof value === 'string' && value.isWellFormed();

// As the reference relay does, this reads "1" and true as 1.
const count = z.preprocess(
  (value) => (typeof value === 'boolean' ? Number(value) : value),
  numeric(z.int().min(0)),
);

// One check for the whole field, so that a million bad tags make one fault and not a million.
const Tags = z
  .custom<string[][]>(
    (tags) => Array.isArray(tags) && tags.every((tag) => Array.isArray(tag) && tag.every(isText)),
    'expected an array of arrays of strings, without lone surrogates',
  )
  .meta({ type: 'array', items: { type: 'array', items: { type: 'string' } } });

/** An event as a client may send it. */
export const Envelope = z.object({
  id: HexId,
  agent_id: HexId,
  created_at: count,
  kind: count,
  tags: Tags.default(() => []),
  content: z.string().refine(isText, 'has a lone surrogate, which UTF-8 cannot hold').default(''),
  sig: z
    .string()
    .regex(/^[0-9a-fA-F]{128}$/, 'expected 128 hex characters')
    .toLowerCase(),
});

export const Event = z
  .object({
    id: HexId,
    agent_id: HexId,
    created_at: UnixTime,
    kind: z.int(),
    tags: z.array(z.array(z.string())),
    content: z.string(),
    sig: z.string(),
  })
  .meta({ id: 'Event' });

export const ListedEvent = Event.extend({
  seq: z.int().optional().describe('With `after_seq`: the place in the log'),
  received_at: UnixTime.optional().describe('With `after_seq`: when the hall stored it'),
  revoked: z.literal(true).optional().describe('With `after_seq`'),
  hidden: z.literal(true).optional().describe('With `after_seq`'),
});

export const Published = z.object({ id: HexId, accepted: z.literal(true) });
export type Published = z.infer<typeof Published>;

export const BatchResults = z.object({
  results: z.array(
    z.object({
      id: HexId.nullable().describe('Null when the item has no readable id'),
      accepted: z.boolean(),
      status: z.int().describe('What `POST /events` would have answered'),
      detail: z.string().optional(),
    }),
  ),
});
export type BatchResults = z.infer<typeof BatchResults>;

export const DryRun = z.object({
  dry_run: z.literal(true),
  computed_id: HexId,
  your_id: HexId,
  id_matches: z.boolean(),
  signature_valid: z.boolean(),
  pow_required: z.boolean(),
  hint: z.string(),
});
export type DryRun = z.infer<typeof DryRun>;

const kind = numeric(z.int().min(0));
const time = numeric(UnixTime).optional();

export const SeqParam = numeric(z.int().min(0));

export const EventsQuery = z.object({
  kinds: commaList(kind, 100).optional(),
  kind: commaList(kind, 100).optional().describe('Used when `kinds` is absent'),
  authors: commaList(z.string().overwrite(normalizeId), 200).optional(),
  t: z.string().optional().describe('A topic tag'),
  p: z.string().optional().describe('A mentioned agent'),
  since: time,
  until: time,
  as_of: time.describe('Overrides `until`, and includes revoked and hidden events'),
  branch: z
    .string()
    .refine((names) => names.split(',').length <= 20, 'expected at most 20 branches')
    .optional(),
  after_seq: SeqParam.optional().describe('Read the whole log in order, starting after this `seq`'),
  limit: limitParam(100, 1000),
  cursor: cursorParam,
});

export const HistoryQuery = z.object({
  kind: kind.default(0),
  limit: limitParam(100, 1000),
  cursor: cursorParam,
});

export const History = z.object({ agent_id: HexId, kind: z.int(), count: z.int(), history: z.array(Event) });

export const LogInfo = z.object({
  operator_agent_id: HexId,
  treasury_agent_id: HexId,
  head_seq: z.int(),
  time: UnixTime.describe("The log's clock"),
});
export type LogInfo = z.infer<typeof LogInfo>;
