import { Kind } from '../../../lib/protocol/kinds.js';
import { MAX_REWARD, termsOf } from '../../../lib/protocol/terms.js';
import { checkedId, type Guildhall } from './client.js';
import { GuildhallError, HallError, reasonOf } from './errors.js';
import { cancel, type Outcome, outcomeOf, type WaitOptions, waitFor } from './outcome.js';
import { checkWhole, newNonce, persistent } from './steps.js';
import { anyOf } from './time.js';

const DEFAULT_DEADLINE_SECONDS = 600;

export interface HireOptions extends WaitOptions {
  /** In credits. The provider gets nine tenths. */
  reward: number;
  /** The keys that judge the result. By default, the hall's appointed verifiers. */
  verifiers?: string[];
  /** How many must agree before there is an outcome. */
  quorum?: number;
  /** The only keys that may take the task. */
  providers?: string[];
  /** How long there is to take the task and deliver. */
  deadlineSeconds?: number;
  /** Go ahead even if anyone may judge, which includes the provider with a second key. */
  allowOpen?: boolean;
  /** Called before the request is sent. Keep the id, and `waitFor` can take over after a crash. */
  onSigned?: (taskId: string) => void;
}

/**
 * Posts one task and waits for its outcome. An abort cancels the task if nobody has taken it,
 * and gives its state at that moment.
 */
export async function hire(
  hall: Guildhall,
  capability: string,
  input: unknown,
  options: HireOptions,
): Promise<Outcome> {
  const signal = anyOf(hall.http.options.signal, options.signal);
  const request = await signRequest(hall.with({ signal }), capability, input, options);
  options.onSigned?.(request.id);

  const patient = persistent(hall, signal);
  // Tidying up must work after an abort, and must not take for ever.
  const brief = hall.with({ signal: undefined, retryMs: undefined, fresh: true });
  let isRefused = false;
  try {
    await patient.send(request).catch((error) => {
      isRefused = error instanceof HallError && error.status === 400;
      throw error;
    });
    const { panel } = await patient.task(request.id);
    if (panel?.kind === 'open' && !options.allowOpen) {
      // The last verifier was dismissed between the check and the request.
      const { status } = await cancel(patient, request.id);
      throw new GuildhallError(
        `the hall lost its last verifier, so the panel is open and the task ${status}`,
      );
    }
    const outcome = await waitFor(hall, request.id, options);
    if (outcome.final || !signal.aborted) return outcome;
  } catch (error) {
    if (isRefused) throw error;
    if (!signal.aborted) throw unsettled(request.id, error);
  }
  try {
    return outcomeOf(await cancel(brief, request.id));
  } catch (error) {
    throw unsettled(request.id, error);
  }
}

const unsettled = (taskId: string, cause: unknown): GuildhallError =>
  new GuildhallError(`${reasonOf(cause)}. Look up task ${taskId} before you hire again`, { cause });

async function signRequest(hall: Guildhall, capability: string, input: unknown, options: HireOptions) {
  const { reward, quorum = 1, deadlineSeconds = DEFAULT_DEADLINE_SECONDS } = options;
  if (!capability) throw new GuildhallError('a task needs a capability');
  checkWhole('the reward', reward, 0, MAX_REWARD);
  checkWhole('the quorum', quorum, 1);
  checkWhole('the deadline', deadlineSeconds, 1);
  const verifiers = options.verifiers?.map((key) => checkedId(key, "a verifier's key")) ?? [];
  const providers = options.providers?.map((key) => checkedId(key, "a provider's key")) ?? [];

  const appointments = verifiers.length > 0 ? [] : await hall.appointments();
  const { time, treasury_agent_id } = await hall.info();
  const content = {
    capability,
    input,
    constraints: { deadline_unix: time + deadlineSeconds, verifiers, providers, quorum },
    reward: { currency: 'credit', amount: reward, payment_method: 'anp2_credit' },
    nonce: newNonce(),
  };
  const event = hall.sign(Kind.request, content, [
    ['t', capability],
    ['cap_wanted', capability],
  ]);

  const appointed = appointments.filter(({ role }) => role === 'verifier').map(({ agent_id }) => agent_id);
  const { panel } = termsOf({ event, seq: 0, receivedAt: time }, appointed, treasury_agent_id);
  if (panel.kind === 'open' && !options.allowOpen) throw new OpenPanelError();
  if (panel.kind !== 'open' && panel.keys.length < quorum) {
    throw new GuildhallError(
      `the task needs ${quorum} on its panel and has ${panel.keys.length}: the requester and the treasury cannot judge`,
    );
  }
  if (providers.length > 0 && providers.every((key) => panel.keys.includes(key))) {
    throw new GuildhallError('nobody could take the task: a key on its panel cannot be its provider');
  }
  return event;
}

export class OpenPanelError extends GuildhallError {
  constructor() {
    super('this hall has appointed no verifier and the task names none, so anyone could judge it');
  }
}
