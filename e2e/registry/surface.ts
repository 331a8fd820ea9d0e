import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { parse } from 'yaml';
import type { Hall } from '../support/hall.js';
import { ROOT } from '../support/paths.js';

export function surfaceTests(hall: Hall): void {
  test('registry fault 7: a preflight gets 204 and the CORS headers', async () => {
    const asking = { origin: 'http://app.example', 'access-control-request-method': 'POST' };
    for (const path of ['/agents', '/v1/agents', '/admin/tokens']) {
      const { status, headers } = await hall.request('OPTIONS', path, undefined, asking);
      assert.deepEqual([status, headers.get('access-control-allow-origin')], [204, '*']);
      assert.match(headers.get('access-control-allow-headers') ?? '', /Authorization,X-Agent-Auth/);
    }
  });

  test('the YAML, llms.txt and the page describe what the OpenAPI document does', async () => {
    const api = await hall.read('/openapi.json');
    const [yaml, llms, docs] = [
      await hall.get('/openapi.yaml'),
      await hall.get('/llms.txt'),
      await hall.get('/docs'),
    ];
    assert.deepEqual(
      [yaml, llms, docs].map(({ headers }) => headers.get('content-type')?.split(';')[0]),
      ['text/yaml', 'text/plain', 'text/html'],
    );
    assert.deepEqual(parse(yaml.text), api);
    for (const path of Object.keys(api.paths))
      assert.ok(llms.text.includes(`${path}\``) && docs.text.includes(`<code>${path}</code>`), path);
    assert.match(
      llms.text,
      /`POST \/v1\/agents`: .*Needs write scope\. Body: name, description, provider, version\?/,
    );
    assert.doesNotMatch(docs.text, /<script|<link|src=/);
    assert.match(docs.headers.get('content-security-policy') ?? '', /^default-src 'none'/);
  });

  test('the seed adds its samples once', async () => {
    const seed = async () => {
      const options = { env: hall.env, cwd: hall.settings.DATA_DIR };
      return (await promisify(execFile)(process.execPath, [join(ROOT, 'dist/scripts/seed.js')], options))
        .stdout;
    };
    assert.match(await seed(), /agents: 12 added.*\n.*mcp: 4 added/);
    assert.match(await seed(), /agents: 0 added.*\n.*mcp: 0 added/);
    assert.equal((await hall.read('/v1/agents?tag=sample')).total, 12);
  });
}
