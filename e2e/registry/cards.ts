import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { after, before, test } from 'node:test';
import { SendMessageRequest } from '@a2a-js/sdk';
import { ClientFactory, DefaultAgentCardResolver } from '@a2a-js/sdk/client';
import { ClientFactory as OlderClientFactory } from 'a2a-sdk-v03/client';
import { A2aAgent } from '../support/a2a-agent.js';
import type { Hall } from '../support/hall.js';
import { Caller } from '../support/registry.js';

export function cardTests(hall: Hall): void {
  const echo = new A2aAgent();
  let admin: Caller;
  before(async () => {
    admin = Caller.admin(hall);
    await echo.start();
  });
  after(() => echo.stop());
  const cardOf = (id: string, headers = {}) =>
    hall.read(`/agents/${id}/.well-known/agent-card.json`, headers);

  /** Both official clients find the card by themselves, and get an answer from the URL in it. */
  async function talkTo(id: string): Promise<void> {
    const base = `${hall.url}/agents/${id}/`;
    const newer = await new ClientFactory().createFromUrl(base);
    const message = { messageId: randomUUID(), role: 'ROLE_USER', parts: [{ text: 'new' }] };
    assert.match(
      JSON.stringify(await newer.sendMessage(SendMessageRequest.fromJSON({ message }))),
      /echo: new/,
    );
    const older = await new OlderClientFactory().createFromUrl(base);
    const parts = [{ kind: 'text' as const, text: 'old' }];
    const reply = await older.sendMessage({
      message: { kind: 'message', messageId: randomUUID(), role: 'user', parts },
    });
    assert.match(JSON.stringify(reply), /echo: old/);
  }

  test('a card keeps every field of the old one, at both paths', async () => {
    const id = await admin.addAgent({ capabilities: ['Read  Invoices'], auth_type: 'apikey' });
    const card = await hall.read(`/agents/${id}/.well-known/agent.json`);
    const [inputModes, outputModes] = [['text/plain', 'application/json'], ['application/json']];
    const skill = {
      id: 'read_invoices',
      name: 'Read  Invoices',
      description: 'Billing Bot capability: Read  Invoices',
    };
    assert.deepEqual(card, {
      ...(await cardOf(id)),
      ...{ schema_version: '0.2', id, name: 'Billing Bot', version: '1.0.0', protocols: ['A2A'] },
      provider: { name: 'Acme', organization: 'Acme', url: hall.url },
      capabilities: { streaming: false, pushNotifications: false, stateTransitionHistory: false },
      authentication: { schemes: ['apikey'] },
      defaultInputModes: inputModes,
      defaultOutputModes: outputModes,
      skills: [{ ...skill, tags: ['Read  Invoices'], inputModes, outputModes }],
    });
  });

  test("registry fault 8: the official 0.3 and 1.x clients reach an agent's own endpoint, and its proxy", async () => {
    const id = await admin.addAgent({ endpoint_url: echo.endpoint, capabilities: ['Echo'] });
    assert.equal((await cardOf(id)).url, echo.endpoint);
    await talkTo(id);
    await admin.change(`/agents/${id}`, { proxy_enabled: true });
    assert.equal((await cardOf(id)).url, `${hall.url}/agents/${id}/a2a`);
    await talkTo(id);
  });

  test('interop 1: calls by the card of an imported, proxied agent reach its deep path', async () => {
    const id = await admin.create('/agents/import', { url: echo.origin });
    await talkTo(id);
    await admin.change(`/agents/${id}`, { proxy_enabled: true });
    echo.requests.length = 0;
    await talkTo(id);
    assert.deepEqual(
      echo.requests.map(({ url, headers }) => [url, headers['user-agent']?.split('/')[0]]),
      Array(2).fill(['/deep/rpc', 'guildhall']),
    );
  });

  test('security is stated in the shape of the version that asks', async () => {
    const id = await admin.addAgent({
      endpoint_url: echo.endpoint,
      auth_type: 'apikey',
      auth_header: 'X-Key',
    });
    const { headers, body } = await hall.get(`/agents/${id}/.well-known/agent-card.json`);
    assert.match(headers.get('vary') ?? '', /A2A-Version/);
    assert.deepEqual(
      [body.securitySchemes, body.security],
      [{ apikey: { type: 'apiKey', in: 'header', name: 'X-Key' } }, [{ apikey: [] }]],
    );

    const resolve = () => new DefaultAgentCardResolver().resolve(`${hall.url}/agents/${id}/`);
    const { securitySchemes, securityRequirements } = await resolve();
    const value = { description: '', location: 'header', name: 'X-Key' };
    assert.deepEqual(securitySchemes.apikey?.scheme, { $case: 'apiKeySecurityScheme', value });
    assert.deepEqual(securityRequirements, [{ schemes: { apikey: { list: [] } } }]);

    await admin.change(`/agents/${id}`, { proxy_enabled: true, proxy_access: 'token' });
    const proxied = await cardOf(id);
    assert.deepEqual(
      [proxied.securitySchemes.agent.name, proxied.security],
      ['X-Agent-Auth', [{ hall: [], agent: [] }]],
    );
  });
}
