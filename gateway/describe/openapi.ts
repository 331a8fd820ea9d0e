import { z } from 'zod';
import { VERSION } from '#lib/runtime/version';
import { pathsOf, type Route } from '../route.js';

export type Schema = z.core.JSONSchema.BaseSchema;

/** By media type. */
export type Content = Record<string, { schema?: Schema }>;

interface Parameter {
  name: string;
  in: 'path' | 'query';
  description: string | undefined;
  required: boolean;
  schema: Schema;
}

export interface Operation {
  tags: string[];
  summary: string;
  security: { token?: string[] }[] | undefined;
  parameters: Parameter[];
  requestBody: { required: boolean; content: Content } | undefined;
  responses: Record<string, { description: string; content: Content }>;
}

export interface OpenApi {
  openapi: string;
  info: { title: string; version: string; description: string };
  servers: { url: string }[];
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema>; securitySchemes: object };
}

export const openApiPath = (path: string): string => path.replace(/:(\w+)/g, '{$1}');

function securityOf({ auth }: Route): Operation['security'] {
  if (auth === undefined || auth === 'never') return undefined;
  return auth === 'optional' ? [{}, { token: [] }] : [{ token: [auth] }];
}

const listedPath = (route: Route): string => pathsOf(route)[0] ?? '';

/** A request that fails a route's `when` goes on to the next route on its path, and is refused in that one's words. */
function errorSchemaOf(route: Route, routes: Route[]): z.ZodType {
  const sharing = routes.filter(
    (other) => other.method === route.method && pathsOf(other).includes(listedPath(route)),
  );
  const reached = sharing.filter((_, index) => sharing.slice(0, index).every(({ when }) => when));
  return reached.length > 1
    ? z.union(reached.map(({ surface }) => surface.errorSchema))
    : route.surface.errorSchema;
}

/** The OpenAPI 3.1 document of these routes. Each is listed once, under its first prefix. */
export function openApiDocument(routes: Route[], serverUrl: string): OpenApi {
  const schemas: Record<string, Schema> = {};

  // Schemas that have an `id` come out under $defs, and move to the document's components.
  function convert(schema: z.ZodType): Schema {
    const converted = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
    const { $schema, $defs, ...rest } = JSON.parse(
      JSON.stringify(converted).replaceAll('#/$defs/', '#/components/schemas/'),
    );
    Object.assign(schemas, $defs);
    return rest;
  }

  function parameters(schema: z.ZodType | undefined, place: Parameter['in']): Parameter[] {
    const { properties = {}, required = [] } = schema ? convert(schema) : {};
    return Object.entries(properties as Record<string, Schema>).map(([name, { description, ...value }]) => ({
      name,
      in: place,
      description,
      required: required.includes(name),
      schema: value,
      ...(value.type === 'array' && { explode: false }),
    }));
  }

  const content = (types: Record<string, z.ZodType>) =>
    Object.fromEntries(Object.entries(types).map(([type, schema]) => [type, { schema: convert(schema) }]));

  function operation(route: Route): Operation {
    const { surface, summary, params, query, body, status = 200, response } = route;
    const success =
      typeof response === 'string' ? { [response]: {} } : content({ 'application/json': response });
    return {
      tags: [surface.name],
      summary,
      security: securityOf(route),
      parameters: [...parameters(params, 'path'), ...parameters(query, 'query')],
      requestBody: body && { required: true, content: content(body) },
      responses: {
        [status]: { description: 'Success', content: success },
        default: {
          description: 'A refusal',
          content: content({ 'application/json': errorSchemaOf(route, routes) }),
        },
      },
    };
  }

  const paths: OpenApi['paths'] = {};
  for (const route of routes) {
    const path = openApiPath(listedPath(route));
    paths[path] = { [route.method]: operation(route), ...paths[path] };
  }
  return {
    openapi: '3.1.0',
    info: {
      title: 'Guildhall',
      version: VERSION,
      description:
        'Paths under /api are ANP2, and paths under /v1 are the registry. Most also answer without a prefix.',
    },
    servers: [{ url: serverUrl }],
    paths,
    components: { schemas, securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
  };
}
