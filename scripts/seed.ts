// `npm run seed [URL]`: fills a running hall's directory with made-up agents and MCP servers. It can be run again.

import { SetupError } from '#lib/runtime/refusal';
import { readSettings, required } from '#lib/runtime/settings';
import { loadEnvFile } from '../cli/client/env-file.js';
import { reportFailure } from '../cli/report-failure.js';
import { AGENTS, MCP_SERVERS, SAMPLE } from './seed-data.js';

async function seed(given: string | undefined): Promise<void> {
  const settings = readSettings();
  const url = given?.replace(/\/+$/, '') ?? `http://127.0.0.1:${settings.PORT}`;
  const headers = {
    authorization: `Bearer ${required(settings, 'ADMIN_TOKEN')}`,
    'content-type': 'application/json',
  };

  async function call<T>(path: string, body?: object): Promise<T> {
    const request = { headers, ...(body && { method: 'POST', body: JSON.stringify(body) }) };
    const response = await fetch(url + path, request).catch(() => {
      throw new SetupError(`No Guildhall answers at ${url}. Start one with \`npm start\`.`);
    });
    if (!response.ok) throw new SetupError(`${path} answered ${response.status}: ${await response.text()}`);
    return (await response.json()) as T;
  }

  async function addMissing(
    path: string,
    filter: string,
    member: string,
    samples: { name: string }[],
  ): Promise<void> {
    const listed = await call<Record<string, { name: string }[]>>(`${path}?${filter}=${SAMPLE}&limit=100`);
    const missing = samples.filter(({ name }) => !listed[member]?.some((record) => record.name === name));
    for (const sample of missing) await call(path, sample);
    console.log(`${url}${path}: ${missing.length} added, ${samples.length - missing.length} already there`);
  }

  await addMissing('/v1/agents', 'tag', 'agents', AGENTS);
  await addMissing('/v1/mcp', 'category', 'servers', MCP_SERVERS);
}

await loadEnvFile();
await seed(process.argv[2]).catch(reportFailure);
