import { asOneOf } from '#lib/protocol/content';
import { VERDICTS } from '#lib/protocol/task';
import { SetupError } from '#lib/runtime/refusal';
import * as sdk from '../../../sdk/typescript/src/index.js';
import { agentIdOf } from '../home.js';
import { runCommand } from '../run-command.js';
import { interrupts, type Session } from '../session.js';
import { clipped, linesOf, parseJson, short, textOf } from '../text.js';

interface ServeFlags {
  concurrency: number;
  timeout: number;
  open?: boolean;
}

interface WorkFlags extends ServeFlags {
  exec?: string;
  a2a?: string;
  jsonOutput?: boolean;
  minReward: number;
  from?: string[];
  description?: string;
}

function serveOptions(session: Session, ready: string, flags: ServeFlags): sdk.ServeOptions {
  const [drain, signal] = interrupts();
  drain.addEventListener('abort', () =>
    session.note('Finishing the tasks in hand. Press Ctrl-C again to stop now.'),
  );
  return {
    concurrency: flags.concurrency,
    timeoutSeconds: flags.timeout,
    allowOpen: flags.open,
    drain,
    signal,
    onActivity: ({ type, taskId, detail }) =>
      session.print(
        { type, task_id: taskId, detail },
        taskId ? `${short(taskId)} ${type}${detail ? `: ${detail}` : ''}` : ready,
      ),
  };
}

async function workerOf({ exec, a2a, jsonOutput }: WorkFlags): Promise<sdk.Worker> {
  if (a2a) return (await import('../call-agent.js')).agentWorker(a2a);
  if (!exec) throw new SetupError('Say how to do the work: --exec COMMAND or --a2a URL.');
  return async (job) => {
    const output = await runCommand(exec, `${textOf(job.input)}\n`, job);
    return jsonOutput ? parseJson(output, "The command's output") : output;
  };
}

export async function work(session: Session, capability: string, flags: WorkFlags) {
  const hall = session.member;
  await sdk.work(hall, capability, await workerOf(flags), {
    minReward: flags.minReward,
    requesters: flags.from?.map(agentIdOf),
    description: flags.description,
    ...serveOptions(session, `Taking ${capability} tasks as ${hall.agentId}`, flags),
  });
}

/** The verdict is printed, because an exit code cannot tell a failed result from a judge that crashed. */
function judgementIn(printed: string): sdk.Judgement {
  const [first = '', ...reasons] = linesOf(printed);
  const [, word, score] = /^(\w+)(?:\s+([\d.]+))?$/.exec(first.toLowerCase()) ?? [];
  const verdict = asOneOf(word, VERDICTS);
  if (!verdict)
    throw new Error(`the command printed "${clipped(first, 80)}", not passed, failed or disputed`);
  return { verdict, score: score === undefined ? undefined : Number(score), reasons };
}

export async function verify(session: Session, capability: string, flags: ServeFlags & { exec: string }) {
  const hall = session.member;
  const judge: sdk.Judge = async (submission) => {
    const { taskId, signal: _, ...fields } = submission;
    return judgementIn(
      await runCommand(flags.exec, `${JSON.stringify({ task_id: taskId, ...fields })}\n`, submission),
    );
  };
  await sdk.verify(
    hall,
    capability,
    judge,
    serveOptions(session, `Judging ${capability} results as ${hall.agentId}`, flags),
  );
}
