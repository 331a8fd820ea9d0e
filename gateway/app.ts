import { promisify } from 'node:util';
import cors from 'cors';
import express, { type ErrorRequestHandler, type Express, type RequestHandler } from 'express';
import { MAX_MESSAGE_BYTES } from '#lib/runtime/bounds';
import { validate } from '#lib/runtime/input';
import { Refusal } from '#lib/runtime/refusal';
import type { Runtime } from '#lib/runtime/service';
import type { Settings } from '#lib/runtime/settings';
import { SpanKind, traced } from '#lib/runtime/telemetry';
import { authenticatorOf } from './auth.js';
import { callOf } from './caller.js';
import { commonHeaders, sendError, sendReply } from './respond.js';
import { pathsOf, type Route } from './route.js';
import { type Surface, surfaceAt } from './surfaces.js';

const NO_BODY = Buffer.alloc(0);

const readBody = promisify(express.raw({ type: () => true, limit: MAX_MESSAGE_BYTES }));

/** The last of a repeated parameter wins, and an empty one is absent. */
const parseQuery = (query: string | null): Record<string, string> =>
  Object.fromEntries([...new URLSearchParams(query ?? '')].filter(([, value]) => value !== ''));

/** Mounts the routes in order. Express tries them one by one, so the busiest go first. */
export function createApp(routes: Route[], runtime: Runtime<'registry'>): Express {
  const { settings } = runtime;
  const app = express().disable('x-powered-by').disable('etag').set('query parser', parseQuery);
  for (const route of routes) app[route.method](pathsOf(route), handlerOf(route, runtime));

  // A preflight gets the policy of the route that it asks about.
  for (const route of routes) {
    app.options(pathsOf(route), (req, res, next) => {
      const isAsked = req.get('Access-Control-Request-Method')?.toLowerCase() === route.method;
      return isAsked ? preflight(route.surface, settings)(req, res, next) : next();
    });
  }

  const fail: ErrorRequestHandler = (error, req, res, _next) => {
    const surface = surfaceAt(req.path);
    cors(surface.cors(settings))(req, res, () => sendError(res, callOf(req, settings), surface, error));
  };
  const unrouted: RequestHandler = (req, res, next) => {
    if (req.method === 'OPTIONS') return preflight(surfaceAt(req.path), settings)(req, res, next);
    next(new Refusal(404, `no route for ${req.method} ${req.path}`));
  };
  return app.use(unrouted, fail);
}

function preflight(surface: Surface, settings: Settings): RequestHandler {
  return (req, res, next) => {
    cors(surface.cors(settings))(req, res.set(commonHeaders(req, callOf(req, settings))), next);
  };
}

function handlerOf(route: Route, runtime: Runtime<'registry'>): RequestHandler {
  const { settings } = runtime;
  const authenticate = authenticatorOf(route, runtime);
  const allowOrigin = cors(route.surface.cors(settings));
  const spanName = `${route.method.toUpperCase()} ${route.path}`;

  return (req, res, next) => {
    const call = callOf(req, settings);

    async function answer(): Promise<void> {
      try {
        if (route.body) await readBody(req, res);
        const body: Buffer = req.body ?? NO_BODY;
        if (route.when && !route.when(req, body)) return next();
        if (authenticate) await authenticate(req, call);
        const params = route.params && validate(route.params, req.params, 'path');
        const query = route.query && validate(route.query, req.query, 'query');
        const reply = await route.handle({ params, query, body, call, req, res });
        if (reply) sendReply(res, call, route, reply);
      } catch (error) {
        sendError(res, call, route.surface, error);
      }
    }
    allowOrigin(req, res, () =>
      traced(spanName, { kind: SpanKind.SERVER, traceparent: req.get('traceparent') }, answer),
    );
  };
}
