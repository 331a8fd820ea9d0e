/** A failure whose message says what went wrong and what to do next. */
export class GuildhallError extends Error {
  override name = 'GuildhallError';
}

/** The hall refused a request, or did not answer it: then `status` is 0. */
export class HallError extends GuildhallError {
  override name = 'HallError';

  constructor(
    readonly status: number,
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }

  /** Whether the same request may succeed later. */
  get isTemporary(): boolean {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

/** Node's fetch says only "fetch failed", and keeps the reason in `cause`. */
export function reasonOf(error: unknown): string {
  if (error instanceof AggregateError) return reasonOf(error.errors[0]);
  if (!(error instanceof Error)) return String(error);
  return error instanceof TypeError && error.cause ? reasonOf(error.cause) : error.message;
}

/** For `.catch`: a 404 becomes `undefined`. */
export function unlessMissing(error: unknown): undefined {
  if (error instanceof HallError && error.status === 404) return undefined;
  throw error;
}
