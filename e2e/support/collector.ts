import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { freePort, LOOPBACK } from '../../deploy/local/ports.js';
import type { Json } from './hall.js';

export interface Span {
  service: string;
  name: string;
  traceId: string;
  spanId: string;
  parentSpanId?: string;
  links: { traceId: string; spanId: string }[];
  attributes: Record<string, unknown>;
}

const attributesOf = (pairs: Json[]): Record<string, unknown> =>
  Object.fromEntries(pairs.map(({ key, value }) => [key, Object.values(value)[0]]));

/** Receives OTLP over HTTP, in its JSON encoding. */
export class Collector {
  readonly spans: Span[] = [];
  readonly #server = createServer(async (req, res) => {
    const { resourceSpans = [] }: Json = await json(req).catch(() => ({}));
    for (const { resource, scopeSpans } of resourceSpans) {
      const service = attributesOf(resource.attributes)['service.name'];
      for (const span of scopeSpans.flatMap(({ spans }: Json) => spans))
        this.spans.push({ ...span, service, attributes: attributesOf(span.attributes) });
    }
    res.setHeader('Content-Type', 'application/json').end('{}');
  });

  /** Returns the settings that send a hall's traces here. */
  async start(): Promise<Record<string, string>> {
    const port = await freePort();
    await once(this.#server.listen(port, LOOPBACK).unref(), 'listening');
    this.#server.on('connection', (socket) => socket.unref());
    return {
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://${LOOPBACK}:${port}`,
      OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
      OTEL_BSP_SCHEDULE_DELAY: '100',
    };
  }

  of(traceId: string): Span[] {
    return this.spans.filter((span) => span.traceId === traceId);
  }

  /** Each span of a trace, after its ancestors: `service: name > service: name`. Spans of batches are left out. */
  paths(traceId: string): string[] {
    const byId = new Map(this.of(traceId).map((span) => [span.spanId, span]));
    const stepsTo = (span: Span | undefined): string[] =>
      span
        ? [
            ...stepsTo(byId.get(span.parentSpanId ?? '')),
            ...(span.name === 'merged' ? [] : [`${span.service}: ${span.name}`]),
          ]
        : [];
    return [...byId.values()].map((span) => stepsTo(span).join(' > '));
  }
}
