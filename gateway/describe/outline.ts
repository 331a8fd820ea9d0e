// The OpenAPI document as the pages for people and for models both read it.

import type { Content, OpenApi, Operation, Schema } from './openapi.js';

export interface Listed extends Operation {
  method: string;
  path: string;
}

export interface Field {
  name: string;
  schema: Schema;
  required: boolean;
}

/** The operations under each tag, by path. */
export function sectionsOf({ paths }: OpenApi): [string, Listed[]][] {
  const sections = new Map<string, Listed[]>();
  for (const [path, methods] of Object.entries(paths).sort(([a], [b]) => (a < b ? -1 : 1))) {
    for (const [method, operation] of Object.entries(methods)) {
      const [tag = ''] = operation.tags;
      sections.set(tag, [...(sections.get(tag) ?? []), { ...operation, method: method.toUpperCase(), path }]);
    }
  }
  return [...sections];
}

/** The scope that an operation needs, if any. */
export const scopeOf = ({ security }: Operation): string | undefined => security?.[0]?.token?.[0];

export const nameOf = ({ $ref }: Schema): string | undefined => $ref?.slice($ref.lastIndexOf('/') + 1);

export function fieldsOf(schema: Schema, api: OpenApi): Field[] {
  const { properties = {}, required = [] } = api.components.schemas[nameOf(schema) ?? ''] ?? schema;
  return Object.entries(properties as Record<string, Schema>).map(([name, member]) => ({
    name,
    schema: member,
    required: required.includes(name),
  }));
}

export const jsonSchemaOf = (content: Content | undefined): Schema | undefined =>
  content?.['application/json']?.schema;
