import { z } from 'zod';
import { BatchResults, MAX_BATCH_EVENTS } from '#lib/api/events';
import { EventParams } from '#lib/api/fields';
import { ConsistencyQuery, ImportedEvent, InclusionQuery, Proof, Receipt } from '#lib/api/transparency';
import { document } from '#lib/runtime/document';
import type { Runtime } from '#lib/runtime/service';
import { type Route, route } from '../route.js';
import { anp2, registry } from '../surfaces.js';

export const transparencyRoutes = ({ services: { relay } }: Runtime): Route[] => [
  route({
    surface: anp2,
    method: 'get',
    path: '/log/checkpoint',
    summary: "The log's size and Merkle root, signed by the operator",
    response: 'text/plain',
    handle: ({ call }) => relay.getCheckpoint({}, call),
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/log/receipt/:event_id',
    summary: "Proof of an event's place and time in the log",
    params: EventParams,
    response: Receipt,
    handle: ({ params, call }) => relay.getReceipt({ id: params.event_id }, call),
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/log/proof/inclusion',
    summary: 'Proof that an entry is in the tree of a given size',
    query: InclusionQuery,
    response: Proof,
    handle: ({ query, call }) => relay.proveInclusion(query, call),
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/log/proof/consistency',
    summary: 'Proof that the tree of one size extends that of another',
    query: ConsistencyQuery,
    response: Proof,
    handle: ({ query, call }) => relay.proveConsistency(query, call),
  }),
  route({
    surface: registry,
    method: 'post',
    path: '/admin/import/events',
    summary: 'Import events, with no time window, proof of work or rate limit',
    body: {
      'application/json': z.array(ImportedEvent).max(MAX_BATCH_EVENTS),
      'application/x-ndjson': z.string(),
    },
    auth: 'admin',
    response: BatchResults,
    handle: ({ body, call }) => relay.importEvents({ body }, call),
  }),
  route({
    surface: registry,
    method: 'post',
    path: '/admin/import/finish',
    summary: 'End an import into an empty hall, so that publishing can start',
    auth: 'admin',
    response: z.object({ ok: z.literal(true) }),
    async handle({ call }) {
      await relay.finishImport({}, call);
      return document({ ok: true });
    },
  }),
];
