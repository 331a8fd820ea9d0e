import * as sdk from '../../../sdk/typescript/src/index.js';
import { agentIdOf } from '../home.js';
import { Exit, interrupts, type Session } from '../session.js';
import { argumentText, parseJson, printable, short, textOf } from '../text.js';

interface HireOptions {
  reward: number;
  verifier?: string[];
  quorum: number;
  provider?: string[];
  deadline: number;
  jsonInput?: boolean;
  open?: boolean;
  provisional?: boolean;
}

export async function hire(session: Session, capability: string, given: string, options: HireOptions) {
  const text = await argumentText(given);
  const input = options.jsonInput ? parseJson(text, 'The input') : text;
  const [signal] = interrupts();
  let isSigned = false;
  const outcome = await sdk
    .hire(session.member, capability, input, {
      reward: options.reward,
      verifiers: options.verifier?.map(agentIdOf),
      quorum: options.quorum,
      providers: options.provider?.map(agentIdOf),
      deadlineSeconds: options.deadline,
      allowOpen: options.open,
      provisional: options.provisional,
      signal,
      onSigned(taskId) {
        isSigned = true;
        session.note(`Task ${taskId}`);
      },
      onProgress: (progress) => showProgress(session, progress),
    })
    .catch((error) => {
      throw signal.aborted && !isSigned
        ? new sdk.GuildhallError('stopped before the task was posted')
        : error;
    });
  conclude(session, outcome, !signal.aborted);
}

export async function wait(session: Session, taskId: string, { provisional }: { provisional?: boolean }) {
  const hall = session.keyName ? session.member : session.hall;
  // Waiting outlasts any outage, so a wrong address or id has to be caught before it.
  await hall.task(taskId);
  const onProgress = (progress: sdk.Outcome) => showProgress(session, progress);
  conclude(session, await sdk.waitFor(hall, taskId, { provisional, onProgress }), true);
}

function showProgress(session: Session, { status, verdict, final, provider, task }: sdk.Outcome): void {
  if (final) return;
  const lines: Record<string, string> = {
    pending: `Waiting for a provider. The panel is ${task.panel?.kind}.`,
    accepted: `Accepted by ${short(provider)}.`,
    completed: `Delivered by ${short(provider)}. Waiting for a verdict.`,
  };
  session.note(lines[status] ?? `So far it is ${verdict}. The panel has up to an hour to overturn that.`);
}

function summaryOf({ taskId, status, final, verdict, paid, provider, task }: sdk.Outcome): string {
  const payment =
    verdict === 'passed' ? `${paid} credits paid for the work of ${short(provider)}` : 'nothing paid';
  if (!final)
    return `Not final: ${verdict ?? status}, ${payment} so far. Follow it with: guildhall wait ${taskId}`;
  if (verdict) return `Final: ${verdict}, ${payment}.`;
  if (status === 'cancelled') return `Cancelled, ${payment}.`;
  const missing =
    task.results.length > 0 ? 'no verdict came' : provider ? 'no result came' : 'nobody took it';
  return `Timed out: ${missing}, ${payment}.`;
}

function conclude(session: Session, outcome: sdk.Outcome, wasAwaited: boolean): void {
  const { taskId, task: _, ...fields } = outcome;
  const { final, verdict, output, reasons } = outcome;
  const isAnswer = final || wasAwaited;
  for (const reason of reasons) session.note(`The panel says: ${reason}`);
  session.note(summaryOf(outcome));

  if (session.options.json) {
    session.print({ task_id: taskId, ...fields });
  } else if (isAnswer && verdict === 'passed') {
    // A pipe gets the result exactly. A terminal would obey the control codes in it.
    const text = textOf(output);
    console.log(process.stdout.isTTY ? text.replace(/[^\n\t]+/g, printable) : text);
  }
  if (!isAnswer) process.exitCode = Exit.notFinal;
  else if (verdict !== 'passed') process.exitCode = verdict ? Exit.rejected : Exit.undone;
}
