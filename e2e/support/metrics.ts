import assert from 'node:assert/strict';
import type { Child } from '../../deploy/local/child.js';
import { opsUrl } from '../../deploy/local/halls.js';

/** The value of one series of a process's Prometheus metrics, written with its labels. */
export async function metric(part: Child, series: string): Promise<number> {
  const text = await (await fetch(`${opsUrl(part)}/metrics`)).text();
  const line = text.split('\n').find((candidate) => candidate.startsWith(`${series} `));
  assert.ok(line, `${part.name} has no ${series}`);
  return Number(line.slice(series.length));
}
