// A2A 0.3 tags a security scheme with `type`, and 1.0 wraps it in a member. We keep the first and serve both.

import { isObject } from '../input.js';

type Scheme = { type: string } & Record<string, unknown>;

export interface Security {
  schemes: Record<string, Scheme>;
  /** Any one of these will do. Each gives the schemes that it needs, with their scopes. */
  requirements: Record<string, string[]>[];
}

const WRAPPERS: Record<string, string> = {
  apiKey: 'apiKeySecurityScheme',
  http: 'httpAuthSecurityScheme',
  oauth2: 'oauth2SecurityScheme',
  openIdConnect: 'openIdConnectSecurityScheme',
  mutualTLS: 'mtlsSecurityScheme',
};

export const apiKeyIn = (name: string, description?: string): Scheme => ({
  type: 'apiKey',
  in: 'header',
  name,
  description,
});

export const bearer = (description?: string): Scheme => ({ type: 'http', scheme: 'bearer', description });

export const allOf = (schemes: Record<string, Scheme>): Security => ({
  schemes,
  requirements: Object.keys(schemes).length > 0 ? [mapValues(schemes, () => [])] : [],
});

function mapValues<From, To>(
  object: Record<string, From>,
  map: (value: From) => To | undefined,
): Record<string, To> {
  const entries = Object.entries(object).map(([name, value]) => [name, map(value)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function readScheme(given: unknown): Scheme | undefined {
  if (!isObject(given)) return undefined;
  const tag = typeof given.type === 'string' ? given.type.toLowerCase().replace('httpauth', 'http') : '';
  const found = Object.entries(WRAPPERS).find(
    ([type, wrapper]) => wrapper in given || type.toLowerCase() === tag,
  );
  if (!found) return undefined;
  const [type, wrapper] = found;
  const { location, ...members } = isObject(given[wrapper]) ? given[wrapper] : given;
  return { ...(location !== undefined && { in: location }), ...members, type };
}

/** Reads either shape. A scheme of an unknown type is left out. */
export function readSecurity(schemes: unknown, requirements: unknown): Security {
  const scopesOf = (given: unknown): string[] =>
    [isObject(given) ? given.list : given].flat().filter((scope) => typeof scope === 'string');
  return {
    schemes: mapValues(isObject(schemes) ? schemes : {}, readScheme),
    requirements: (Array.isArray(requirements) ? requirements : [])
      .filter(isObject)
      .map((requirement) =>
        mapValues(isObject(requirement.schemes) ? requirement.schemes : requirement, scopesOf),
      ),
  };
}

function wrapped({ type, in: location, flows, ...members }: Scheme): object {
  // In 1.0 a scheme has one flow.
  const flow = isObject(flows) ? Object.fromEntries(Object.entries(flows).slice(0, 1)) : undefined;
  return { [WRAPPERS[type] ?? type]: { ...members, location, flows: flow } };
}

/** The members of a card that state its security. */
export function writeSecurity({ schemes, requirements }: Security, isV1: boolean): object {
  if (!isV1) return { securitySchemes: schemes, security: requirements };
  return {
    securitySchemes: mapValues(schemes, wrapped),
    securityRequirements: requirements.map((needed) => ({
      schemes: mapValues(needed, (list) => ({ list })),
    })),
  };
}
