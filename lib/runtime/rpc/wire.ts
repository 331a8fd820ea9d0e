import { BinaryWriter } from '@bufbuild/protobuf/wire';
import type { MethodDefinition } from '@grpc/grpc-js';
import { Answers, Calls, type Failure, TransportServiceDefinition } from '#proto/transport/v1/transport';
import { Refusal } from '../refusal.js';
import type { Codec } from './contract.js';

export const SECRET_HEADER = 'x-cluster-secret';

/** A page stops at 3 MiB, and a few replies add a summary to one. */
export const MAX_WIRE_BYTES = 16 * 1024 * 1024;

export const CHANNEL_OPTIONS = {
  'grpc.max_receive_message_length': MAX_WIRE_BYTES,
  'grpc.enable_channelz': 0,
};

/** About what a call or an answer takes beside its payload. */
export const ENVELOPE_BYTES = 256;

/**
 * Whether a call may be sent again when nobody knows if it ran. Reads are named with these verbs, and
 * publishing an event twice stores it once.
 */
export const isRepeatable = (method: string): boolean =>
  /^(Get|List|Find|Count|Search|Read|Prove|Resolve|DryRun|Publish)/.test(method);

// One for all messages, so that its buffer is not grown again for each.
let writer = new BinaryWriter();

export function encode<Message>(codec: Codec<Message>, message: Message): Buffer {
  try {
    const bytes = codec.encode(message, writer).finish();
    return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  } catch (error) {
    writer = new BinaryWriter();
    throw error;
  }
}

export const EXCHANGE: MethodDefinition<Calls, Answers> = {
  path: `/${TransportServiceDefinition.fullName}/${TransportServiceDefinition.methods.exchange.name}`,
  requestStream: true,
  responseStream: true,
  requestSerialize: (calls) => encode(Calls, calls),
  requestDeserialize: (bytes) => Calls.decode(bytes),
  responseSerialize: (answers) => encode(Answers, answers),
  responseDeserialize: (bytes) => Answers.decode(bytes),
};

export function failureOf({ status, message, retryAfterSeconds, faults }: Refusal): Failure {
  return { status, message, retryAfterSeconds, faults: faults && JSON.stringify(faults) };
}

export function refusalOf({ status, message, retryAfterSeconds, faults }: Failure): Refusal {
  return new Refusal(status, message, { retryAfterSeconds, faults: faults && JSON.parse(faults) });
}
