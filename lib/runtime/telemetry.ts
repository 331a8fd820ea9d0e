import {
  type Attributes,
  type Context,
  context,
  propagation,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  SpanStatusCode,
  TraceFlags,
  trace,
} from '@opentelemetry/api';
import { Refusal } from './refusal.js';

export { SpanKind };

const tracer = trace.getTracer('guildhall');
let isTracing = false;

/** Starts the OpenTelemetry SDK, which reads its own OTEL_* variables, and returns how to stop it. */
export async function startTracing(serviceName: string): Promise<() => Promise<void>> {
  const { NodeSDK, resources } = await import('@opentelemetry/sdk-node');
  const sdk = new NodeSDK({
    serviceName,
    metricReaders: [],
    logRecordProcessors: [],
    // The default list also sends the command line and the name of the user.
    resourceDetectors: [resources.envDetector, resources.hostDetector],
  });
  sdk.start();
  isTracing = true;
  return () => sdk.shutdown();
}

interface SpanOptions {
  kind?: SpanKind;
  attributes?: Attributes;
  /** The span's parent, when that is not the active span. */
  traceparent?: string | undefined;
}

const contextOf = (traceparent: string): Context => propagation.extract(ROOT_CONTEXT, { traceparent });

const isSampled = (parent: Context): boolean =>
  Boolean((trace.getSpanContext(parent)?.traceFlags ?? 0) & TraceFlags.SAMPLED);

/** A timer or a loop inherits the span that started it. Once that span has ended, the work is no longer its own. */
function liveContext(active = context.active()): Context {
  return isSampled(active) && !trace.getSpan(active)?.isRecording() ? ROOT_CONTEXT : active;
}

/** Runs `work` in a span, which starts a trace if it has no parent. With tracing off this is a plain call. */
export function traced<T>(name: string, options: SpanOptions, work: () => Promise<T>): Promise<T> {
  if (!isTracing) return work();
  const { traceparent, ...rest } = options;
  const parent = traceparent ? contextOf(traceparent) : liveContext();
  return tracer.startActiveSpan(name, rest, parent, (span) => endAfter([span], work));
}

/** Like `traced`, but never starts a trace, so polls and upkeep leave none. */
export function tracedWithin<T>(name: string, options: SpanOptions, work: () => Promise<T>): Promise<T> {
  if (!isTracing) return work();
  return options.traceparent || trace.getSpan(liveContext()) ? traced(name, options, work) : work();
}

/** Runs work on a page of a feed, in the trace of each entry. */
export function tracedTogether<T>(
  name: string,
  entries: readonly { traceparent?: string | undefined }[],
  work: () => Promise<T>,
): Promise<T> {
  if (!isTracing) return work();
  const parents = [...new Set(entries.flatMap(({ traceparent }) => traceparent ?? []))].map(contextOf);
  return shareSpan(name, entries.length, parents, work);
}

/** Where a caller stands in its trace, to keep while its item waits for a batch. */
export type TracePlace = Context | undefined;

export const tracePlace = (): TracePlace => (isTracing ? context.active() : undefined);

/** Runs a batch in the traces of its callers, and not in that of whoever happened to start it. */
export function tracedBatch<T>(
  callers: readonly { place: TracePlace }[],
  work: () => Promise<T>,
): Promise<T> {
  if (!isTracing) return work();
  const parents = callers.map(({ place = ROOT_CONTEXT }) => liveContext(place));
  if (parents.length === 1) return context.with(parents[0] ?? ROOT_CONTEXT, work);
  return shareSpan('merged', callers.length, parents, work);
}

/** Each parent gets a span. What the work does shows under the first, and the others link to that one. */
function shareSpan<T>(name: string, size: number, parents: Context[], work: () => Promise<T>): Promise<T> {
  const [first, ...others] = parents.filter(isSampled);
  if (!first) return context.with(ROOT_CONTEXT, work);
  const attributes = { 'guildhall.batch_size': size };
  return tracer.startActiveSpan(name, { attributes }, first, (span) => {
    const links = [{ context: span.spanContext() }];
    const shadows = others.map((parent) => tracer.startSpan(name, { attributes, links }, parent));
    return endAfter([span, ...shadows], work);
  });
}

async function endAfter<T>(spans: Span[], work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    // A caller's mistake is no fault of the hall's, and its message may quote what they sent.
    if (!(error instanceof Refusal && error.status < 500))
      for (const span of spans) span.setStatus({ code: SpanStatusCode.ERROR, message: String(error) });
    throw error;
  } finally {
    for (const span of spans) span.end();
  }
}

/** Notes on the active span how its HTTP request ended. */
export function traceResponse(requestId: string, status: number): void {
  if (!isTracing) return;
  const span = trace.getSpan(liveContext());
  span?.setAttributes({ 'guildhall.request_id': requestId, 'http.response.status_code': status });
  if (status >= 500) span?.setStatus({ code: SpanStatusCode.ERROR });
}

export function activeTraceparent(): string | undefined {
  if (!isTracing) return undefined;
  const carrier: { traceparent?: string } = {};
  propagation.inject(liveContext(), carrier);
  return carrier.traceparent;
}

export function activeTraceId(): string | undefined {
  return isTracing ? trace.getSpanContext(liveContext())?.traceId : undefined;
}
