import assert from 'node:assert/strict';
import { generateKeyPairSync } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { before, test } from 'node:test';
import { canonicalizeAgentCard, verifyAgentCardSignature } from '@a2a-js/sdk';
import { DefaultAgentCardResolver } from '@a2a-js/sdk/client';
import { FlattenedSign } from 'jose';
import type { Hall, Json } from '../support/hall.js';
import { samplePath, withoutSamples } from '../support/paths.js';
import { Caller, expectStatus } from '../support/registry.js';
import { Site } from '../support/site.js';

const BROKEN = {
  'fixture-apicurio-invalid-skills.json': /^card\.skills: /,
  'fixture-apicurio-missing-interfaces.json': /^card\.supportedInterfaces: /,
};

const keys = generateKeyPairSync('ec', { namedCurve: 'P-256' });

/** RFC 8785 for documents without numbers, written apart from the library that the hall uses. */
const sortedJson = (card: object): string =>
  JSON.stringify(card, (_name, value) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );

async function signed(card: Json, jku: string, canonical: (card: Json) => string): Promise<Json> {
  const { payload, ...signature } = await new FlattenedSign(Buffer.from(canonical(card)))
    .setProtectedHeader({ alg: 'ES256', typ: 'JOSE', kid: 'k', jku })
    .sign(keys.privateKey);
  return { ...card, signatures: [signature] };
}

