// Reads a card by its shape, whatever version it claims. Real cards stray, so only what we rely on is strict.

import { z } from 'zod';
import { Capabilities, HeaderName } from '#lib/api/registry-agents';
import { MAX_DESCRIPTION_CHARS, MAX_LABELS, MAX_NAME_CHARS, Name, WebUrl } from '#lib/api/registry-fields';
import { validate } from '#lib/runtime/input';
import type { AgentInterface, AgentRecord, ImportedCard, Skill } from '../agents/record.js';
import { cut, invalidField } from '../input.js';
import { readSecurity, type Security } from './security.js';

const MAX_SKILLS = 500;
const MAX_INTERFACES = 20;

const lenient = <T extends z.ZodType>(schema: T) => schema.optional().catch(undefined);

const Text = lenient(z.string().trim().min(1));
const Texts = lenient(
  z.array(z.unknown()).transform((items) => items.filter((item) => typeof item === 'string')),
);
const Bool = lenient(z.boolean());
const Version = lenient(z.union([z.string().trim().min(1).max(100), z.number().transform(String)]));
/** gRPC interfaces give only a host and port. */
const InterfaceUrl = z.union(
  [WebUrl, z.string().regex(/^[\w.-]{1,253}:\d{1,5}$/)],
  'expected an http(s) URL with no user name or password',
);

const Interfaces = z
  .array(
    z.object({
      url: InterfaceUrl,
      protocolBinding: Text,
      transport: Text,
      protocolVersion: Version,
      tenant: Text,
    }),
  )
  .max(MAX_INTERFACES)
  .nullish();

const GivenSkill = z
  .object({
    id: Text,
    name: Text,
    description: Text,
    tags: Texts,
    examples: Texts,
    inputModes: Texts,
    outputModes: Texts,
  })
  .refine(({ id, name }) => id ?? name, { path: ['name'], error: 'a skill needs a name or an id' });

const GivenCard = z.object({
  name: Name,
  description: z.string().trim().max(MAX_DESCRIPTION_CHARS).nullish(),
  version: Version,
  protocolVersion: Version,
  url: InterfaceUrl.nullish(),
  preferredTransport: Text,
  additionalInterfaces: Interfaces,
  supportedInterfaces: Interfaces,
  provider: lenient(
    z.preprocess(
      (provider) => (typeof provider === 'string' ? { name: provider } : provider),
      z.object({ organization: Text, name: Text, url: lenient(WebUrl) }),
    ),
  ),
  author: Text,
  tags: Texts,
  skills: z.array(GivenSkill).max(MAX_SKILLS).nullish(),
  capabilities: lenient(
    z.object({
      streaming: Bool,
      pushNotifications: Bool,
      stateTransitionHistory: Bool,
      extendedAgentCard: Bool,
      extensions: lenient(
        z.array(
          z.object({
            uri: z.string(),
            description: Text,
            required: Bool,
            params: lenient(z.looseObject({})),
          }),
        ),
      ),
    }),
  ),
  supportsAuthenticatedExtendedCard: Bool,
  authentication: lenient(z.object({ schemes: Texts, apiKeyHeader: Text })),
  securitySchemes: z.unknown().optional(),
  security: z.unknown().optional(),
  securityRequirements: z.unknown().optional(),
  defaultInputModes: Texts,
  defaultOutputModes: Texts,
  documentationUrl: lenient(WebUrl),
  iconUrl: lenient(WebUrl),
});
type GivenCard = z.infer<typeof GivenCard>;

type Auth = Pick<AgentRecord, 'auth_type' | 'auth_header'>;

export interface ReadCard {
  fields: Auth &
    Pick<
      AgentRecord,
      'name' | 'description' | 'provider' | 'version' | 'endpoint_url' | 'capabilities' | 'tags'
    >;
  card: Omit<ImportedCard, 'signature'>;
}

/** The capability that a skill stands for. */
export const skillLabel = ({ name }: Skill): string => cut(name, MAX_NAME_CHARS).trim();

