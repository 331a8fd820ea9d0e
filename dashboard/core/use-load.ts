import { useEffect, useState } from 'preact/hooks';
import type { HallError } from '#sdk/errors';
import { type Query, withQuery } from '#sdk/http';
import { type Answer, ask, revision } from './hall.js';
import { useStore } from './store.js';

/** Rows on a page of any list. */
export const PAGE_ROWS = 25;

/** How often a view that is watched asks again. */
export const WATCH_MS = 5000;

export type Load<T> = Partial<Answer<T>> & { error?: HallError };

/** GETs a path, again after each write, and every `everyMs` while the tab is in view. No path loads nothing. */
export function useLoad<T>(path: string | undefined, query?: Query, everyMs?: number): Load<T> {
  const url = path && withQuery(path, query);
  const writes = useStore(revision);
  const [state, setState] = useState<Load<T> & { url?: string }>({});

  useEffect(() => {
    if (!url) return;
    let isWanted = true;
    let timer: number | undefined;
    const again = () => {
      if (everyMs) timer = window.setTimeout(() => (document.hidden ? again() : load()), everyMs);
    };
    const load = async () => {
      const result = await ask<T>('GET', url).catch((error: HallError) => ({ error }));
      if (!isWanted) return;
      setState({ url, ...result });
      again();
    };
    load();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [url, writes, everyMs]);

  return url && state.url === url ? state : {};
}
