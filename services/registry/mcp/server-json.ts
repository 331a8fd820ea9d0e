// Reads a server.json of any vintage into the current schema, and writes one for a server that was typed in.

import { z } from 'zod';
import { Description, MAX_NAME_CHARS, Name, WebUrl } from '#lib/api/registry-fields';
import { Tools } from '#lib/api/registry-mcp';
import { asFields } from '#lib/protocol/content';
import { validate } from '#lib/runtime/input';
import { cut, isObject } from '../input.js';
import { slugOf } from '../store/create.js';
import { withoutQuery } from '../store/show.js';
import type { McpRecord } from './record.js';

const SCHEMA = 'https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json';
const MAX_SUMMARY_CHARS = 100;
const REGISTRY_NAME = /^[a-zA-Z0-9.-]+\/[a-zA-Z0-9._-]+$/;
/** Members whose keys are the publisher's own. */
const FREE_FORM = ['_meta', 'variables', 'tools'];

export interface ServerJson extends Record<string, unknown> {
  name: string;
  version: string;
}

/** The name of a server that was typed in. No import may take one. */
export const localName = (id: string): string => `local/${id}`;

const registryNameOf = (given: string): string =>
  REGISTRY_NAME.test(given) ? given.replace(/^local\//, 'imported/') : `imported/${slugOf(given)}`;

const Version = z
  .string()
  .trim()
  .min(1)
  .max(255)
  .refine(
    (version) => !/^(latest$|[\^~<>=*])|\|\|/.test(version),
    'expected one version, not a range or "latest"',
  );

// Older schemas call a package's registry and identifier `registry_name` and `name`, and give it no transport.
const Package = z.preprocess(
  (given) => {
    if (!isObject(given)) return given;
    const { registryName, name, ...rest } = given;
    const registryType = registryName === 'docker' ? 'oci' : registryName;
    return { registryType, identifier: name, transport: { type: 'stdio' }, ...rest };
  },
  z.looseObject({
    registryType: z.string(),
    identifier: z.string(),
    transport: z.looseObject({ type: z.string() }),
  }),
);

const Remote = z.preprocess(
  (given) => {
    if (!isObject(given)) return given;
    const { transportType, type = transportType, ...rest } = given;
    return { type: type === 'streamable' || type === 'http' ? 'streamable-http' : type, ...rest };
  },
  z.looseObject({
    type: z.enum(['streamable-http', 'sse']),
    url: z
      .string()
      .regex(/^(https?:\/\/[^/@\s]+([/?]|$)|\{)/i, 'expected an http(s) URL with no user name or password'),
  }),
);

const CREDENTIAL = /(?<=[?&])([\w.-]{0,40}(?:key|token|secret|pass|auth|sig)[\w.-]{0,40})=(?!\{)[^&#]+/gi;

/** Anyone may read the file, so a credential in a remote's query becomes a variable, which an editor asks for. */
function withoutCredentials(remote: z.infer<typeof Remote>): z.infer<typeof Remote> {
  const secrets = [...remote.url.matchAll(CREDENTIAL)].map(([, name]) => [
    name,
    { isRequired: true, isSecret: true },
  ]);
  if (secrets.length === 0) return remote;
  const variables = { ...asFields(remote.variables), ...Object.fromEntries(secrets) };
  return { ...remote, url: remote.url.replace(CREDENTIAL, '$1={$1}'), variables };
}

const GivenServer = z.looseObject({
  name: Name.refine(
    (name) => REGISTRY_NAME.test(name) || slugOf(name),
    'expected a name such as com.example/weather',
  ),
  title: Name.optional().catch(undefined),
  description: Description,
  version: Version.optional(),
  versionDetail: z.object({ version: Version }).optional(),
  repository: z.looseObject({ url: WebUrl }).optional().catch(undefined),
  websiteUrl: WebUrl.optional().catch(undefined),
  packages: z.array(Package).nullish(),
  remotes: z.array(Remote).nullish(),
  tools: Tools.optional(),
});

function camelCased(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(camelCased);
  if (!isObject(value)) return value;
  const camel = (key: string) =>
    key.replace(/(?<=[a-z])_([a-z])/g, (_, letter: string) => letter.toUpperCase());
  const members = Object.entries(value).map(([key, member]) => {
    if (key !== 'variables' || !isObject(member))
      return [camel(key), FREE_FORM.includes(key) ? member : camelCased(member)];
    return [
      key,
      Object.fromEntries(Object.entries(member).map(([name, input]) => [name, camelCased(input)])),
    ];
  });
  return Object.fromEntries(members);
}

const summaryOf = (text: string): string =>
  text.length > MAX_SUMMARY_CHARS ? `${cut(text, MAX_SUMMARY_CHARS - 1)}…` : text;

const transportOf = (type = 'stdio'): McpRecord['transport'] =>
  type === 'stdio' || type === 'sse' ? type : 'http';

export function readServerJson(value: unknown) {
  // A registry's reply wraps the file in `server`.
  const file = isObject(value) && isObject(value.server) ? value.server : value;
  const { versionDetail, status, tools, $schema, ...given } = validate(GivenServer, camelCased(file), 'body');
  const name = registryNameOf(given.name);
  const version = given.version ?? versionDetail?.version ?? '0.0.0';
  const [packages, remotes] = [given.packages ?? undefined, given.remotes ?? undefined];
  const [remote] = remotes ?? [];
  const server: ServerJson = {
    $schema: SCHEMA,
    ...given,
    name,
    version,
    description: summaryOf(given.description),
    packages,
    remotes: remotes?.map(withoutCredentials),
  };
  const fields = {
    name: given.title ?? given.name,
    registry_name: name,
    version,
    description: given.description,
    transport: transportOf(remote?.type ?? packages?.[0]?.transport.type),
    config_url: remote?.url.includes('{') ? null : (WebUrl.safeParse(remote?.url).data ?? null),
    package_url: given.repository?.url ?? given.websiteUrl ?? null,
    author: REGISTRY_NAME.test(given.name) ? cut(name.slice(0, name.indexOf('/')), MAX_NAME_CHARS) : null,
    ...(tools && { tools }),
  } satisfies Partial<McpRecord>;
  return { server, fields };
}

const PACKAGE_PAGES = {
  npm: /^https:\/\/(?:www\.)?npmjs\.com\/package\/((?:@[\w.-]+\/)?[\w.-]+)/,
  pypi: /^https:\/\/pypi\.org\/project\/([\w.-]+)/,
};

export function writeServerJson({
  registry_name,
  name,
  description,
  transport,
  config_url,
  package_url,
}: McpRecord): ServerJson {
  const packages = Object.entries(PACKAGE_PAGES).flatMap(([registryType, page]) => {
    const identifier = page.exec(package_url ?? '')?.[1];
    return identifier && transport === 'stdio'
      ? { registryType, identifier, transport: { type: 'stdio' } }
      : [];
  });
  const url = config_url && withoutQuery(config_url);
  const type = transport === 'sse' ? 'sse' : 'streamable-http';
  return {
    $schema: SCHEMA,
    name: registry_name,
    title: summaryOf(name),
    description: summaryOf(description),
    version: '0.0.0',
    ...(package_url && { websiteUrl: withoutQuery(package_url) }),
    ...(packages.length > 0 && { packages }),
    ...(url && transport !== 'stdio' && { remotes: [{ type, url }] }),
  };
}