/** The interface that the hall probes and proxies. */
export function endpointOf(interfaces: AgentInterface[]): string | null {
  const web = interfaces.filter(({ url }) => /^https?:\/\//i.test(url));
  return (web.find(({ protocolBinding }) => protocolBinding === 'JSONRPC') ?? web[0])?.url ?? null;
}

export function readCard(value: unknown): ReadCard {
  const { card: given } = validate(z.object({ card: GivenCard }), { card: value }, 'body');
  const interfaces = interfacesOf(given);
  const endpoint_url = endpointOf(interfaces);
  const skills = (given.skills ?? []).map(skillOf);
  const security = readSecurity(given.securitySchemes, given.securityRequirements ?? given.security);
  const { name, provider, defaultInputModes, defaultOutputModes, documentationUrl, iconUrl } = given;
  const host = endpoint_url && new URL(endpoint_url).hostname;
  const tags = [...(given.tags ?? []), ...skills.flatMap(({ tags }) => tags)];
  const extendedAgentCard = given.capabilities?.extendedAgentCard ?? given.supportsAuthenticatedExtendedCard;
  const read = {
    fields: {
      name,
      description: given.description || name,
      provider: cut(provider?.organization ?? provider?.name ?? given.author ?? host ?? name, MAX_NAME_CHARS),
      version: given.version ?? '1.0.0',
      endpoint_url,
      capabilities: Capabilities.parse(firstLabels(skills.map(skillLabel))),
      tags: firstLabels(tags.map((tag) => cut(tag, MAX_NAME_CHARS).trim())),
      ...authOf(security, given),
    },
    card: {
      interfaces,
      skills,
      capabilities: { streaming: false, ...given.capabilities, extendedAgentCard },
      security,
      members: { defaultInputModes, defaultOutputModes, documentationUrl, iconUrl },
      providerUrl: provider?.url,
    },
  };
  // As it will be stored, so that no undefined member hides a default.
  return JSON.parse(JSON.stringify(read));
}

const firstLabels = (labels: string[]): string[] => [...new Set(labels)].filter(Boolean).slice(0, MAX_LABELS);

function skillOf({
  id,
  name = id ?? '',
  description = name,
  tags = [],
  examples = [],
  ...modes
}: z.infer<typeof GivenSkill>): Skill {
  return { id: id ?? name, name, description, tags, examples, ...modes };
}

function interfacesOf(given: GivenCard): AgentInterface[] {
  const isV1 = Boolean(given.supportedInterfaces?.length);
  const flat = given.url
    ? [{ url: given.url, transport: given.preferredTransport }, ...(given.additionalInterfaces ?? [])]
    : [];
  const listed: NonNullable<z.infer<typeof Interfaces>> = (isV1 && given.supportedInterfaces) || flat;
  if (listed.length === 0) {
    throw invalidField(
      ['card', 'supportedInterfaces'],
      'a card needs supportedInterfaces or url, to say where its agent answers',
    );
  }
  const interfaces = listed.map(({ url, protocolBinding, transport, protocolVersion, tenant }) => ({
    url,
    protocolBinding: bindingOf(protocolBinding ?? transport ?? 'JSONRPC'),
    // A flat card is 0.3 or older, even if it claims otherwise.
    protocolVersion: isV1
      ? (/^\d+\.\d+/.exec(protocolVersion ?? given.protocolVersion ?? '')?.[0] ?? '1.0')
      : '0.3',
    tenant,
  }));
  return [...new Map(interfaces.map((found) => [JSON.stringify(found), found])).values()];
}

function bindingOf(given: string): string {
  if (/^json-?rpc/i.test(given)) return 'JSONRPC';
  if (/^(rest|http\+json)$/i.test(given)) return 'HTTP+JSON';
  return /^grpc$/i.test(given) ? 'GRPC' : given;
}

/** How the proxy passes on a caller's key. */
function authOf({ schemes, requirements }: Security, { authentication }: GivenCard): Auth {
  const [needed = ''] = [...requirements, schemes].flatMap(Object.keys);
  const scheme = Object.entries(schemes).find(([name]) => name === needed)?.[1];
  const kind = scheme?.type ?? authentication?.schemes?.[0] ?? '';
  if (/^api.?key$/i.test(kind)) {
    const header = scheme ? scheme.in === 'header' && scheme.name : authentication?.apiKeyHeader;
    return { auth_type: 'apikey', auth_header: HeaderName.safeParse(header).data || null };
  }
  return { auth_type: /^(oauth|openid|http|bearer)/i.test(kind) ? 'oauth' : 'none', auth_header: null };
}
