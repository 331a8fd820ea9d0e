// The generator shares its cores with the hall, so it sends requests that were built beforehand, on bare sockets.

import { once } from 'node:events';
import { connect } from 'node:net';

export interface LoadResult {
  perSecond: number;
  medianMs: number;
  p99Ms: number;
}

export function httpRequest(
  url: string,
  method: string,
  path: string,
  body = '',
  headers: string[] = [],
): Buffer {
  const { host, pathname } = new URL(url);
  const lines = [`${method} ${pathname.replace(/\/$/, '')}${path} HTTP/1.1`, `Host: ${host}`, ...headers];
  if (body) lines.push('Content-Type: application/json', `Content-Length: ${Buffer.byteLength(body)}`);
  return Buffer.from(`${lines.join('\r\n')}\r\n\r\n${body}`);
}

/**
 * Sends the requests in turn, one at a time on each connection: each once, or round and round for `seconds`.
 * Any status but 2xx fails the run.
 */
export async function runLoad(
  url: string,
  requests: Buffer[],
  connections: number,
  seconds?: number,
): Promise<LoadResult> {
  const endsAt = performance.now() + (seconds ?? Infinity) * 1000;
  const { hostname, port } = new URL(url);
  const sockets = Array.from({ length: connections }, () =>
    connect({ host: hostname, port: Number(port), noDelay: true }),
  );
  const latencies: number[] = [];
  let next = 0;

  const drive = (socket: (typeof sockets)[number]) =>
    new Promise<void>((resolve, reject) => {
      let sentAt = 0;
      let remaining = 0;
      let head = '';
      const send = () => {
        const request = requests[seconds ? next++ % requests.length : next++];
        sentAt = performance.now();
        if (!request || sentAt > endsAt) return resolve();
        socket.write(request);
      };
      socket.on('error', reject).on('close', () => reject(new Error('The server closed a connection')));
      socket.on('data', (chunk: Buffer) => {
        if (remaining === 0) {
          head += chunk.toString('latin1');
          const end = head.indexOf('\r\n\r\n');
          if (end === -1) return;
          const length = /content-length: (\d+)/i.exec(head)?.[1];
          if (head[9] !== '2' || !length)
            return reject(new Error(`Unexpected reply: ${head.slice(0, 1000)}`));
          remaining = end + 4 + Number(length) - head.length;
          head = '';
        } else {
          remaining -= chunk.length;
        }
        if (remaining > 0) return;
        latencies.push(performance.now() - sentAt);
        send();
      });
      send();
    });

  try {
    await Promise.all(sockets.map((socket) => once(socket, 'connect')));
    const start = performance.now();
    await Promise.all(sockets.map(drive));
    const perSecond = (latencies.length * 1000) / (performance.now() - start);
    return { perSecond, ...percentiles(latencies) };
  } finally {
    for (const socket of sockets) socket.destroy();
  }
}

export function percentiles(latencies: number[]): Omit<LoadResult, 'perSecond'> {
  const sorted = Float64Array.from(latencies).sort();
  const at = (share: number) => sorted[Math.floor(sorted.length * share)] ?? 0;
  return { medianMs: at(0.5), p99Ms: at(0.99) };
}
