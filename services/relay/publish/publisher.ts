import { availableParallelism } from 'node:os';
import type { BatchResults, Published } from '#lib/api/events';
import { unixNow } from '#lib/protocol/event';
import { only } from '#lib/runtime/database/database';
import { document } from '#lib/runtime/document';
import { readText } from '#lib/runtime/input';
import { merged } from '#lib/runtime/merge';
import { authorise } from '#lib/runtime/principal';
import { Refusal, unavailable } from '#lib/runtime/refusal';
import type { Call } from '#lib/runtime/rpc/contract';
import { startWorkers } from '#lib/runtime/workers';
import type { Body, Document } from '#proto/common/v1/common';
import type { PublishRequest } from '#proto/relay/v1/relay';
import type { Context } from '../context.js';
import { type Admit, admission, isCandidate } from './admit.js';
import { cborToJson } from './cbor.js';
import { beginImport, checkPlaces } from './import.js';
import type inspectAll from './inspect.js';
import type { Inspection, Rejection, Submission } from './inspect.js';

const THREADS = Math.min(availableParallelism(), 4);
/** Small enough that a burst is spread over the threads. */
const INSPECTION_CHARS = 6 * 1024;
const MAX_WAITING_CHARS = 32 * 1024 * 1024;

const refusalOf = ({ status, detail, ...particulars }: Rejection): Refusal =>
  new Refusal(status, detail, particulars);

/** The write path: inspect on worker threads, admit, commit, and only then acknowledge. */
export class Publisher {
  readonly #inspect: (submission: Submission) => Promise<Inspection[] | Rejection>;
  readonly #admit: Admit;
  readonly #context: Context;
  #waitingChars = 0;

  constructor(context: Context) {
    const workers = startWorkers<typeof inspectAll>(
      new URL('./inspect.js', import.meta.url),
      { min: 1, max: THREADS },
      context.lifetime,
    );
    this.#inspect = merged(workers, {
      concurrency: THREADS,
      maxWeight: INSPECTION_CHARS,
      weigh: ({ text }) => text.length,
    });
    this.#admit = admission(context);
    this.#context = context;
  }

  async one({ body, cbor }: PublishRequest, call: Call): Promise<Document> {
    const result = only(await this.#submit(cbor ? cborToJson(body) : readText(body), 'one', call.address));
    if (!isCandidate(result)) throw refusalOf(result);
    return document<Published>({ id: result.id, accepted: true });
  }

  async batch({ body }: PublishRequest, call: Call): Promise<Document> {
    return resultsOf(await this.#submit(readText(body), 'batch', call.address));
  }

  async import({ body }: Body, call: Call): Promise<Document> {
    authorise(call, 'admin');
    await beginImport(this.#context);
    return resultsOf(await this.#submit(readText(body), 'import', undefined));
  }

  async #submit(
    text: string,
    form: Submission['form'],
    chargedAddress: string | undefined,
  ): Promise<Inspection[]> {
    if (this.#waitingChars > MAX_WAITING_CHARS) throw unavailable('the relay service is overloaded');
    this.#waitingChars += text.length;
    try {
      const inspected = await this.#inspect({ text, form, now: unixNow() });
      if (!Array.isArray(inspected)) throw refusalOf(inspected);
      const checked = await this.#admit(inspected, chargedAddress);
      const results = form === 'import' ? await checkPlaces(this.#context, checked) : checked;
      const admitted = results.filter(isCandidate);
      if (admitted.length > 0) await this.#context.append(admitted);
      return results;
    } finally {
      this.#waitingChars -= text.length;
    }
  }
}

function resultsOf(results: Inspection[]): Document {
  return document<BatchResults>({
    results: results.map((result) =>
      isCandidate(result)
        ? { id: result.id, accepted: true, status: 200 }
        : { id: result.id, accepted: false, status: result.status, detail: result.detail },
    ),
  });
}
