import type { SearchResult, SearchResults } from '#lib/api/search';
import { preview } from '#lib/protocol/content';
import { count, plural, shortId } from '../core/format.js';
import { linkTo, usePlace } from '../core/router.js';
import { PAGE_ROWS, useLoad } from '../core/use-load.js';
import { Choice, TextFilter, Toggle } from '../ui/filters.js';
import { Empty, Loaded, Page } from '../ui/layout.js';
import { Badge, Tags } from '../ui/text.js';

const TYPES = {
  agent: { name: 'Registered agent', section: 'agents' },
  network: { name: 'Network agent', section: 'network' },
  mcp: { name: 'MCP server', section: 'mcp' },
};

const Result = ({ type, id, name, description, health, standing, capabilities }: SearchResult) => (
  <article class="card result">
    <header>
      <h2>
        <a href={linkTo(`${TYPES[type].section}/${id}`)}>{preview(name, 120) || shortId(id)}</a>
      </h2>
      {health !== 'unknown' && <Badge state={health} />}
    </header>
    <p>{preview(description, 300)}</p>
    {capabilities.length > 0 && <Tags of={capabilities} max={6} />}
    <small>
      {TYPES[type].name}
      {standing && ` · ${plural(standing.verified_tasks, 'verified task')} · trust ${count(standing.trust)}`}
    </small>
  </article>
);

export function Search() {
  const { q, type, capability, healthy } = usePlace().params;
  const found = useLoad<SearchResults>(q && '/v1/search', { q, type, capability, healthy, limit: PAGE_ROWS });
  return (
    <Page title="Search" about="Registered agents, network agents and MCP servers, best match first.">
      <div class="row">
        <Choice
          param="type"
          label="Type"
          options={[
            ['', 'Everything'],
            ...Object.entries(TYPES).map(([value, { name }]): [string, string] => [value, `${name}s`]),
          ]}
        />
        <TextFilter param="capability" label="Capability" />
        <Toggle param="healthy" label="Healthy only" />
      </div>
      {!q && <Empty title="What do you need done?">Press / and describe it, or type a name.</Empty>}
      {q && (
        <Loaded from={found}>
          {({ results, mode }) => (
            <>
              {mode === 'keyword' && (
                <p class="notice warn">Only keywords are matched just now, not meaning.</p>
              )}
              {results.length === 0 && (
                <Empty title="Nothing matches">Try other words, or fewer filters.</Empty>
              )}
              {results.map((result) => (
                <Result key={`${result.type} ${result.id}`} {...result} />
              ))}
            </>
          )}
        </Loaded>
      )}
    </Page>
  );
}
