import { hash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { Runtime } from '#lib/runtime/service';
import { commonHeaders, send } from '../respond.js';
import { type Route, route } from '../route.js';
import { registry } from '../surfaces.js';
import { policyOf } from './policy.js';

/** Where the build leaves the bundle, seen from dist/gateway/dashboard. */
const BUNDLE = new URL('../../dashboard/', import.meta.url);

// The files hold no data, and a private hall's users need them to sign in.
const page = { surface: registry, prefixes: [''], method: 'get' as const, auth: 'never' as const };

export function dashboardRoutes({ settings }: Runtime): Route[] {
  const policy = policyOf(settings);

  const file = (path: string, name: string, type: string, summary: string): Route =>
    route({
      ...page,
      path,
      summary,
      response: type,
      when: (req) => !req.path.endsWith('/'),
      async handle({ req, res, call }) {
        const text = await readFile(new URL(name, BUNDLE), 'utf8');
        // By content, because npm gives the files of every release the same time.
        res.set({
          ETag: `"${hash('sha256', policy + text, 'base64url')}"`,
          'Cache-Control': 'no-cache',
          'Content-Security-Policy': policy,
        });
        if (!req.fresh) return { text };
        res.writeHead(304, commonHeaders(req, call)).end();
      },
    });

  return [
    file('/dashboard', 'index.html', 'text/html', 'The dashboard'),
    file('/dashboard/main.js', 'main.js', 'text/javascript', "The dashboard's script"),
    file('/dashboard/main.css', 'main.css', 'text/css', "The dashboard's styles"),
    file('/dashboard/icon.svg', 'icon.svg', 'image/svg+xml', "The dashboard's icon"),
    // The page's addresses are relative, so it must not load under /dashboard/.
    ...['/', '/dashboard/'].map((path) =>
      route({
        ...page,
        path,
        summary: 'Redirects to the dashboard',
        status: 302,
        response: 'text/plain',
        async handle({ res, call }) {
          send(res, call, 302, '', { Location: '/dashboard', 'Content-Type': 'text/plain' });
          return undefined;
        },
      }),
    ),
  ];
}
