import type { ComponentChildren } from 'preact';
import { count, NOTHING } from '../core/format.js';
import { linkWith, usePlace } from '../core/router.js';

export interface Column<Row> {
  /** Empty for a column of buttons. */
  title: string;
  cell(row: Row): ComponentChildren;
  numeric?: boolean;
}

interface TableProps<Row> {
  rows: Row[];
  keyOf(row: Row): string | number;
  columns: Column<Row>[];
  empty?: ComponentChildren;
}

export function Table<Row>({ rows, keyOf, columns, empty }: TableProps<Row>) {
  if (rows.length === 0) return <>{empty}</>;
  const classOf = ({ title, numeric }: Column<Row>) => (numeric ? 'numeric' : title ? undefined : 'buttons');
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.title} class={classOf(column)} aria-label={column.title || 'Actions'}>
                {column.title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map((column) => (
                <td key={column.title} class={classOf(column)} data-title={column.title}>
                  {column.cell(row) ?? NOTHING}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** A first cell: a link to the row's page, over one line about it. */
export const Named = ({ name, href, note }: { name: string; href?: string; note?: string | null }) => (
  <div class="named">
    {href ? <a href={href}>{name}</a> : <b>{name}</b>}
    {note && <small>{note}</small>}
  </div>
);

/** For lists that the API pages by cursor. `param` tells two on one view apart. */
export function CursorPager({ next, param = 'cursor' }: { next: string | undefined; param?: string }) {
  const isFirst = !usePlace().params[param];
  if (isFirst && !next) return null;
  return (
    <nav class="pager" aria-label="Pages">
      {!isFirst && <a href={linkWith({ [param]: undefined })}>First</a>}
      {next && <a href={linkWith({ [param]: next })}>Next</a>}
    </nav>
  );
}

export function NumberPager({ total, page, limit }: { total: number; page: number; limit: number }) {
  const last = Math.max(1, Math.ceil(total / limit));
  if (last === 1 && page === 1) return null;
  return (
    <nav class="pager" aria-label="Pages">
      <span class="muted">
        {count(total)} in all · page {count(page)} of {count(last)}
      </span>
      {page > 1 && <a href={linkWith({ page: `${Math.min(page - 1, last)}` })}>Previous</a>}
      {page < last && <a href={linkWith({ page: `${page + 1}` })}>Next</a>}
    </nav>
  );
}
