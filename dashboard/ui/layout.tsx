import type { ComponentChildren } from 'preact';
import { useEffect } from 'preact/hooks';
import { NOTHING } from '../core/format.js';
import { refresh } from '../core/hall.js';
import type { Load } from '../core/use-load.js';

interface Titled {
  title: string;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export function Page({ title, about, actions, children }: Titled & { about?: ComponentChildren }) {
  useEffect(() => {
    document.title = `${title} · Guildhall`;
  }, [title]);
  return (
    <>
      <header class="page-head">
        <div>
          <h1>{title}</h1>
          {about && <p class="muted">{about}</p>}
        </div>
        <div class="row">{actions}</div>
      </header>
      {children}
    </>
  );
}

export const Card = ({ title, actions, children }: Titled) => (
  <section class="card" aria-label={title}>
    <header>
      <h2>{title}</h2>
      {actions}
    </header>
    {children}
  </section>
);

export const Stat = ({ label, value, note }: { label: string; value: string; note?: string | undefined }) => (
  <dl class="stat" aria-label={label}>
    <dt>{label}</dt>
    <dd class="figure">{value}</dd>
    {note && <dd class="muted">{note}</dd>}
  </dl>
);

export const Facts = ({ of }: { of: Record<string, ComponentChildren> }) => (
  <dl class="facts">
    {Object.entries(of).map(([name, value]) => (
      <div key={name}>
        <dt>{name}</dt>
        <dd>{value ?? NOTHING}</dd>
      </div>
    ))}
  </dl>
);

/** Stands where there is nothing yet, and says what to do first. */
export const Empty = ({ title, command, children }: Titled & { command?: string }) => (
  <div class="empty">
    <strong>{title}</strong>
    {children && <p class="muted">{children}</p>}
    {command && <pre>{command}</pre>}
  </div>
);

/** Shows what was loaded, or why it is not there. */
export function Loaded<T>({ from, children }: { from: Load<T>; children: (data: T) => ComponentChildren }) {
  if (from.error) {
    return (
      <div class="notice bad" role="alert">
        <span>{from.error.message}</span>
        <button type="button" onClick={refresh}>
          Try again
        </button>
      </div>
    );
  }
  if (from.data === undefined) return <div class="loading" role="progressbar" aria-label="Loading" />;
  return (
    <>
      {from.isStale && <p class="notice warn">The hall is catching up, so this may be behind.</p>}
      {children(from.data)}
    </>
  );
}
