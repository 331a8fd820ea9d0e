// Totals for charts, kept up as tasks change.

import type { Economy } from '#lib/api/economy';
import { type Change, feeOf, isPaid } from '#lib/protocol/book';
import { only, type Queries } from '#lib/runtime/database/database';
import { insertRows } from '#lib/runtime/database/insert';
import { document } from '#lib/runtime/document';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Document } from '#proto/common/v1/common';
import type { GetEconomyRequest } from '#proto/ledger/v1/ledger';
import type { Context } from './context.js';

const HOUR = 3600;
const TOP_EARNERS = 10;
/** The row of ledger.hours that sums all the others. */
const ALL_TIME = -1;

const ADD_TO_HOUR = `ON CONFLICT (hour) DO UPDATE
  SET requested = hours.requested + excluded.requested, settled = hours.settled + excluded.settled,
    volume = hours.volume + excluded.volume, fees = hours.fees + excluded.fees`;

const hourOf = (time: number): number => time - (time % HOUR);

export async function saveEconomy(tx: Queries, changes: Change[]): Promise<void> {
  const statuses = new Map<string, number>();
  const hours = new Map<number, Economy['series'][number]>();
  for (const { before, task, entry } of changes) {
    statuses.set(task.status, (statuses.get(task.status) ?? 0) + 1);
    if (before) statuses.set(before.status, (statuses.get(before.status) ?? 0) - 1);
    const settled = Number(isPaid(task)) - Number(isPaid(before));
    if (!entry || (before && settled === 0)) continue;
    for (const hour of [hourOf(entry.receivedAt), ALL_TIME]) {
      const row = hours.get(hour) ?? { hour, requested: 0, settled: 0, volume: 0, fees: 0 };
      row.requested += before ? 0 : 1;
      row.settled += settled;
      row.volume += settled * task.amount;
      row.fees += settled * feeOf(task.amount);
      hours.set(hour, row);
    }
  }
  const counts = [...statuses].map(([status, tasks]) => ({ status, tasks }));
  await Promise.all([
    insertRows(
      tx,
      'ledger.statuses',
      counts,
      'ON CONFLICT (status) DO UPDATE SET tasks = statuses.tasks + excluded.tasks',
    ),
    insertRows(tx, 'ledger.hours', [...hours.values()], ADD_TO_HOUR),
  ]);
}

const ECONOMY = `
  SELECT json_build_object(
      'tasks', coalesce(total.requested, 0),
      'by_status', (SELECT coalesce(json_object_agg(status, tasks), '{}') FROM ledger.statuses WHERE tasks > 0),
      'volume', coalesce(total.volume, 0),
      'fees', coalesce(total.fees, 0)
    ) AS totals,
    (SELECT coalesce(json_agg(h ORDER BY hour), '[]') FROM ledger.hours h WHERE hour > $1) AS series,
    (SELECT coalesce(json_agg(best), '[]') FROM (
      SELECT agent_id, balance, verified_provider_tasks FROM ledger.accounts WHERE balance > 0
      ORDER BY balance DESC LIMIT ${TOP_EARNERS}
    ) best) AS top_earners
  FROM (SELECT) one LEFT JOIN ledger.hours total ON total.hour = ${ALL_TIME}`;

export async function getEconomy(
  { db, log }: Context,
  { hours }: GetEconomyRequest,
  call: Call,
): Promise<Document> {
  await log.catchUp(call);
  const after = Math.max(ALL_TIME, hourOf(log.now()) - hours * HOUR);
  return document<Economy>({ hours, ...only(await db.query<Omit<Economy, 'hours'>>(ECONOMY, [after])) });
}
