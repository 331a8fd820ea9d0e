import assert from 'node:assert/strict';
import { it } from 'node:test';
import { Kind } from '#lib/protocol/kinds';
import { Agent, publishAll } from '../support/agent.js';
import type { Hall } from '../support/hall.js';
import { Caller } from '../support/registry.js';
import { eventually } from '../support/wait.js';
import type { OpenTab } from './tab.js';

const MARKUP = '"><img src=x onerror=alert(1)><script>alert(2)</script>';
const SCRIPT_URL = 'javascript:alert(3)';
const PAGE_ROWS = 25;
const MAX_ELEMENTS = 1500;
const MAX_REQUESTS = 35;
const MANY = 130;

/** The routes that answer with one record, or with figures of a fixed size. */
const UNPAGED =
  /\/(auth\/\w+|metrics.*|economy|stats|log\/info|admin\/webhooks|task\/\w+|agents\/[\w-]+|api\/agents\/\w+\/health)$/;

export function limitTests(hall: Hall, open: OpenTab): void {
  it('registry fault 18: shows markup as text in every view, links only http(s), and fits a phone', async (t) => {
    const admin = Caller.admin(hall);
    const text = MARKUP + 'W'.repeat(100);
    const agentId = await admin.addAgent({
      name: text,
      description: text,
      provider: text,
      tags: [text],
      protocols: [text],
    });
    const serverId = await admin.addServer({
      name: text,
      description: text,
      author: text,
      tools: [{ name: text }, null],
    });
    await admin.create('/admin/tokens', { name: text });
    await admin.create('/admin/webhooks', { name: text, url: hall.url, events: ['user.logout'] });
    await hall.post(`/agents/${agentId}/report`, { status: 'error', latency_ms: 1, error_msg: text });
    const key = new Agent(hall);
    await key.publish(Kind.profile, { name: text, description: { not: 'text' }, url: SCRIPT_URL });
    const task = await key.request({ capability: text, deadline_unix: 1e300 });
    await key.about(task, Kind.result, { output: text });
    const post = await key.publish(Kind.post, text, [['t', text]]);
    await key.about(post, Kind.flag, { category: 'spam', reason: text });

    const tab = await open(t, 'settings', hall.settings.ADMIN_TOKEN);
    await tab.page.setViewportSize({ width: 360, height: 740 });
    // The registry refuses such an endpoint, so only a changed answer can hold one.
    const json = { ...(await admin.read(`/agents/${agentId}`)), endpoint_url: SCRIPT_URL };
    await tab.page.route(`**/v1/agents/${agentId}`, (route) => route.fulfill({ json }));
    const withUrl = [`agents/${agentId}`, `network/${key.id}`];
    const others = `overview search?q=onerror agents network mcp mcp/${serverId} tasks tasks/${task.id} events events/${post.id} moderation tokens webhooks`;
    for (const view of [...withUrl, ...others.split(' ')]) {
      await (await tab.visit(view)).sees(MARKUP);
      if (withUrl.includes(view)) await tab.sees(SCRIPT_URL);
      const made = await tab.page.locator('main :is(img, script, a[href^="javascript" i])').count();
      const width = await tab.page.evaluate('document.documentElement.scrollWidth');
      assert.deepEqual({ view, made, width }, { view, made: 0, width: 360 });
    }
    await tab.press('Menu');
    await tab.follow('Economy');
    await tab.region('Credits paid').waitFor();
  });

  it('registry fault 39: asks for one page in every view, draws no more, and reaches rows past 100', async (t) => {
    const admin = Caller.admin(hall);
    const many = <T>(make: (index: number) => T) =>
      Promise.all(Array.from({ length: MANY }, (_, index) => make(index)));
    const agentId = await admin.addAgent({ name: 'The Oldest' });
    await many((index) => admin.addAgent({ name: `Crowd ${index}` }));
    await many(() => admin.addServer());
    await many(() => admin.create('/admin/tokens', { name: 'one of many' }));
    await many(() => hall.post(`/agents/${agentId}/report`, { status: 'success', latency_ms: 1 }));
    const boss = new Agent(hall);
    const task = await boss.request();
    const keys = Agent.several(hall, MANY);
    await publishAll(
      hall,
      keys.flatMap((key) => [
        key.sign(Kind.accept, '{}', [['e', task.id]]),
        key.sign(Kind.flag, { category: 'spam' }, [['e', task.id]]),
      ]),
    );
    await publishAll(
      hall,
      keys
        .slice(0, 30)
        .flatMap((key) => [key.sign(Kind.profile, { name: 'crowd' }), key.sign(Kind.request, {})]),
    );

    const tab = await open(t, 'settings', hall.settings.ADMIN_TOKEN);
    const full =
      `agents agents/${agentId} agents?q=crowd network mcp tasks?status=all events moderation tokens audit`.split(
        ' ',
      );
    const others =
      `overview search?q=crowd health network/${boss.id} tasks tasks/${task.id} economy?hours=720 users webhooks`.split(
        ' ',
      );
    for (const view of [...full, ...others]) {
      await (await tab.visit('settings')).visit(view);
      const requests = [...new Set(tab.requests.map(String))].map((url) => new URL(url));
      const isBounded = ({ pathname, searchParams }: URL) =>
        UNPAGED.test(pathname) || Number(searchParams.get('limit') ?? Infinity) <= 100;
      assert.deepEqual(requests.filter((url) => !isBounded(url)).map(String), []);
      assert.ok(
        requests.length > 0 && requests.length <= MAX_REQUESTS,
        `${view}: ${requests.length} requests`,
      );
      const elements = await tab.page.locator('*').count();
      assert.ok(elements <= MAX_ELEMENTS, `${view}: ${elements} elements`);
      if (full.includes(view)) assert.equal(await tab.page.locator('tbody tr').count(), PAGE_ROWS, view);
    }

    await (await tab.visit('agents?page=5')).follow('Next');
    await tab.sees('The Oldest');
    const targets = () => tab.page.locator('tbody code').allInnerTexts();
    const first = await (await tab.visit('audit')).page.locator('tbody code').allInnerTexts();
    await tab.follow('Next');
    await eventually(async () => assert.equal(new Set([...first, ...(await targets())]).size, 2 * PAGE_ROWS));

    await (await tab.visit('events')).sees(/^live$/);
    await publishAll(hall, [
      ...(await many(() => boss.sign(Kind.post))),
      boss.sign(Kind.post, 'the last of a flood'),
    ]);
    await tab.sees('the last of a flood');
    assert.ok((await tab.page.locator('tbody tr').count()) <= 2 * PAGE_ROWS);
  });
}
