import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { Refusal } from '#lib/runtime/refusal';
import { readSettings } from '#lib/runtime/settings';
import { defaults } from '../agents/change.js';
import { readCard } from './read.js';
import { readSecurity, writeSecurity } from './security.js';
import { writeCard } from './write.js';

const settings = readSettings({});
const url = 'https://agent.example/rpc';

const MEMBERS = [
  ...['description', 'version', 'protocolVersion', 'url', 'preferredTransport', 'additionalInterfaces'],
  ...['supportedInterfaces', 'provider', 'author', 'tags', 'skills', 'capabilities', 'authentication'],
  ...['securitySchemes', 'security', 'securityRequirements', 'defaultInputModes', 'iconUrl'],
];
const key = fc.constantFrom(
  'url',
  'name',
  'id',
  'type',
  'tags',
  'schemes',
  'flows',
  'list',
  'constructor',
  'apiKeySecurityScheme',
);
const leaf = fc.oneof(fc.jsonValue({ maxDepth: 0 }), fc.constantFrom(url, 'apiKey', 'oauth2', 'host:1'));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    leaf,
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(key, tie('value'), { maxKeys: 3 }),
  ),
}));

test('whatever a card holds, it is refused by name, or our card of it reads back with the same endpoint', () => {
  let accepted = 0;
  fc.assert(
    fc.property(
      fc.dictionary(fc.constantFrom(...MEMBERS), value, { maxKeys: 3 }),
      fc.boolean(),
      (members, isV1) => {
        let read;
        try {
          read = readCard(JSON.parse(JSON.stringify({ name: 'Any', url, ...members })));
        } catch (error) {
          assert.ok(error instanceof Refusal && /^card\.\w+/.test(error.message), error);
          return;
        }
        accepted++;
        const served = writeCard(
          { id: 'any', ...defaults(), ...read.fields, card: read.card },
          settings,
          isV1,
        );
        assert.equal(
          readCard(JSON.parse(JSON.stringify(served))).fields.endpoint_url,
          read.fields.endpoint_url,
        );
      },
    ),
    { seed: 1, numRuns: 1000 },
  );
  assert.ok(accepted > 300);
});

test('the endpoint is the first JSON-RPC interface, wherever it is listed', () => {
  const supportedInterfaces = [
    { url: 'agent.example:443', protocolBinding: 'grpc' },
    { url: 'https://agent.example/rest', transport: 'REST' },
    { url, protocolBinding: 'JSON-RPC', protocolVersion: '0.3.0' },
  ];
  const { fields, card } = readCard({ name: 'Three ways', supportedInterfaces });
  assert.equal(fields.endpoint_url, url);
  assert.deepEqual(
    card.interfaces.map(({ protocolBinding, protocolVersion }) => `${protocolBinding} ${protocolVersion}`),
    ['GRPC 1.0', 'HTTP+JSON 1.0', 'JSONRPC 0.3'],
  );
});

test('each kind of security scheme goes to the 1.0 shape and back unchanged', () => {
  const schemes = {
    key: { type: 'apiKey', in: 'header', name: 'X-Key' },
    jwt: { type: 'http', scheme: 'bearer' },
    oauth: { type: 'oauth2', flows: { clientCredentials: { tokenUrl: url, scopes: {} } } },
    oidc: { type: 'openIdConnect', openIdConnectUrl: url },
    tls: { type: 'mutualTLS' },
  };
  const security = { schemes, requirements: [{ oauth: ['read'] }, { key: [], tls: [] }] };
  const { securitySchemes, securityRequirements } = JSON.parse(JSON.stringify(writeSecurity(security, true)));
  assert.deepEqual(readSecurity(securitySchemes, securityRequirements), security);
});
