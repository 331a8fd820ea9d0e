import { isId } from '#lib/protocol/event';
import { NOTHING, shortId } from '../core/format.js';
import { useName } from '../core/names.js';
import { linkTo } from '../core/router.js';

/** Anyone can take any name, so the key's first digits are always beside it. */
export function Key({ id, title }: { id: string | null; title?: string | undefined }) {
  const name = useName(id ?? '') ?? title;
  if (!id || !isId(id)) return <>{NOTHING}</>;
  return (
    <a class="key" href={linkTo(`network/${id}`)} title={id}>
      <i style={{ '--hue': `${Number.parseInt(id.slice(0, 4), 16) % 360}` }} />
      {name && <bdi>{name}</bdi>}
      <code>{shortId(id)}</code>
    </a>
  );
}

export const IdLink = ({ section, id }: { section: 'tasks' | 'events'; id: string }) => (
  <a href={linkTo(`${section}/${id}`)} title={id}>
    <code>{shortId(id)}</code>
  </a>
);
