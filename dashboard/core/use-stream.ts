import { useEffect, useState } from 'preact/hooks';
import type { SignedEvent } from '#lib/protocol/event';
import { streamLog } from '#sdk/stream';
import { connect } from './hall.js';
import { Store, useStore } from './store.js';
import { PAGE_ROWS } from './use-load.js';

/** However fast events come, the list is drawn no more often than this. */
const DRAW_MS = 300;

const isInView = new Store(!document.hidden);
document.addEventListener('visibilitychange', () => isInView.set(!document.hidden));

export type StreamState = 'connecting' | 'live' | 'reconnecting' | 'paused' | 'failed';

interface StreamOptions {
  isOn: boolean;
  topic: string | undefined;
  keep(event: SignedEvent): boolean;
}

/** The newest page of what arrives. A hidden tab lets go: browsers allow few connections to one host. */
export function useStream({ isOn, topic, keep }: StreamOptions): {
  state: StreamState;
  arrived: SignedEvent[];
} {
  const [state, setState] = useState<StreamState>('connecting');
  const [arrived, setArrived] = useState<SignedEvent[]>([]);
  const isWanted = useStore(isInView) && isOn;

  useEffect(() => {
    if (!isWanted) return setState('paused');
    const stop = new AbortController();
    const http = connect({ signal: stop.signal, onRetry: () => setState('reconnecting') });
    let newest: SignedEvent[] = [];
    const timer = setInterval(() => setArrived(newest), DRAW_MS);
    (async () => {
      for await (const { event } of streamLog(http, { topic, onOpen: () => setState('live') })) {
        if (keep(event)) newest = [event, ...newest.slice(0, PAGE_ROWS - 1)];
      }
    })().catch(() => setState('failed'));
    return () => {
      stop.abort();
      clearInterval(timer);
    };
  }, [isWanted, topic]);

  return { state, arrived };
}
