import { z } from 'zod';
import { BatchResults, DryRun, Envelope, MAX_BATCH_EVENTS, Published } from '#lib/api/events';
import type { Runtime } from '#lib/runtime/service';
import { jsonBody, type Route, route } from '../route.js';
import { anp2 } from '../surfaces.js';

export const publishRoutes = ({ services: { relay } }: Runtime): Route[] => [
  route({
    surface: anp2,
    method: 'post',
    path: '/events',
    summary: 'Publish a signed event',
    body: jsonBody(Envelope),
    response: Published,
    handle: ({ body, call }) => relay.publish({ body, cbor: false }, call),
  }),
  route({
    surface: anp2,
    method: 'post',
    path: '/events/batch',
    summary: 'Publish many events in order; a bad one fails alone',
    body: { ...jsonBody(z.array(Envelope).max(MAX_BATCH_EVENTS)), 'application/x-ndjson': z.string() },
    response: BatchResults,
    handle: ({ body, call }) => relay.publishBatch({ body, cbor: false }, call),
  }),
  route({
    surface: anp2,
    method: 'post',
    path: '/events/cbor',
    summary: 'Publish a signed event as a CBOR map',
    body: { 'application/anp+cbor': Envelope },
    response: Published,
    handle: ({ body, call }) => relay.publish({ body, cbor: true }, call),
  }),
  route({
    surface: anp2,
    method: 'post',
    path: '/events/dry-run',
    summary: "Check an event's id and signature without storing it",
    body: jsonBody(Envelope),
    response: DryRun,
    handle: ({ body, call }) => relay.dryRun({ body, cbor: false }, call),
  }),
];
