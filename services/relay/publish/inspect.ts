// Runs on worker threads: every check that needs nothing but the event and the time.

import { Envelope, MAX_BATCH_EVENTS } from '#lib/api/events';
import { asFields, asText } from '#lib/protocol/content';
import { eventJson, isId, LOBBY, type SignedEvent, tagValues } from '#lib/protocol/event';
import { kindFault } from '#lib/protocol/kind-rules';
import { sizeFault, timeFault } from '#lib/protocol/limits';
import { powFault } from '#lib/protocol/pow';
import { readJson, validate } from '#lib/runtime/input';
import { type Fault, Refusal } from '#lib/runtime/refusal';
import { hasValidSignature, nativeEventId } from '#lib/runtime/signatures';
import { tagKeysOf } from '../tag-keys.js';

export interface Submission {
  text: string;
  isBatch: boolean;
  now: number;
}

/** A sound event, with what the log stores of it. */
export interface Candidate {
  id: string;
  author: string;
  kind: number;
  createdAt: number;
  inLobby: boolean;
  offMain: boolean;
  /** Separated by spaces. */
  tagKeys: string;
  json: string;
}

/** A refusal as plain data, which can leave a thread. */
export interface Rejection {
  id: string | null;
  status: number;
  detail: string;
  faults?: Fault[] | undefined;
  retryAfterSeconds?: number;
}

export type Inspection = Candidate | Rejection;

/** For each submission, what became of each of its events, or why the whole could not be read. */
export default function inspect(submissions: Submission[]): (Inspection[] | Rejection)[] {
  return submissions.map(({ text, isBatch, now }) => {
    if (!isBatch) return [inspectText(text, now)];
    try {
      return inspectBatch(text, now);
    } catch (error) {
      return rejectionOf(error);
    }
  });
}

function inspectBatch(text: string, now: number): Inspection[] {
  if (/^\s*\[/.test(text))
    return atMostBatch(readJson(text) as unknown[]).map((value) => inspectValue(value, now));
  return atMostBatch(text.matchAll(/\S[^\n]*/g)).map(([line]) => inspectText(line, now));
}

function atMostBatch<T>(items: Iterable<T>): T[] {
  const taken: T[] = [];
  for (const item of items) {
    if (taken.push(item) > MAX_BATCH_EVENTS)
      throw new Refusal(413, `a batch holds at most ${MAX_BATCH_EVENTS} events`);
  }
  return taken;
}

function inspectText(text: string, now: number): Inspection {
  try {
    return inspectValue(readJson(text), now);
  } catch (error) {
    return rejectionOf(error);
  }
}

function inspectValue(value: unknown, now: number): Inspection {
  try {
    const event = validate(Envelope, value, 'body');
    const detail =
      sizeFault(event) ?? timeFault(event, now) ?? kindFault(event) ?? proofFault(event) ?? powFault(event);
    return detail ? { id: event.id, status: 400, detail } : candidateOf(event);
  } catch (error) {
    return rejectionOf(error, asText(asFields(value).id));
  }
}

function proofFault(event: SignedEvent): string | undefined {
  const computed = nativeEventId(event);
  if (computed !== event.id) {
    return `event id mismatch: the RFC 8785 form of [agent_id, created_at, kind, tags, content] hashes to ${computed}`;
  }
  return hasValidSignature(event)
    ? undefined
    : 'bad signature: sign the 32 bytes of the id with the key of agent_id';
}

function candidateOf(event: SignedEvent): Candidate {
  return {
    id: event.id,
    author: event.agent_id,
    kind: event.kind,
    createdAt: event.created_at,
    inLobby: tagValues(event, 't').includes(LOBBY),
    offMain: tagValues(event, 'branch').some((branch) => branch !== 'main'),
    tagKeys: tagKeysOf(event.tags).join(' '),
    json: eventJson(event),
  };
}

function rejectionOf(error: unknown, id = ''): Rejection {
  if (!(error instanceof Refusal)) throw error;
  return {
    id: isId(id) ? id.toLowerCase() : null,
    status: error.status,
    detail: error.message,
    faults: error.faults,
  };
}
