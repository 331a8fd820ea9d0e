/** One field that failed its schema, in the shape that ANP2 clients expect of a 422. */
export interface Fault {
  type: string;
  loc: (string | number)[];
  msg: string;
  input: unknown;
}

interface Particulars {
  retryAfterSeconds?: number | undefined;
  faults?: Fault[] | undefined;
  cause?: unknown;
}

/** An error meant for the caller. It crosses RPC intact; any other error reaches the caller as a bare 500. */
export class Refusal extends Error {
  readonly retryAfterSeconds: number | undefined;
  readonly faults: Fault[] | undefined;

  constructor(
    readonly status: number,
    message: string,
    { retryAfterSeconds, faults, cause }: Particulars = {},
  ) {
    super(message, { cause });
    this.retryAfterSeconds = retryAfterSeconds;
    this.faults = faults;
  }
}

export const unavailable = (message: string, cause?: unknown): Refusal =>
  new Refusal(503, message, { retryAfterSeconds: 1, cause });

export const describeFaults = (faults: Fault[]): string =>
  faults.map(({ loc, msg }) => `${loc.slice(1).join('.') || loc[0]}: ${msg}`).join('; ');

/** Input that failed its schema. Each API surface gives it its own status and wording. */
export const invalid = (faults: Fault[]): Refusal => new Refusal(422, describeFaults(faults), { faults });

/** A fault in how the hall was set up or started. The command line prints it without a stack. */
export class SetupError extends Error {}

export const messageOf = (error: unknown): string =>
  error instanceof AggregateError
    ? error.errors.map(messageOf).join('; ')
    : error instanceof Error
      ? error.message
      : String(error);