/** `site` is on the hall's OUTBOUND_ALLOW. */
export function importTests(hall: Hall, site: Site): void {
  let admin: Caller;
  let writer: Caller;
  before(async () => {
    [admin, writer] = [Caller.admin(hall), await Caller.withToken(hall, 'write')];
  });
  const importing = async (body: unknown, caller = writer) =>
    caller.read(`/agents/${await caller.create('/agents/import', body)}`);
  const publishKeys = (on: Site) =>
    on.serve('/keys', { keys: [{ ...keys.publicKey.export({ format: 'jwk' }), kid: 'k' }] });
  const cardAt = (url: string, fields = {}) => ({
    name: 'Alpha',
    description: 'Short.',
    version: '1.0',
    supportedInterfaces: [{ url, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }],
    capabilities: { streaming: true },
    skills: [{ id: 'tides', name: 'Tide Tables', description: 'High and low water', tags: ['sea'] }],
    ...fields,
  });

  test('every sound sample card imports and is found by its description, and a broken one names its field', {
    skip: withoutSamples,
  }, async () => {
    const files = readdirSync(samplePath('cards')).filter((file) => file.endsWith('.json'));
    assert.ok(files.length > Object.keys(BROKEN).length);
    for (const file of files) {
      const card = JSON.parse(readFileSync(samplePath(`cards/${file}`), 'utf8'));
      if (file in BROKEN) {
        await expectStatus(400, writer.post('/agents/import', { card }), BROKEN[file]);
        continue;
      }
      const { id, name, description, endpoint_url } = await importing({ card });
      assert.deepEqual(
        [name, description, endpoint_url],
        [card.name, card.description, card.url ?? card.supportedInterfaces[0].url],
        file,
      );
      assert.deepEqual(await writer.read(`/agents/${id}/original-card`), card);
      assert.ok((await writer.search(description)).includes(id), file);
      const served = await new DefaultAgentCardResolver().resolve(`${hall.url}/agents/${id}/`);
      assert.deepEqual(
        [served.skills.length, served.supportedInterfaces[0]?.url],
        [card.skills.length, endpoint_url],
        file,
      );
      // Without its list of interfaces, the SDK reads it strictly as a 0.3 card.
      const { supportedInterfaces, ...flat } = await writer.read(`/agents/${id}/.well-known/agent.json`);
      assert.equal(
        new DefaultAgentCardResolver({ legacyCompat: { enabled: true } }).normalizeAgentCard(flat).name,
        name,
      );
    }
  });

  test('a 0.1 card is found below a site, is read through a BOM and CRLF, and needs no provider', async () => {
    const card = {
      name: 'Old',
      url: `${site.origin}/rpc`,
      authentication: { schemes: ['Bearer'] },
      skills: [{ id: 'x' }],
    };
    site.serve('/old/.well-known/agent-card.json', '<html>Not here</html>');
    const source = site.serve(
      '/old/.well-known/agent.json',
      `\ufeff${JSON.stringify(card, null, 1).replaceAll('\n', '\r\n')}`,
    );
    const agent = await importing({ url: `${site.origin}/old/` });
    const expected = {
      description: 'Old',
      provider: '127.0.0.1',
      auth_type: 'oauth',
      capabilities: ['x'],
      source_url: source,
    };
    assert.deepEqual(agent, { ...agent, ...expected, card_signature: 'unsigned' });
    assert.equal(
      (await writer.change(`/agents/${agent.id}`, { ...agent, tags: ['kept'] })).description,
      'Old',
    );
  });

  test('a card that is sent by itself is not mistaken for an address to fetch', async () => {
    site.requests.length = 0;
    const { id } = await importing({ name: 'Bare', url: site.origin, skills: [] });
    assert.deepEqual(site.requests, []);
    await expectStatus(409, writer.post(`/agents/${id}/refresh`), /not imported from a URL/);
  });

  test('an import that fails says why', async () => {
    const refused = (status: number, body: object, error: RegExp) =>
      expectStatus(status, writer.post('/agents/import', body), error);
    await refused(400, {}, /either url or card/);
    await refused(400, { card: cardAt('javascript:alert(1)') }, /^card\.supportedInterfaces\.0\.url: /);
    await refused(502, { url: `${site.origin}/nothing` }, /agent-card\.json \(HTTP 404\)/);
    await refused(502, { url: site.serve('/huge.json', ' '.repeat(300_000)) }, /exceeds 262144 bytes/);
  });

  test("interop 4: a refresh follows the card, and keeps the id and the owner's own edits", async () => {
    const url = site.serve('/alpha.json', cardAt(`${site.origin}/a`));
    const { id } = await importing({ url });
    await writer.change(`/agents/${id}`, { tags: ['ours'] });
    await expectStatus(200, writer.post(`/agents/${id}/refresh`));
    assert.equal((await admin.history(id)).length, 2);

    site.serve('/alpha.json', cardAt(`${site.origin}/b`, { name: 'Beta', version: '1.1' }));
    await expectStatus(200, writer.post(`/agents/${id}/refresh`));
    const agent = await writer.read(`/agents/${id}`);
    assert.deepEqual(agent, {
      ...agent,
      name: 'Beta',
      version: '1.1',
      endpoint_url: `${site.origin}/b`,
      tags: ['ours'],
    });
    assert.equal(JSON.parse(agent.agent_card).url, `${site.origin}/b`);
    assert.equal((await writer.search('Beta'))[0], id);

    site.serve('/alpha.json', { name: 'Gamma' });
    await expectStatus(400, writer.post(`/agents/${id}/refresh`), /supportedInterfaces/);
    assert.deepEqual(await writer.read(`/agents/${id}`), agent);
  });

  test('interop 8: a refusal names OUTBOUND_ALLOW, and the setting or an admin lifts it', async () => {
    const other = await new Site().start();
    const url = other.serve('/card.json', cardAt(other.origin));
    await expectStatus(400, writer.post('/agents/import', { url }), /OUTBOUND_ALLOW/);
    assert.deepEqual(other.requests, []);
    await importing({ url: site.serve('/card.json', cardAt(other.origin)) });
    await importing({ url }, admin);
    await expectStatus(400, writer.post('/agents/import', { url }), /OUTBOUND_ALLOW/);
    assert.deepEqual(other.requests, ['/card.json']);
  });

  test("an admin grants an origin by typing it, and not by saving someone else's record", async () => {
    const other = await new Site().start();
    const endpoint_url = other.serve('/rpc', {});
    const path = `/agents/${await writer.addAgent({ endpoint_url, proxy_enabled: true })}`;
    const isReached = async () => (await writer.post(`${path}/tasks`, {})).status === 200;
    await admin.change(path, { ...(await admin.read(path)), name: 'Tidied' });
    assert.deepEqual([await isReached(), other.requests], [false, []]);
    await admin.change(path, { endpoint_url });
    assert.equal(await isReached(), true);
    await writer.change(path, { endpoint_url: null });
    await writer.change(path, { endpoint_url });
    assert.equal(await isReached(), false);
  });

  test('interop 7: neither a redirect nor a key address in a card leads past the guard, even for an admin', async () => {
    const other = await new Site().start();
    const location = other.serve('/card.json', cardAt(other.origin));
    const url = site.serve('/moved.json', (_req, res) => void res.writeHead(307, { location }).end());
    await expectStatus(502, admin.post('/agents/import', { url }), /redirects are not followed/);
    const card = await signed(cardAt(other.origin), publishKeys(other), sortedJson);
    assert.equal((await importing({ card }, admin)).card_signature, 'unverified');
    assert.deepEqual(other.requests, []);
  });

  test("interop 2: our card drops the agent's signature, and the original still verifies", async () => {
    const card = await signed(
      cardAt(site.origin, { extra: 'unsigned' }),
      publishKeys(site),
      canonicalizeAgentCard,
    );
    const { id, card_signature } = await importing({ card });
    await writer.change(`/agents/${id}`, { proxy_enabled: true });
    assert.equal(card_signature, 'verified');
    assert.equal((await writer.read(`/agents/${id}/.well-known/agent-card.json`)).signatures, undefined);
    await verifyAgentCardSignature(async () => keys.publicKey)(
      await writer.read(`/agents/${id}/original-card`),
    );
  });

  test('interop 10: a signed non-ASCII card verifies, until its endpoint is changed', async () => {
    const statusOf = async (card: object) => (await importing({ card })).card_signature;
    const flat = { name: 'Café 天気', description: '', url: `${site.origin}/a`, skills: [] };
    const card = await signed(flat, publishKeys(site), sortedJson);
    assert.equal(await statusOf(card), 'verified');
    assert.equal(await statusOf({ ...card, additionalInterfaces: [] }), 'verified');
    assert.equal(await statusOf({ ...card, url: `${site.origin}/b` }), 'unverified');
    // The SDK leaves a flat card's url out of what it signs.
    assert.equal(await statusOf(await signed(flat, publishKeys(site), canonicalizeAgentCard)), 'unverified');
    // A key from another origin says nothing about the endpoint.
    assert.equal(
      await statusOf(await signed({ ...flat, url: 'http://localhost/' }, publishKeys(site), sortedJson)),
      'unverified',
    );
    const { id } = await importing({ card });
    assert.equal(
      (await writer.change(`/agents/${id}`, { endpoint_url: `${site.origin}/b` })).card_signature,
      'unverified',
    );
  });
}
