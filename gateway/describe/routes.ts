import { z } from 'zod';
import { document } from '#lib/runtime/document';
import { publicUrl, type Settings } from '#lib/runtime/settings';
import type { Reply, Route } from '../route.js';
import { route } from '../route.js';
import { registry } from '../surfaces.js';
import { openApiDocument } from './openapi.js';

/** The routes that describe the others. */
export function describingRoutes(routes: Route[], settings: Settings): Route[] {
  let openApi: Reply | undefined;
  return [
    route({
      surface: registry,
      prefixes: [''],
      method: 'get',
      path: '/openapi.json',
      summary: 'This API as OpenAPI 3.1',
      response: z.looseObject({ openapi: z.string() }),
      async handle() {
        openApi ??= document(openApiDocument(routes, publicUrl(settings)));
        return openApi;
      },
    }),
  ];
}
