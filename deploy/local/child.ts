import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { SetupError } from '#lib/runtime/refusal';

const READY_LIMIT_MS = 120_000;
const KEPT_OUTPUT_CHARS = 200_000;

export interface ChildOptions extends SpawnOptions {
  /** What the program prints once it serves. */
  ready: RegExp;
  stopSignal?: NodeJS.Signals;
  /** Receives all that it prints. */
  echo?: ((text: string) => void) | undefined;
}

const running = new Set<ChildProcess>();
process.on('exit', () => {
  for (const child of running) child.kill('SIGINT');
});

/** A server process that can be stopped, killed and started again. */
export class Child {
  /** The end of what it has printed, over all its runs. */
  output = '';
  #process: ChildProcess | undefined;

  constructor(
    readonly name: string,
    readonly command: string[],
    readonly options: ChildOptions,
  ) {}

  get pid(): number | undefined {
    return this.#process?.pid;
  }

  start(): Promise<void> {
    const [program = '', ...args] = this.command;
    const child = spawn(program, args, { ...this.options, stdio: ['ignore', 'pipe', 'pipe'] });
    this.#process = child;
    running.add(child);
    child.on('exit', () => running.delete(child));

    return new Promise((resolve, reject) => {
      let printed: string | undefined = '';
      const fail = (why: string) => reject(new SetupError(`${this.name} ${why}:\n${printed}`));
      const limit = setTimeout(fail, READY_LIMIT_MS, 'did not start in time').unref();
      const onText = (text: string) => {
        this.output = (this.output + text).slice(-KEPT_OUTPUT_CHARS);
        this.options.echo?.(text);
        if (printed === undefined) return;
        printed += text;
        if (!this.options.ready.test(printed)) return;
        printed = undefined;
        clearTimeout(limit);
        resolve();
      };
      child.stdout?.setEncoding('utf8').on('data', onText);
      child.stderr?.setEncoding('utf8').on('data', onText);
      child.on('error', reject).on('close', (code) => fail(`exited with code ${code}`));
    });
  }

  /** Returns the exit code, which is null if a signal ended the process. */
  async stop(signal = this.options.stopSignal ?? 'SIGTERM'): Promise<number | null> {
    const child = this.#process;
    if (child?.pid !== undefined && running.has(child)) {
      child.kill(signal);
      await once(child, 'exit');
    }
    return child?.exitCode ?? null;
  }
}
