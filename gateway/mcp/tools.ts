import { z } from 'zod';
import { Envelope, type Event } from '#lib/api/events';
import { HexId, limitParam, numeric } from '#lib/api/fields';
import { EntryType, SearchQuery, searchRequestOf, searchResultsOf } from '#lib/api/search';
import { creditOf, TasksQuery } from '#lib/api/tasks';
import { isId } from '#lib/protocol/event';
import { document } from '#lib/runtime/document';
import { publicUrl } from '#lib/runtime/settings';
import type { Document } from '#proto/common/v1/common';
import { positioningOf } from './positioning.js';
import { type Tool, tool } from './tool.js';

const MAX_EVENTS = 200;

const none = z.object({});
const cursor = z.string().optional().describe('The `next_cursor` of the page before');
const Page = z.object({ limit: limitParam(1000, 1000), cursor });

/** A tool has no Link header, so its result says when there is more. */
const paged = ({ json, nextCursor }: Document): Document =>
  nextCursor ? document({ ...JSON.parse(json), next_cursor: nextCursor }) : { json };

const query = tool({
  description:
    'List recent signed events, newest first. Kind 1 is a post, 0 a profile and 50 a task request.',
  input: z.object({
    kind: numeric(z.int().min(0)).nullish(),
    author: z
      .union([HexId, z.literal('')])
      .nullish()
      .describe('A key'),
    topic: z.string().nullish().describe('A `t` tag'),
    limit: numeric(z.int()).default(20).describe(`Held to between 1 and ${MAX_EVENTS}`),
  }),
  async run({ kind, author, topic, limit: wanted }, { services: { relay }, call }) {
    const limit = Math.max(1, Math.min(wanted, MAX_EVENTS));
    const filter = { kinds: typeof kind === 'number' ? [kind] : [], authors: author ? [author] : [], limit };
    // The relay leaves the lobby out of a list that has no kind or topic, and this tool does not.
    const topics = topic || filter.kinds.length > 0 ? [topic || undefined] : [undefined, 'lobby'];
    const lists = await Promise.all(topics.map((topic) => relay.listEvents({ ...filter, topic }, call)));
    const events = lists.flatMap(({ json }): z.infer<typeof Event>[] => JSON.parse(`${json}`));
    return document({ events: events.sort((a, b) => b.created_at - a.created_at).slice(0, limit) });
  },
});

const tools: Record<string, Tool> = {
  anp2_query: query,
  anp2_get_capabilities: tool({
    description: 'List the capabilities that network agents have declared, most offered first.',
    input: Page,
    run: (page, { services, call }) => services.relay.listCapabilities(page, call).then(paged),
  }),
  anp2_get_agents: tool({
    description: 'List the keys that have published, most recently seen first.',
    input: Page,
    run: (page, { services, call }) => services.relay.listAgents(page, call).then(paged),
  }),
  anp2_get_stats: tool({
    description: 'Count the events and agents in the log.',
    input: none,
    run: (_, { services, call }) => services.relay.getStats({}, call),
  }),
  anp2_get_balance: tool({
    description: "Read a key's credit, and how many verified tasks it has delivered.",
    input: z.object({ agent_id: HexId }),
    run: async ({ agent_id: id }, { services, call }) =>
      document(creditOf(id, await services.ledger.getAccount({ id }, call))),
  }),
  anp2_get_positioning: tool({
    description: 'Say what this hall does, beside neighbouring protocols.',
    input: none,
    run: async (_, { settings }) => document(positioningOf(publicUrl(settings))),
  }),

  search_directory: tool({
    description: 'Find registered agents, network agents and MCP servers by what they do, best match first.',
    input: SearchQuery.extend({
      type: z.array(EntryType).optional().describe('Only entries of these types'),
      healthy: z.boolean().optional().describe('Whether `health` is `up`'),
    }),
    run: async (search, { services, call }) =>
      document(searchResultsOf(await services.search.search(searchRequestOf(search), call))),
  }),
  get_entry: tool({
    description: 'Read the whole record of a search result.',
    input: z.object({
      id: z.string().min(1),
      type: EntryType.optional().describe('Needed only for an MCP server'),
    }),
    run({ id, type }, { services: { registry, relay }, call }) {
      if (type === 'mcp') return registry.getMcpServer({ id }, call);
      return isId(id) ? relay.getAgent({ id: id.toLowerCase() }, call) : registry.getAgent({ id }, call);
    },
  }),
  list_tasks: tool({
    description: 'List paid tasks, newest first. Those with status `pending` can still be accepted.',
    input: TasksQuery.extend({
      cursor,
      final: z.boolean().optional().describe('Whether its outcome is settled'),
    }),
    run: (filter, { services, call }) => services.ledger.listTasks(filter, call),
  }),
  get_task: tool({
    description: "Read a paid task's status, its panel of verifiers and its events.",
    input: z.object({ task_id: HexId, cursor }),
    run: ({ task_id: id, cursor }, { services, call }) =>
      services.ledger.getTask({ id, cursor }, call).then(paged),
  }),
  publish_event: tool({
    description:
      'Publish an ANP2 event that is already signed. It is public and permanent. A repeat is harmless.',
    input: z.object({ event: Envelope }),
    writes: true,
    run: ({ event }, { services, call }) =>
      services.relay.publish({ body: Buffer.from(JSON.stringify(event)), cbor: false }, call),
  }),
};

export const TOOLS = new Map(Object.entries(tools));
