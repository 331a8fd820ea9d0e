import { asFields, asOneOf } from '../../../lib/protocol/content.js';
import { Kind } from '../../../lib/protocol/kinds.js';
import { VERDICTS, type Verdict } from '../../../lib/protocol/task.js';
import type { Guildhall } from './client.js';
import { GuildhallError } from './errors.js';
import { type Duty, LIST_PAGE, type ServeOptions, serve } from './serve.js';
import { inputOf, isCounted, outputOf, stepTags } from './steps.js';
import { within } from './time.js';
import type { Job } from './work.js';

export interface Submission extends Job {
  /** Whatever the provider wrote. Do not trust it. */
  output: unknown;
  provider: string;
}

export interface Judgement {
  verdict: Verdict;
  /** From 0 to 1. */
  score?: number | undefined;
  reasons?: string[];
}

/** True passes and false fails. If it throws, no verdict is given, and it is asked again a minute later. */
export type Judge = (submission: Submission) => boolean | Judgement | Promise<boolean | Judgement>;

/** Judges the results of a capability, on the panels that this key belongs to, until it is stopped. */
export async function verify(
  hall: Guildhall,
  capability: string,
  judge: Judge,
  options: ServeOptions = {},
): Promise<void> {
  const me = hall.agentId;
  const duty: Duty = {
    capability,
    wakesOn: [Kind.result],

    async *find(hall) {
      // A task with an outcome is included, because the rest of its panel can still overturn that.
      for await (const task of hall.tasks({ capability, final: false, limit: LIST_PAGE })) {
        if (task.status === 'completed' || task.outcome) yield task;
      }
    },

    objection({ requester, provider, panel }) {
      if (requester === me || provider === me) return 'this key is a party to it';
      return panel.kind === 'open' || panel.keys.includes(me) ? undefined : 'this key is not on its panel';
    },

    async handle(hall, { task_id: taskId, requester, amount: reward }, limitMs) {
      const task = await hall.task(taskId);
      const [result] = task.results;
      if (task.final || !result) return { type: 'skipped', detail: 'it is final' };
      if (task.verifies.some((event) => event.agent_id === me && isCounted(task, event))) {
        return { type: 'skipped', detail: 'this key has judged it' };
      }

      const work = { input: inputOf(task), output: outputOf(task), provider: result.agent_id };
      const judgement = judgementOf(
        await within(limitMs, hall.http.options.signal, (signal) =>
          judge({ taskId, capability, requester, reward, signal, ...work }),
        ),
      );
      const tags = [...stepTags(taskId, capability), ['e', result.id, 'result'], ['p', result.agent_id]];
      const vote = await hall.publish(Kind.verdict, { task_id: taskId, ...judgement }, tags);
      return isCounted(await hall.task(taskId), vote)
        ? { type: 'judged', detail: judgement.verdict }
        : { type: 'lost', detail: `the verdict "${judgement.verdict}" did not count` };
    },
  };
  return serve(hall, duty, options);
}

/** Credit moves on this, so nothing is read as a pass for being truthy. */
function judgementOf(answer: boolean | Judgement): Judgement {
  if (typeof answer === 'boolean') return { verdict: answer ? 'passed' : 'failed' };
  if (!asOneOf(asFields(answer).verdict, VERDICTS)) {
    throw new GuildhallError(`a judge returns true, false or a verdict: ${VERDICTS.join(', ')}`);
  }
  const { verdict, score, reasons = [] } = answer;
  if (score !== undefined && !(score >= 0 && score <= 1)) throw new GuildhallError('a score is from 0 to 1');
  return { verdict, score, reasons };
}
