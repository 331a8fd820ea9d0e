import assert from 'node:assert/strict';
import { it } from 'node:test';
import { Kind } from '#lib/protocol/kinds';
import { Agent } from '../support/agent.js';
import type { Hall } from '../support/hall.js';
import { mockFor } from '../support/mock-server.js';
import { AGENT, Caller } from '../support/registry.js';
import type { OpenTab } from './tab.js';

export function directoryTests(hall: Hall, open: OpenTab): void {
  it('registry fault 2: adds an agent with its proxy on, and shows its calls and checks', async (t) => {
    const server = await mockFor(t);
    const tab = await open(t, 'agents', hall.settings.ADMIN_TOKEN);
    await tab.press('Add an agent');
    await tab.dialog.getByLabel('Let callers reach it').check();
    await tab.submit('Register', {
      Name: 'Relay Bot',
      Provider: 'Acme',
      Description: 'Too short',
      Endpoint: server.url,
      'Time limit, in ms': '9500',
      'Who may call': 'token',
    });
    await tab.sees('description:', tab.dialog);
    await tab.submit('Register', { Description: AGENT.description });
    await tab.sees('on · token · 9.5 s limit');

    const id = tab.page.url().split('/').at(-1);
    assert.equal((await Caller.admin(hall).post(`/agents/${id}/tasks`, {})).status, 200);
    await hall.post(`/agents/${id}/report`, { status: 'error', latency_ms: 5, error_msg: 'out of ink' });
    await (await tab.visit('')).sees('50%', tab.row('Relay Bot'));
    await (await tab.visit('health')).sees('100%', tab.row('Relay Bot'));
    await tab.follow('Relay Bot');
    await tab.sees('out of ink', tab.region('Recent calls'));
    await tab
      .region('Calls')
      .getByRole('img', { name: /Failed: 1/ })
      .waitFor();
    await tab.press('Card');
    await tab.sees('supportedInterfaces', tab.dialog);
    await Caller.admin(hall).delete(`/agents/${id}`);
  });

  it('edits only the fields that were touched, deactivates and activates', async (t) => {
    const admin = Caller.admin(hall);
    const id = await admin.addAgent({ name: 'Editable', tags: ['one, two'], proxy_enabled: true });
    const tab = await open(t, 'agents?q=Editable', hall.settings.ADMIN_TOKEN);
    await tab.press('Edit', tab.row('Editable'));
    await admin.change(`/agents/${id}`, { version: '2.0.0' });
    await tab.dialog.getByLabel('Let callers reach it').uncheck();
    await tab.submit('Save', { Provider: 'New Owner' });
    await tab.sees('New Owner', tab.row('Editable'));
    const { tags, version, proxy_enabled } = await admin.read(`/agents/${id}`);
    assert.deepEqual([tags, version, proxy_enabled], [['one, two'], '2.0.0', 0]);

    await tab.visit('agents');
    await tab.press('Deactivate', tab.row('Editable'));
    await tab.sees('deactivated', tab.row('Editable'));
    await tab.press('Activate', tab.row('Editable'));
    await tab.sees(/^active$/, tab.row('Editable'));
    await tab.press('Card', tab.row('Editable'));
    await tab.sees('New Owner', tab.dialog);
  });

  it('imports a pasted card', async (t) => {
    const tab = await open(t, 'agents', hall.settings.ADMIN_TOKEN);
    const card = await hall.read(`/agents/${await Caller.admin(hall).addAgent()}/.well-known/agent.json`);
    await tab.press('Import a card');
    await tab.submit('Import', { 'Address or card': JSON.stringify({ ...card, name: 'Pasted' }) });
    await tab.page.getByRole('heading', { name: 'Pasted' }).waitFor();
  });

  it('adds, edits and deactivates an MCP server, which visitors then do not see', async (t) => {
    const tab = await open(t, 'mcp', hall.settings.ADMIN_TOKEN);
    await tab.press('Add a server');
    await tab.submit('Register', {
      Name: 'Tide Tables',
      Description: 'Tides.',
      Transport: 'sse',
      Tools: '[oops',
    });
    await tab.sees('tools is not JSON');
    await tab.submit('Register', { Tools: '[{"name": "high_water"}]' });
    await tab.sees('high_water', tab.region('Tools'));
    await tab.press('Edit');
    await tab.submit('Save', { Category: 'sea' });
    await tab.sees(/^sea$/);
    await (await tab.visit('mcp')).press('Deactivate', tab.row('Tide Tables'));
    await tab.sees('inactive', tab.row('Tide Tables'));
    assert.equal(await (await open(t, 'mcp')).row('Tide Tables').count(), 0);
  });

  it('finds agents, keys and servers from one box', async (t) => {
    await Caller.admin(hall).addAgent({ name: 'Zither Tuner' });
    await Caller.admin(hall).addServer({ name: 'Zither Scores' });
    await new Agent(hall).publish(Kind.profile, { name: 'Zither Player' });
    const tab = await open(t, '');
    await tab.enter('Search the directory', 'zither');
    for (const name of ['Tuner', 'Scores', 'Player']) await tab.sees(`Zither ${name}`);
    await tab.page.getByLabel('Type').selectOption('network');
    await tab.page.getByText('Zither Tuner').waitFor({ state: 'detached' });
    await tab.follow('Zither Player');
    await tab.region('Statement').waitFor();
  });

  it("shows a key's standing on an agent's page only once the key agrees", async (t) => {
    const key = new Agent(hall);
    const id = await Caller.admin(hall).addAgent({ agent_key: key.id });
    await key.publish(Kind.profile, { name: 'famous' });
    const tab = await open(t, `agents/${id}`);
    await tab.sees('Unconfirmed key');
    assert.equal(await tab.region('Statement').count(), 0);
    await key.publish(Kind.profile, { name: 'famous', registry_id: id });
    await tab.page.reload();
    await tab.region('Statement').waitFor();
  });
}
