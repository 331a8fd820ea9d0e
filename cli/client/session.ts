import { asText } from '#lib/protocol/content';
import { SetupError } from '#lib/runtime/refusal';
import { Guildhall, GuildhallError, HallError, OpenPanelError } from '../../sdk/typescript/src/index.js';
import { readKeys, readSaved } from './home.js';
import { printable } from './text.js';

export const Exit = { error: 1, noAnswer: 2, rejected: 3, undone: 4, notFinal: 5 } as const;

/** One notice of an outage is enough for this long. */
const RETRY_NOTICE_MS = 30_000;

interface SharedOptions {
  url?: string;
  as?: string;
  wait: number;
  json?: boolean;
}

/** What every command starts from: a hall, a key and a way to print. */
export class Session {
  /** For what needs no key. */
  readonly hall: Guildhall;
  readonly #saved = readSaved();
  #noticedAt = 0;

  constructor(readonly options: SharedOptions) {
    const hall = new Guildhall(
      options.url || this.#saved.url || `http://127.0.0.1:${process.env.PORT || 3000}`,
    );
    this.hall = hall.with({
      token: process.env.GUILDHALL_TOKEN || asText(this.#saved.tokens[hall.http.url]),
      retryMs: options.wait * 1000,
      onRetry: ({ message }) => {
        if (Date.now() - this.#noticedAt < RETRY_NOTICE_MS) return;
        this.#noticedAt = Date.now();
        this.note(`Trying again: ${message}`);
      },
    });
  }

  get keyName(): string | undefined {
    return this.options.as || this.#saved.as;
  }

  /** The hall, with the user's key. */
  get member(): Guildhall {
    if (!this.keyName) throw new SetupError('You have no key yet. Make one: guildhall join NAME');
    return this.hall.with({ keys: readKeys(this.keyName) });
  }

  /** Prints the answer: `value` with `--json`, and otherwise the lines. */
  print(value: unknown, ...lines: string[]): void {
    for (const line of this.options.json ? [JSON.stringify(value)] : lines.map(printable)) console.log(line);
  }

  note(line: string): void {
    console.error(printable(line));
  }
}

function adviceOn(error: unknown): string {
  if (error instanceof OpenPanelError) {
    return 'Name one with --verifier KEY, have the operator run `guildhall appoint verifier KEY`, or accept that with --open.';
  }
  if (!(error instanceof HallError)) return '';
  if (error.status === 0) return 'Start one with `guildhall up`, or name yours with --url.';
  if (error.status !== 401 && error.status !== 403) return '';
  return 'Set GUILDHALL_TOKEN, or run `guildhall token save < FILE`. A new hall keeps its admin token in data/secrets/admin_token.';
}

export async function runSession(options: SharedOptions, action: (session: Session) => Promise<void>) {
  // A reader such as `head` may leave early.
  process.stdout.on('error', (error: NodeJS.ErrnoException) =>
    process.exit(error.code === 'EPIPE' ? process.exitCode : 1),
  );
  try {
    await action(new Session(options));
  } catch (error) {
    const isFileFault = error instanceof Error && 'syscall' in error;
    if (!(error instanceof GuildhallError || error instanceof SetupError || isFileFault)) throw error;
    const advice = adviceOn(error);
    if (options.json) console.error(JSON.stringify({ error: error.message, advice: advice || undefined }));
    else console.error(`error: ${printable(error.message)}${advice && `\n${advice}`}`);
    const cause = error.cause ?? error;
    process.exitCode = cause instanceof HallError && cause.isTemporary ? Exit.noAnswer : Exit.error;
  }
}

/** Signals that abort at the first and the second SIGINT or SIGTERM. */
export function interrupts(): [AbortSignal, AbortSignal] {
  const [first, second] = [new AbortController(), new AbortController()];
  const onSignal = () => (first.signal.aborted ? second : first).abort();
  process.on('SIGINT', onSignal).on('SIGTERM', onSignal);
  return [first.signal, second.signal];
}
