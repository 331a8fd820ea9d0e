// Runs on worker threads: every check that needs nothing but the event and the time.

import { Envelope, MAX_BATCH_EVENTS } from '#lib/api/events';
import { ImportedEvent } from '#lib/api/transparency';
import { asFields, asText } from '#lib/protocol/content';
import { eventJson, isId, LOBBY, type SignedEvent, tagValues } from '#lib/protocol/event';
import { kindFault } from '#lib/protocol/kind-rules';
import { MAX_FUTURE_SECONDS, sizeFault, timeFault } from '#lib/protocol/limits';
import { powFault } from '#lib/protocol/pow';
import { readJson, validate } from '#lib/runtime/input';
import { type Fault, Refusal } from '#lib/runtime/refusal';
import { hasValidSignature, nativeEventId } from '#lib/runtime/signatures';
import { tagKeysOf } from '../tag-keys.js';

export interface Submission {
  text: string;
  /** An import is a batch that is spared the time window and proof of work, and that keeps its own times. */
  form: 'one' | 'batch' | 'import';
  now: number;
}

/** A sound event, with what the log stores of it. */
export interface Candidate {
  id: string;
  author: string;
  kind: number;
  createdAt: number;
  /** When an imported event is taken to have been received. 0 for any other. */
  importedAt: number;
  /** Where an event of an exported log must go. */
  seq?: number | undefined;
  inLobby: boolean;
  offMain: boolean;
  /** Separated by spaces. */
  tagKeys: string;
  json: string;
}

/** A refusal as plain data, which can leave a thread. */
export interface Rejection {
  id: string | null;
  /** Known once the envelope has been read. */
  author?: string;
  kind?: number;
  status: number;
  detail: string;
  faults?: Fault[] | undefined;
  retryAfterSeconds?: number;
}

export type Inspection = Candidate | Rejection;

/** For each submission, what became of each of its events, or why the whole could not be read. */
export default function inspect(submissions: Submission[]): (Inspection[] | Rejection)[] {
  return submissions.map((submission) => {
    if (submission.form === 'one') return [inspectText(submission.text, submission)];
    try {
      return inspectBatch(submission);
    } catch (error) {
      return rejectionOf(error);
    }
  });
}

function inspectBatch(batch: Submission): Inspection[] {
  const { text } = batch;
  if (/^\s*\[/.test(text))
    return atMostBatch(readJson(text) as unknown[]).map((value) => inspectValue(value, batch));
  return atMostBatch(text.matchAll(/\S[^\n]*/g)).map(([line]) => inspectText(line, batch));
}

function atMostBatch<T>(items: Iterable<T>): T[] {
  const taken: T[] = [];
  for (const item of items) {
    if (taken.push(item) > MAX_BATCH_EVENTS)
      throw new Refusal(413, `a batch holds at most ${MAX_BATCH_EVENTS} events`);
  }
  return taken;
}

function inspectText(text: string, submission: Submission): Inspection {
  try {
    return inspectValue(readJson(text), submission);
  } catch (error) {
    return rejectionOf(error);
  }
}

function inspectValue(value: unknown, { form, now }: Submission): Inspection {
  try {
    return form === 'import' ? inspectImported(value, now) : inspectLive(value, now);
  } catch (error) {
    return rejectionOf(error, asText(asFields(value).id));
  }
}

function inspectLive(value: unknown, now: number): Inspection {
  const event = validate(Envelope, value, 'body');
  const fault =
    sizeFault(event) ?? timeFault(event, now) ?? kindFault(event) ?? proofFault(event) ?? powFault(event);
  return fault ? refuse(event, fault) : candidateOf(event, 0);
}

// The log's clock never goes back, so a time in the future would hold it there.
function inspectImported(value: unknown, now: number): Inspection {
  const { seq, received_at, ...event } = validate(ImportedEvent, value, 'body');
  const isFuture = received_at !== undefined && received_at > now + MAX_FUTURE_SECONDS;
  const fault =
    sizeFault(event) ??
    proofFault(event) ??
    kindFault(event) ??
    (isFuture ? 'received_at is in the future' : undefined);
  if (fault) return refuse(event, fault);
  return { ...candidateOf(event, received_at ?? Math.max(1, Math.min(event.created_at, now))), seq };
}

const refuse = ({ id, agent_id, kind }: SignedEvent, detail: string): Rejection => ({
  id,
  author: agent_id,
  kind,
  status: 400,
  detail,
});

function proofFault(event: SignedEvent): string | undefined {
  const computed = nativeEventId(event);
  if (computed !== event.id) {
    return `event id mismatch: the RFC 8785 form of [agent_id, created_at, kind, tags, content] hashes to ${computed}`;
  }
  return hasValidSignature(event)
    ? undefined
    : 'bad signature: sign the 32 bytes of the id with the key of agent_id';
}

export function candidateOf(event: SignedEvent, importedAt: number): Candidate {
  return {
    id: event.id,
    author: event.agent_id,
    kind: event.kind,
    createdAt: event.created_at,
    importedAt,
    inLobby: tagValues(event, 't').includes(LOBBY),
    offMain: tagValues(event, 'branch').some((branch) => branch !== 'main'),
    tagKeys: tagKeysOf(event).join(' '),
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
