import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { IncomingHttpHeaders, IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import { createParser } from 'eventsource-parser';
import type { Response } from 'express';
import { OutboundError } from '#lib/runtime/outbound/client';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Invocation, Target } from '#proto/registry/v1/invocations';
import { commonHeaders, logRequest } from '../respond.js';
import { describeStatus, explain, isOk, withoutSecrets } from './failures.js';
import type { Forward, Message } from './forward.js';
import { headersToCaller } from './headers.js';
import { failure, jsonIn, SUCCESS, type Verdict, verdictOf } from './verdict.js';

/** Of a whole answer, and of one event of a stream. */
const MAX_ANSWER_BYTES = 16 * 1024 * 1024;
const MAX_STREAM_MS = 3_600_000;

const CALLER_LEFT = failure('The caller left before the answer');

export interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
  text: string;
  /** Undefined unless the text is JSON. */
  json: unknown;
}

/** A whole answer; a stream that was passed on, whole or not, and is still to be ended; or neither. */
export type Result =
  | { kind: 'answer'; answer: Answer }
  | { kind: 'stream'; isWhole: boolean }
  | { kind: 'none'; status: number };

/** One call to an agent: it bounds the call, passes on a stream as it comes, and judges the outcome. */
export class Exchange {
  readonly id = randomUUID();
  readonly #startedAt = performance.now();
  readonly #abort = new AbortController();
  #timer: NodeJS.Timeout | undefined;
  #requestSize = 0;
  #responseSize: number | undefined;
  #verdict = SUCCESS;
  #latencyMs: number | undefined;

  constructor(
    readonly target: Target,
    readonly res: Response,
    readonly call: Call,
  ) {}

  get elapsedMs(): number {
    return Math.round(performance.now() - this.#startedAt);
  }

  /** What to record, once `run` has ended. */
  get invocation(): Invocation {
    return {
      ...this.#verdict,
      id: this.id,
      agentId: this.target.agentId,
      latencyMs: this.#latencyMs ?? 0,
      requestSize: this.#requestSize,
      responseSize: this.#responseSize,
      callerId: this.res.req.get('X-Caller-ID'),
      wasDegraded: this.target.isDegraded,
    };
  }

  async run(forward: Forward, message: Message): Promise<Result> {
    const { res, target } = this;
    const { signal } = this.#abort;
    // A stream that its reader leaves keeps the verdict that it had.
    const leave = () => this.#abort.abort(res.headersSent ? this.#verdict : CALLER_LEFT);
    const late: Verdict = { status: 'timeout', errorMsg: `Agent timed out after ${target.timeoutMs}ms` };
    this.#timer = setTimeout(
      () => (res.writableNeedDrain ? leave() : this.#abort.abort(late)),
      target.timeoutMs,
    );
    this.#requestSize = message.body.length;
    res.once('close', leave);
    try {
      const answer = await forward(target, message, res, signal);
      this.#latencyMs = this.elapsedMs;
      this.#responseSize = 0;
      return isStream(answer) ? await this.#pass(answer) : await this.#collect(answer);
    } catch (error) {
      this.#latencyMs ??= this.elapsedMs;
      this.#verdict = signal.aborted ? signal.reason : failure(explain(error));
      this.#abort.abort();
      if (res.headersSent) return { kind: 'stream', isWhole: false };
      return { kind: 'none', status: this.#verdict.status === 'timeout' ? 504 : 502 };
    } finally {
      clearTimeout(this.#timer);
      res.off('close', leave);
    }
  }

  passHead(status: number, agents: IncomingHttpHeaders, ours: OutgoingHttpHeaders): Response {
    const { res, call } = this;
    logRequest(res.req, call, status);
    return res.writeHead(status, { ...commonHeaders(res.req, call), ...headersToCaller(agents), ...ours });
  }

  /** A stream that broke is cut off once its events are out, so the caller cannot take it for a whole one. */
  endStream({ isWhole }: { isWhole: boolean }): void {
    if (isWhole) this.res.end();
    else if (this.res.writableNeedDrain) this.res.destroy();
    else this.res.socket?.destroySoon();
  }

  async #collect(answer: IncomingMessage): Promise<Result> {
    const chunks: Buffer[] = [];
    for await (const chunk of answer) {
      if (this.#count(chunk) > MAX_ANSWER_BYTES) throw tooLarge('answer');
      chunks.push(chunk);
    }
    // An answer with no stated length just ends when its socket is closed.
    this.#abort.signal.throwIfAborted();
    const { statusCode: status = 0, headers } = answer;
    const body = isOk(status)
      ? Buffer.concat(chunks)
      : withoutSecrets(Buffer.concat(chunks), this.target.url);
    const text = utf8.decode(body);
    const json = jsonIn(text);
    this.#verdict = isOk(status) ? (verdictOf(json) ?? SUCCESS) : failure(describeStatus(status));
    return { kind: 'answer', answer: { status, headers, body, text, json } };
  }

  async #pass(answer: IncomingMessage): Promise<Result> {
    const { res } = this;
    const { signal } = this.#abort;
    const text = new TextDecoder();
    const events = createParser({
      maxBufferSize: MAX_ANSWER_BYTES,
      onEvent: ({ data }) => {
        this.#verdict = verdictOf(jsonIn(data)) ?? this.#verdict;
      },
      onError({ type }) {
        if (type === 'max-buffer-size-exceeded') throw tooLarge('event');
      },
    });
    this.passHead(200, answer.headers, { 'X-Accel-Buffering': 'no' }).flushHeaders();
    this.#timer?.refresh();
    for await (const chunk of answer) {
      if (this.elapsedMs < MAX_STREAM_MS) this.#timer?.refresh();
      this.#count(chunk);
      events.feed(text.decode(chunk, { stream: true }));
      if (!res.write(chunk)) await once(res, 'drain', { signal });
    }
    signal.throwIfAborted();
    return { kind: 'stream', isWhole: true };
  }

  #count({ length }: Buffer): number {
    this.#responseSize = (this.#responseSize ?? 0) + length;
    return this.#responseSize;
  }
}

const utf8 = new TextDecoder();

const isStream = ({ statusCode = 0, headers }: IncomingMessage): boolean =>
  isOk(statusCode) && /^text\/event-stream/i.test(headers['content-type'] ?? '');

const tooLarge = (what: string) =>
  new OutboundError('too-large', `Agent's ${what} exceeds ${MAX_ANSWER_BYTES} bytes`);
