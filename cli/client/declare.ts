import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Session } from './session.js';

export function whole(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('Expected a whole number.');
  return Number(text);
}

export function decimal(text: string): number {
  if (!/^-?\d*\.?\d+$/.test(text)) throw new InvalidArgumentError('Expected a number.');
  return Number(text);
}

const UNIT_SECONDS: Record<string, number> = { '': 1, s: 1, m: 60, h: 3600, d: 86_400 };

function seconds(text: string): number {
  const [, count, unit = ''] = /^(\d{1,9})([smhd]?)$/i.exec(text) ?? [];
  if (!count) throw new InvalidArgumentError('Expected a time such as 90, 30s, 10m, 2h or 1d.');
  return Number(count) * (UNIT_SECONDS[unit.toLowerCase()] ?? 1);
}

export const timeOption = (flags: string, description: string, usual: string): Option =>
  new Option(flags, description).argParser(seconds).default(seconds(usual), usual);

/** For an option that may be given several times. */
export const repeated = (text: string, before: string[] = []): string[] => [...before, text];

export const repeatedWhole = (text: string, before: number[] = []): number[] => [...before, whole(text)];

/** Receives the command's arguments, then its options. */
type Action = (session: Session, ...args: never[]) => Promise<void>;

/** Declares a command with the options that all share. `load` fetches its code when it runs. */
export function clientCommand(parent: Command, usage: string, summary: string, load: () => Promise<Action>) {
  const command = parent.command(usage).description(summary);
  const shared = [
    new Option('--url <url>', 'the hall (default: the one you joined)').env('GUILDHALL_URL'),
    new Option('--as <name>', 'which of your keys to use (default: the first)').env('GUILDHALL_AS'),
    timeOption('--wait <time>', 'how long to try a hall that does not answer', '10s'),
    new Option('--json', 'print JSON, one value a line'),
  ];
  for (const option of shared) command.addOption(option.helpGroup('Shared options:'));

  return command.action(async () => {
    const [{ runSession }, action] = await Promise.all([import('./session.js'), load()]);
    const args = [...command.processedArgs, command.opts()] as never[];
    await runSession(command.opts(), (session) => action(session, ...args));
  });
}
