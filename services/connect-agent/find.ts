import { MAX_QUERY_CHARS, type SearchResult, searchResultsOf } from '#lib/api/search';
import { Refusal } from '#lib/runtime/refusal';
import type { Call } from '#lib/runtime/rpc/contract';
import { publicUrl } from '#lib/runtime/settings';
import type { Context } from './context.js';
import type { Wanted } from './dialogue/intent.js';
import type { Answer } from './turn.js';

const MAX_MATCHES = 5;
const MAX_SUMMARY_CHARS = 160;

const PATHS = { agent: 'v1/agents', network: 'api/agents', mcp: 'v1/mcp' };

/** Strangers wrote these, so each is kept to one line and cannot pass for the agent's own words. */
function oneLine(text: string): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  return line.length > MAX_SUMMARY_CHARS ? `${line.slice(0, MAX_SUMMARY_CHARS).toWellFormed()}…` : line;
}

function describe({ type, id, name, description, health, standing }: SearchResult, base: string): string {
  const facts = [health !== 'unknown' && health, standing && `${standing.verified_tasks} verified tasks`];
  const note = facts.filter(Boolean).join(', ');
  return `${oneLine(name)}${note && ` (${note})`}: ${oneLine(description)}\n   ${base}/${PATHS[type]}/${id}`;
}

/** Answers "find me an agent that…" from the directory. */
export async function find(
  { services, settings }: Context,
  { query, type }: Wanted,
  call: Call,
): Promise<Pick<Answer, 'text' | 'artifact'>> {
  const types = type === 'mcp' ? ['mcp'] : ['agent', 'network'];
  const q = query.slice(0, MAX_QUERY_CHARS).toWellFormed();
  const reply = await services.search
    .search({ q, types, limit: MAX_MATCHES }, call)
    .catch((error: unknown) => {
      if (error instanceof Refusal && error.status >= 500) return undefined;
      throw error;
    });
  if (!reply)
    return { text: 'I cannot search just now, because the search service is unavailable. Try again soon.' };

  const { results } = searchResultsOf(reply);
  const lines = results.map((result, index) => `${index + 1}. ${describe(result, publicUrl(settings))}`);
  return {
    text:
      lines.length > 0 ? `The best matches:\n${lines.join('\n')}` : 'Nothing in the directory matches that.',
    artifact: {
      name: 'matches',
      description: 'Directory entries, best first',
      parts: [{ data: { results } }],
    },
  };
}
