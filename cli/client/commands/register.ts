import { createReadStream } from 'node:fs';
import { asFields, asText, isFields } from '#lib/protocol/content';
import { SetupError } from '#lib/runtime/refusal';
import { reasonOf } from '../../../sdk/typescript/src/errors.js';
import type { Session } from '../session.js';
import { parseJson, readText } from '../text.js';

const FETCH_LIMIT_MS = 30_000;

const isUrl = (source: string): boolean => /^https?:\/\//i.test(source);

export async function register(session: Session, source: string) {
  const [type, path, body] = await importOf(source);
  const created = await session.hall.http.request<{ id: string }>('POST', path, { body });
  session.print(
    { type, ...created },
    `Registered the ${type === 'mcp' ? 'MCP server' : 'agent'} ${created.id}`,
  );
}

async function importOf(source: string): Promise<['agent' | 'mcp', string, unknown]> {
  // The hall fetches a card itself, so that it can refresh it later. It fetches no server.json.
  if (isUrl(source) && !/\bserver\.json($|\?)/i.test(source))
    return ['agent', '/v1/agents/import', { url: source }];

  const name = source === '-' ? 'stdin' : source;
  const document = parseJson(await readText(await open(source), name), name);
  if (!isFields(document)) throw new SetupError(`${name} is neither an agent card nor a server.json.`);
  return isServer(document)
    ? ['mcp', '/v1/mcp/import', document]
    : ['agent', '/v1/agents/import', { card: document }];
}

async function open(source: string): Promise<AsyncIterable<Uint8Array>> {
  if (!isUrl(source)) return source === '-' ? process.stdin : createReadStream(source);
  const response = await fetch(source, { signal: AbortSignal.timeout(FETCH_LIMIT_MS) }).catch((error) => {
    throw new SetupError(`${source} does not answer: ${reasonOf(error)}`);
  });
  if (!response.ok || !response.body) throw new SetupError(`${source} answered ${response.status}.`);
  return response.body;
}

/** A server is named like `com.example/tool`, and has none of a card's own fields. */
function isServer(document: Record<string, unknown>): boolean {
  const { name, packages, remotes } = { ...document, ...asFields(document.server) };
  if (['skills', 'supportedInterfaces', 'url'].some((field) => field in document)) return false;
  return Boolean(packages ?? remotes) || /^[\w.-]+\/[\w.-]+$/.test(asText(name) ?? '');
}
