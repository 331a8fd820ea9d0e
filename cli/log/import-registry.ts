import { asFields, asList, type Fields } from '#lib/protocol/content';
import { HallError } from '../../sdk/typescript/src/errors.js';
import { Http, type Query } from '../../sdk/typescript/src/http.js';
import type { Session } from '../client/session.js';
import { Report } from './report.js';

const PAGE = 100;
/** Statuses that are about one record. Any other would fail them all. */
const RECORD_FAULTS = [400, 409, 413];

async function* records(source: Http, path: string, list: string, query: Query): AsyncGenerator<Fields> {
  for (let page = 1, isFull = true; isFull; page++) {
    const body = await source.request<Fields>('GET', path, { query: { ...query, page, limit: PAGE } });
    const rows = asList(body[list]).map(asFields);
    yield* rows;
    isFull = rows.length === PAGE;
  }
}

/** Copies an agennect-open registry under the same ids. Doing it again brings the copies up to date. */
export async function importRegistry(session: Session, url: string): Promise<void> {
  const source = new Http(url.replace(/\/v1\/*$/, ''), {});
  const report = new Report(session, 'agents and MCP servers');
  const collections = [
    { type: 'agents', list: 'agents', query: {} },
    { type: 'mcp', list: 'servers', query: { status: 'all' } },
  ];
  for (const { type, list, query } of collections) {
    for await (const listed of records(source, `/v1/${type}`, list, query)) {
      // Every hall has its own built-in agent.
      if (listed.is_builtin) continue;
      const id = encodeURIComponent(String(listed.id));
      const refusal = await session.hall.http
        .request('PUT', `/v1/admin/import/${type}/${id}`, { body: listed })
        .then(
          () => undefined,
          (error: unknown) =>
            error instanceof HallError && RECORD_FAULTS.includes(error.status)
              ? error.message
              : Promise.reject(error),
        );
      report.add(`${type}/${listed.id}`, refusal);
    }
  }
  report.finish();
}
