import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Kind } from '#lib/protocol/kinds';
import { createEvent, generateKeyPair, type KeyPair } from '#lib/protocol/signing';
import type { Balancer } from './balancer.js';

const TRADERS = 6;

/** A word that only one entry of the directory has. */
const newWord = (): string => `w${randomUUID().replaceAll('-', '').slice(0, 16)}`;

/** Clients of every service, and what the hall has told them is stored. */
export class Load {
  readonly events: string[] = [];
  readonly settledTasks: string[] = [];
  readonly agents: { id: string; word: string }[] = [];
  readonly profiles: { id: string; word: string }[] = [];
  readonly #traders = Array.from({ length: TRADERS }, () => generateKeyPair());
  readonly #hall: Balancer;
  readonly #clients: Promise<unknown>;
  readonly #rounds: number[];
  #isStopped = false;
  #failure: unknown;

  constructor(hall: Balancer) {
    this.#hall = hall;
    const post = () => this.#publish(this.#trader(this.events.length), Kind.post, randomUUID());
    const read = (path: string) => () => hall.insist(path);
    const clients: [pauseMs: number, act: () => Promise<unknown>][] = [
      [20, post],
      [20, post],
      [250, () => this.#settleTask()],
      [250, () => this.#register()],
      [250, () => this.#publishProfile()],
      [100, read(`/agents/${this.#trader(0).agentId}/credit`)],
      [100, read('/v1/search?q=drill')],
      [100, read('/v1/agents/agennect-connect/health')],
      [100, read('/v1/admin/webhooks')],
      [
        250,
        () =>
          hall.insist('/agents/agennect-connect/tasks', () => ({
            message: { parts: [{ text: 'find drill' }] },
          })),
      ],
    ];
    this.#rounds = clients.map(() => 0);
    this.#clients = Promise.all(
      clients.map(async ([pauseMs, act], index) => {
        for (let round = 1; !this.#isStopped; round++) {
          await act();
          this.#rounds[index] = round;
          await sleep(pauseMs);
        }
      }),
    ).catch((error: unknown) => {
      this.#failure = error;
    });
  }

  /** Waits until every client has begun a round and got through it. */
  async steady(): Promise<void> {
    const before = [...this.#rounds];
    while (this.#rounds.some((round, index) => round < (before[index] ?? 0) + 2)) {
      if (this.#failure) throw this.#failure;
      await sleep(20);
    }
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await this.#clients;
  }

  #trader(index: number): KeyPair {
    return this.#traders[index % TRADERS] as KeyPair;
  }

  async #publish(by: KeyPair, kind: number, content: unknown, tags: string[][] = []): Promise<string> {
    const event = createEvent(by, { kind, tags, content: JSON.stringify(content) });
    await this.#hall.insist('/events', () => event);
    this.events.push(event.id);
    return event.id;
  }

  async #settleTask(): Promise<void> {
    const turn = this.settledTasks.length;
    const reward = { amount: 10 + turn, payment_method: 'anp2_credit' };
    const id = await this.#publish(this.#trader(turn), Kind.request, { capability: 'drill.echo', reward });
    await this.#publish(this.#trader(turn + 1), Kind.accept, {}, [['e', id]]);
    await this.#publish(this.#trader(turn + 1), Kind.result, {}, [['e', id]]);
    await this.#publish(this.#trader(turn + 2), Kind.verdict, { verdict: 'passed' }, [['e', id]]);
    this.settledTasks.push(id);
  }

  /** An attempt that fails may still have been stored, so each has a name of its own. */
  async #register(): Promise<void> {
    let word = '';
    const { id } = await this.#hall.insist<{ id: string }>('/v1/agents', () => {
      word = newWord();
      return { name: word, description: 'An agent that the drill registered.', provider: 'Drill' };
    });
    this.agents.push({ id, word });
  }

  async #publishProfile(): Promise<void> {
    const word = newWord();
    const key = generateKeyPair();
    await this.#publish(key, Kind.profile, { name: word, description: 'A key of the drill.' });
    this.profiles.push({ id: key.agentId, word });
  }
}
