import { EventEmitter } from 'node:events';
import type { Lifetime } from './lifetime.js';
import { log } from './log.js';

/** Carries news, at most once. Nothing may depend on a message arriving. */
export interface Bus {
  publish(subject: string, message: Uint8Array): void;
  subscribe(subject: string, onMessage: (message: Uint8Array) => void): void;
}

export function localBus(): Bus {
  const emitter = new EventEmitter().setMaxListeners(0);
  return {
    publish: (subject, message) => void emitter.emit(subject, message),
    subscribe: (subject, onMessage) => void emitter.on(subject, onMessage),
  };
}

/** Connects in the background, so a process starts and serves while NATS is down. */
export async function natsBus(url: string, token: string, lifetime: Lifetime): Promise<Bus> {
  const { connect } = await import('@nats-io/transport-node');
  const inbox = localBus();
  const subjects = new Set<string>();
  let connection: Awaited<ReturnType<typeof connect>> | undefined;
  const open = () => (connection?.isClosed() ? undefined : connection);
  const listen = (subject: string) =>
    open()?.subscribe(subject, {
      callback: (err, message) =>
        err ? log.warn({ err }, 'NATS error') : inbox.publish(subject, message.data),
    });

  // Once connected, the client reconnects by itself; this loop covers the first connect and a refusal.
  lifetime.every(1000, 'connecting to NATS', async () => {
    if (open()) return;
    connection = await connect({
      servers: url,
      token,
      timeout: 2000,
      maxReconnectAttempts: -1,
      reconnectTimeWait: 500,
      pingInterval: 10_000,
    });
    for (const subject of subjects) listen(subject);
  });
  lifetime.onStop(() => connection?.close());

  return {
    subscribe(subject, onMessage) {
      inbox.subscribe(subject, onMessage);
      if (!subjects.has(subject)) listen(subject);
      subjects.add(subject);
    },
    publish: (subject, message) => open()?.publish(subject, message),
  };
}
