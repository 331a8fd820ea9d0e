import { stringify } from 'yaml';
import { z } from 'zod';
import { document } from '#lib/runtime/document';
import { publicUrl, type Settings } from '#lib/runtime/settings';
import { type Route, route } from '../route.js';
import { registry } from '../surfaces.js';
import { DOCS_POLICY, docsPage } from './docs-page.js';
import { llmsText } from './llms.js';
import { openApiDocument } from './openapi.js';

/** Made on the first request, so that starting costs nothing. */
function lazy<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

/** The routes that describe the others, and themselves. */
export function describingRoutes(routes: Route[], settings: Settings): Route[] {
  const openApi = lazy(() => openApiDocument([...routes, ...own], publicUrl(settings)));
  const json = lazy(() => document(openApi()));
  const yaml = lazy(() => ({ text: stringify(openApi(), { aliasDuplicateObjects: false }) }));
  const llms = lazy(() => ({ text: llmsText(openApi(), settings) }));
  const docs = lazy(() => ({ text: docsPage(openApi(), settings) }));

  const page = { surface: registry, prefixes: [''], method: 'get' as const };
  const own: Route[] = [
    route({
      ...page,
      path: '/openapi.json',
      summary: 'This API as OpenAPI 3.1',
      response: z.looseObject({ openapi: z.string() }),
      handle: async () => json(),
    }),
    route({
      ...page,
      path: '/openapi.yaml',
      summary: 'The same, as YAML',
      response: 'text/yaml',
      handle: async () => yaml(),
    }),
    route({
      ...page,
      path: '/llms.txt',
      summary: 'This API in brief, for language models',
      response: 'text/plain',
      handle: async () => llms(),
    }),
    route({
      ...page,
      path: '/docs',
      summary: 'This API as a page to browse',
      response: 'text/html',
      async handle({ res }) {
        res.setHeader('Content-Security-Policy', DOCS_POLICY);
        return docs();
      },
    }),
  ];
  return own;
}
