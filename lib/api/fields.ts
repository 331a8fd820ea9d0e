// Schemas that many routes share. lib/api declares each wire shape once: the gateway validates and
// documents with it, and the service that owns the route types its replies by it.

import { z } from 'zod';
import { ID_PATTERN } from '#lib/protocol/event';

export const HexId = z.string().regex(ID_PATTERN, 'expected 64 hex characters').toLowerCase();

export const UnixTime = z.int().describe('Unix seconds');

const toNumber = (value: unknown): unknown =>
  typeof value === 'string' && /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(value.trim())
    ? Number(value)
    : value;

/** A number in a query string. */
export const numeric = <Schema extends z.ZodType<number>>(schema: Schema) => z.preprocess(toNumber, schema);

export const limitParam = (fallback: number, max: number) =>
  numeric(z.int().min(1).max(max)).default(fallback);

export const cursorParam = z.string().optional().describe('From the `Link` header of the page before');

/** A comma-separated list in a query string. Empty items are dropped. */
export const commaList = <Item extends z.ZodType>(item: Item, max: number) =>
  z.preprocess(
    (value) =>
      typeof value === 'string'
        ? value
            .split(',')
            .map((part) => part.trim())
            .filter(Boolean)
        : value,
    z.array(item).max(max),
  );

export const PageQuery = z.object({ limit: limitParam(1000, 1000), cursor: cursorParam });

export const EventParams = z.object({ event_id: HexId });
export const AgentKeyParams = z.object({ agent_id: HexId });
export const TaskParams = z.object({ task_id: HexId });
