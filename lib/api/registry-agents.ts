import { z } from 'zod';
import { HexId } from './fields.js';
import { AgentStatus, Health, Lifecycle, StoredTime } from './registry-feed.js';
import {
  Description,
  Flag,
  GivenTime,
  Labels,
  Name,
  paging,
  pagingReply,
  Term,
  WebUrl,
} from './registry-fields.js';

const AuthType = z.enum(['none', 'apikey', 'oauth']);
const Hosting = z.enum(['referenced', 'hosted']);
const ProxyAccess = z
  .enum(['public', 'token', 'owner'])
  .describe('Who may call through the proxy: anyone, the holder of any token, or the owner');
const Bit = z.literal([0, 1]);

const inByteOrder = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));

export const Capabilities = Labels.overwrite((labels) => labels.toSorted(inByteOrder));

export const HeaderName = z
  .string()
  .trim()
  .regex(/^[\w!#$%&'*+.^`|~-]{0,100}$/, 'expected the name of an HTTP header');

const AgentFields = z
  .object({
    name: Name,
    description: Description.min(20),
    provider: Name,
    version: z.string().trim().max(100),
    protocols: Labels,
    endpoint_url: WebUrl.nullable(),
    auth_type: AuthType,
    auth_header: HeaderName.transform((name) => name || null).nullable(),
    hosting: Hosting,
    capabilities: Capabilities,
    tags: Labels,
    proxy_enabled: z.union([z.boolean(), Bit], 'expected true, false, 1 or 0').transform(Boolean),
    proxy_timeout_ms: z.int().min(100).max(600_000),
    proxy_access: ProxyAccess,
    health_url: WebUrl.nullable().describe('Probed in place of the endpoint'),
    health_expected_status: z.int().min(100).max(599).nullable(),
    agent_key: HexId.nullable().describe(
      "A network key whose profile names this record's id as `registry_id`",
    ),
  })
  .partial();

export const NewAgent = AgentFields.required({ name: true, description: true, provider: true });

export const AgentChanges = AgentFields.extend({
  status: AgentStatus.optional(),
  owner_user_id: z.string().optional().describe('Only an admin may change it'),
});

export const RestoredAgent = NewAgent.extend({
  description: Description,
  status: AgentStatus.optional(),
  lifecycle: Lifecycle.optional(),
  owner_user_id: z.string().nullish(),
  created_at: GivenTime,
  updated_at: GivenTime.nullish(),
});

export const AgentImport = z
  .object({
    url: WebUrl.optional().describe("An agent's site, or its card's own address"),
    card: z.looseObject({}).optional().describe('A card in any A2A shape from 0.1 to 1.0'),
  })
  .refine(({ url, card }) => (url === undefined) !== (card === undefined), 'expected either url or card');

export const CreatedAgent = z
  .object({ id: z.string(), status: z.literal('created'), agent_card_url: z.string() })
  .meta({ id: 'CreatedAgent' });
export type CreatedAgent = z.infer<typeof CreatedAgent>;

const MaskedUrl = z.string().nullable().describe('Only the owner sees its query');

export const Agent = z
  .object({
    id: z.string(),
    name: z.string(),
    description: z.string(),
    provider: z.string(),
    version: z.string(),
    protocols: z.array(z.string()),
    endpoint_url: MaskedUrl,
    auth_type: AuthType,
    auth_header: z.string().nullable(),
    hosting: Hosting,
    capabilities: z.array(z.string()),
    tags: z.array(z.string()),
    status: AgentStatus,
    lifecycle: Lifecycle,
    health: Health,
    health_url: MaskedUrl,
    health_expected_status: z.int().nullable(),
    proxy_enabled: Bit,
    proxy_timeout_ms: z.int(),
    proxy_access: ProxyAccess,
    agent_key: z.string().nullable(),
    source_url: MaskedUrl,
    card_signature: z
      .enum(['unsigned', 'verified', 'unverified'])
      .nullable()
      .describe('Null unless imported'),
    created_at: StoredTime,
    updated_at: StoredTime,
    owner_user_id: z.string(),
    is_builtin: Bit,
    agent_card: z.string().nullable().describe('The card, as JSON text'),
  })
  .meta({ id: 'RegisteredAgent' });
export type Agent = z.infer<typeof Agent>;

export const AgentsQuery = z.object({
  status: Term.optional(),
  hosting: Term.optional(),
  protocol: Term.optional(),
  tag: Term.optional(),
  capability: Term.optional(),
  name: Term.optional().describe('Part of the name'),
  mine: Flag.describe('Only those of the signed-in user'),
  deleted: Flag.describe('The deleted agents, in place of the others'),
  ...paging,
});

export const Agents = z.object({ agents: z.array(Agent), ...pagingReply });

export const AgentCard = z
  .looseObject({
    name: z.string(),
    description: z.string(),
    version: z.string(),
    url: z.string(),
    supportedInterfaces: z.array(
      z.looseObject({ url: z.string(), protocolBinding: z.string(), protocolVersion: z.string() }),
    ),
    skills: z.array(z.looseObject({ id: z.string(), name: z.string(), tags: z.array(z.string()) })),
  })
  .meta({ id: 'RegisteredAgentCard', description: 'Valid for A2A 0.2, 0.3 and 1.0' });
export type AgentCard = z.infer<typeof AgentCard>;
