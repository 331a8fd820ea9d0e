import { SetupError } from '#lib/runtime/refusal';

/** Ends a command that threw. A fault that the user can mend is printed without a stack. */
export function reportFailure(error: unknown): void {
  console.error(error instanceof SetupError ? error.message : error);
  process.exitCode = 1;
}
