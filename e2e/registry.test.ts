import { describe } from 'node:test';
import { ADMIN_EMAILS, accessTests } from './registry/access.js';
import { agentTests } from './registry/agents.js';
import { cardTests } from './registry/cards.js';
import { importTests } from './registry/import.js';
import { mcpTests } from './registry/mcp.js';
import { permissionTests } from './registry/permissions.js';
import { surfaceTests } from './registry/surface.js';
import { onEachHall } from './support/hall.js';
import { Issuer } from './support/issuer.js';
import { Site } from './support/site.js';

const issuer = await new Issuer('oidc').start();
const allowedSite = await new Site().start();

const env = {
  ...issuer.env,
  ADMIN_EMAILS,
  OUTBOUND_ALLOW: `127.0.0.1:${allowedSite.port}`,
  TRUSTED_PROXIES: 'none',
};

// Calls take turns between two replicas, so each read after a write also tests their caches.
onEachHall('the registry', { env, replicas: { registry: 2 } }, (hall) => {
  describe('agents', () => agentTests(hall));
  describe('cards', () => cardTests(hall));
  describe('import', () => importTests(hall, allowedSite));
  describe('MCP servers', () => mcpTests(hall));
  describe('tokens and users', () => accessTests(hall, issuer));
  describe('permissions', () => permissionTests(hall, issuer));
  describe('surface', () => surfaceTests(hall));
});
