import { hasEnded, TASK_NEWS, type Task } from '#lib/api/a2a';
import { Kind } from '#lib/protocol/kinds';
import { taskIdOf } from '#lib/protocol/task';
import { Follower } from '#lib/runtime/feed/follower';
import { orStale } from '#lib/runtime/feed/stale';
import { unavailable } from '#lib/runtime/refusal';
import { ownCall } from '#lib/runtime/rpc/contract';
import type { Clients, Runtime } from '#lib/runtime/service';
import type { FeedPage } from '#proto/common/v1/common';

const MAX_WATCHES = 2000;
/** Covers for lost news, and for what only the clock changes: deadlines, finality and expiry. */
const POLL_MS = 5000;

const STEPS = [Kind.accept, Kind.result, Kind.verdict, Kind.payment, Kind.cancel].map(String);

interface Watch {
  id: string;
  wake(): void;
}

/** The tasks that open streams are following. Each is read again only when it may have changed. */
export class Watches {
  readonly #relay: Clients['relay'];
  readonly #watches = new Set<Watch>();
  /** How far the log has been searched for steps, while a paid task is followed. */
  #seq: number | undefined;
  #isClosed = false;

  constructor(runtime: Runtime) {
    this.#relay = runtime.services.relay;
    const sink = {
      position: async () => this.#seq,
      commit: async (from: number, page: FeedPage) => this.#notice(from, page),
    };
    new Follower({ feed: 'relay', read: this.#relay.readFeed, types: STEPS, sink }, runtime);
    runtime.bus.subscribe(TASK_NEWS, (id) => this.#wake(new Set([Buffer.from(id).toString()])));
    runtime.lifetime.onStop(() => {
      this.#isClosed = true;
      for (const watch of this.#watches) watch.wake();
    });
  }

  /** The task now, and again whenever it may have changed, until it ends or the caller goes. */
  async *follow(id: string, read: () => Promise<Task>, signal: AbortSignal, isNative: boolean) {
    if (this.#watches.size >= MAX_WATCHES)
      throw unavailable(`too many task streams (at most ${MAX_WATCHES})`);
    const watch: Watch = { id, wake() {} };
    const nextWake = () => new Promise<void>((resolve) => Object.assign(watch, { wake: resolve }));
    const poll = setInterval(() => watch.wake(), POLL_MS);
    signal.addEventListener('abort', () => watch.wake());
    this.#watches.add(watch);
    try {
      // Listening starts before each read, so that no change falls between the two.
      if (isNative) this.#seq ??= (await orStale(this.#relay.getLogInfo({}, ownCall()), ownCall()))?.headSeq;
      let woken = nextWake();
      let task = await read();
      yield task;
      while (!hasEnded(task) && !signal.aborted && !this.#isClosed) {
        await woken;
        if (signal.aborted || this.#isClosed) return;
        woken = nextWake();
        // The stream outlasts a service that is away.
        task = (await orStale(read(), ownCall())) ?? task;
        yield task;
      }
    } finally {
      clearInterval(poll);
      this.#watches.delete(watch);
      if (this.#watches.size === 0) this.#seq = undefined;
    }
  }

  #notice(from: number, { entries, through }: FeedPage): boolean {
    if (from !== this.#seq) return false;
    this.#seq = through;
    this.#wake(new Set(entries.map(({ json }) => taskIdOf(JSON.parse(json)))));
    return true;
  }

  #wake(ids: Set<string | undefined>): void {
    for (const watch of this.#watches) if (ids.has(watch.id)) watch.wake();
  }
}
