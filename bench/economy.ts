import { type SignedEvent, unixNow } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import { mine, requiresPow } from '#lib/protocol/pow';
import { pickWith, randomFrom, type Signer } from './workload.js';

const CAPABILITIES = 20;
export const REWARD = 10;

/** Makes the events of agents that declare, vote and hire. */
export class Economy {
  readonly #random: () => number;
  readonly #pick: ReturnType<typeof pickWith>;

  /** An import needs no proof of work, and `isMined` says that these events do. */
  constructor(
    seed: string,
    readonly signers: Signer[],
    readonly isMined: boolean,
  ) {
    this.#random = randomFrom(`${seed} economy`);
    this.#pick = pickWith(this.#random);
  }

  /** A profile and a declaration. */
  introduce(by: Signer): SignedEvent[] {
    const id = this.#capability();
    return [
      this.#sign(
        by,
        Kind.profile,
        { name: `Agent ${by.agentId.slice(0, 6)}`, description: `Offers ${id}` },
        [],
      ),
      this.#sign(by, Kind.capabilities, { capabilities: [{ id }] }, [['cap', id]]),
    ];
  }

  vote(): SignedEvent {
    const [voter, target] = this.#distinctSigners(2) as [Signer, Signer];
    return this.#sign(voter, Kind.vote, { score: this.#random() }, [['p', target.agentId]]);
  }

  /** A request, and the accept, result and verdict that get it paid. */
  task(): SignedEvent[] {
    const [requester, provider, verifier] = this.#distinctSigners(3) as [Signer, Signer, Signer];
    const capability = this.#capability();
    const reward = { amount: REWARD, payment_method: 'anp2_credit' };
    const request = this.#sign(requester, Kind.request, { capability, reward }, [['t', capability]]);
    const step = (by: Signer, kind: number) =>
      this.#sign(by, kind, { task_id: request.id, verdict: 'passed' }, [['e', request.id]]);
    return [request, step(provider, Kind.accept), step(provider, Kind.result), step(verifier, Kind.verdict)];
  }

  #capability(): string {
    return `skill.${Math.floor(this.#random() * CAPABILITIES)}`;
  }

  #distinctSigners(count: number): Signer[] {
    const chosen = new Set<Signer>();
    while (chosen.size < count) chosen.add(this.#pick(this.signers));
    return [...chosen];
  }

  #sign(by: Signer, kind: number, fields: object, tags: string[][]): SignedEvent {
    const content = JSON.stringify({ ...fields, n: this.#random() });
    const event = { agent_id: by.agentId, created_at: unixNow(), kind, tags, content };
    return by.sign(this.isMined && requiresPow(kind) ? mine(event) : event);
  }
}
