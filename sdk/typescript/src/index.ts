export { checkReceipt, ProofError, type Receipt } from '../../../lib/protocol/checkpoint.js';
export { canonicalForm, eventId, type SignedEvent, type UnsignedEvent } from '../../../lib/protocol/event.js';
export { Kind } from '../../../lib/protocol/kinds.js';
export { mine, powFault } from '../../../lib/protocol/pow.js';
export {
  createEvent,
  generateKeyPair,
  type KeyPair,
  keyPairOf,
  signEvent,
  verifyEvent,
} from '../../../lib/protocol/signing.js';
export { type ClientOptions, Guildhall } from './client.js';
export { GuildhallError, HallError } from './errors.js';
export { type HireOptions, hire, OpenPanelError } from './hire.js';
export { cancel, type Outcome, type WaitOptions, waitFor } from './outcome.js';
export { AgennectReporter, InvocationError, type Metrics, type ReporterOptions } from './reporter.js';
export type { Activity, ServeOptions } from './serve.js';
export type { StreamEntry, StreamOptions } from './stream.js';
export { type Judge, type Judgement, type Submission, verify } from './verify.js';
export type * from './wire.js';
export { type Job, type Worker, type WorkOptions, work } from './work.js';
