import type { Request, Response } from 'express';
import type { z } from 'zod';
import type { Scope } from '#lib/runtime/principal';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Surface } from './surfaces.js';

/** What a handler sends. A service's Document is one as it stands. */
export interface Reply {
  json: string | Buffer;
  /** Becomes a `Link: <…>; rel="next"` header. */
  nextCursor?: string | undefined;
}

/** A reply in the media type that its route declares as `response`. */
export interface TextReply {
  text: string;
}

export interface Input<Params, Query> {
  params: Params;
  query: Query;
  /** Unparsed: the service that owns the route reads it. Empty if the route declares none. */
  body: Buffer;
  call: Call;
  req: Request;
  res: Response;
}

/** One operation. This declaration drives mounting, validation and the OpenAPI document. */
export interface Route<Params = unknown, Query = unknown> {
  surface: Surface;
  method: 'get' | 'post' | 'put' | 'delete';
  /** In Express's syntax, without a prefix. */
  path: string;
  /** Where it answers, if not under each of its surface's prefixes. The first is the documented one. */
  prefixes?: string[];
  /** For a path that two routes share. When false, the request goes on to the next one. */
  when?(req: Request, body: Buffer): boolean;
  summary: string;
  /**
   * The scope that a caller needs, or `optional` to know a caller who has a token: either sets `call.principal`.
   * With PRIVATE=1 every route needs a token, unless this is `never`.
   */
  auth?: Scope | 'optional' | 'never';
  params?: z.ZodType<Params>;
  query?: z.ZodType<Query>;
  /** Schemas by media type. */
  body?: Record<string, z.ZodType>;
  /** The status of success, if not 200. */
  status?: number;
  /** A JSON reply's schema, or the media type of any other. */
  response: z.ZodType | string;
  /** Returns nothing if it answers through `res` itself. */
  handle(input: Input<Params, Query>): Promise<Reply | TextReply | undefined>;
}

/** Types a handler's input from the route's schemas. */
export const route = <Params, Query>(declaration: Route<Params, Query>): Route => declaration;

export const jsonBody = (schema: z.ZodType): Record<string, z.ZodType> => ({ 'application/json': schema });

export const pathsOf = ({ surface, prefixes = surface.prefixes, path }: Route): string[] =>
  prefixes.map((prefix) => prefix + path);
