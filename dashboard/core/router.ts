// All that a view shows follows from the address after the #, so each state is a link.

import { withQuery } from '#sdk/http';
import { Store, useStore } from './store.js';

export type Params = Record<string, string | undefined>;

export interface Place {
  section: string;
  id: string | undefined;
  params: Params;
}

/** Ids go into API paths, so a crafted one must not be able to name another route. */
export const isPlainId = (id: string): boolean => /^[\w-][\w.-]*$/.test(id);

function read(): Place {
  const [path = '', query] = location.hash.replace(/^#\/?/, '').split(/\?(.*)/);
  const [section, id] = path.split('/');
  return {
    section: section || 'overview',
    id: id && isPlainId(id) ? id : undefined,
    params: Object.fromEntries([...new URLSearchParams(query)].filter(([, value]) => value !== '')),
  };
}

const place = new Store(read());
addEventListener('hashchange', () => place.set(read()));

export const usePlace = (): Place => useStore(place);

export const linkTo = (path: string, params?: Params): string => `#/${withQuery(path, params)}`;

/** A link to this view with some parameters changed. */
export function linkWith(changes: Params): string {
  const { section, id, params } = place.value;
  return linkTo(id ? `${section}/${id}` : section, { ...params, ...changes });
}

/** A changed filter starts again from the first page. */
export const linkFiltered = (changes: Params): string =>
  linkWith({ page: undefined, cursor: undefined, ...changes });

export const go = (link: string): void => location.assign(link);
