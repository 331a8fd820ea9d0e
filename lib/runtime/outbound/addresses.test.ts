import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { readSettings } from '../settings.js';
import { objectionTo, reachOf } from './addresses.js';

const REACHES = {
  public: ['8.8.8.8', '172.32.0.1', '2606:4700::1111', '64:ff9b::808:808'],
  loopback: ['127.0.0.1', '127.9.9.9', '::1', '::ffff:7f00:1'],
  private: [
    '10.0.0.1',
    '172.16.0.1',
    '192.168.1.1',
    '100.64.0.1',
    '198.18.0.1',
    'fd12::1',
    'fec0::1',
    '::7f00:1',
    '64:ff9b:1::1',
  ],
  forbidden: [
    '169.254.169.254',
    'fe80::1',
    '0.0.0.0',
    '::',
    '224.0.0.1',
    '100.100.100.200',
    '168.63.129.16',
    '192.0.0.192',
    'fd00:ec2::254',
    '2002:7f00:1::',
  ],
};

const objection = (env, address, { host = address, port = 80, isGranted = false } = {}) =>
  objectionTo({ host, port, address }, readSettings(env), isGranted);

test('each address has the reach of its range', () => {
  for (const [reach, addresses] of Object.entries(REACHES))
    for (const address of addresses) assert.equal(reachOf(address), reach, address);
});

test('an IPv4 address has the same reach when it is written as IPv6', () => {
  const firstBytes = fc.constantFrom('10.0', '127.0', '169.254', '192.168', '8.8', '0.0');
  fc.assert(
    fc.property(
      firstBytes,
      fc.nat(255),
      fc.nat(255),
      fc.constantFrom('::ffff:', '64:ff9b::'),
      (start, c, d, prefix) => {
        assert.equal(reachOf(`${prefix}${start}.${c}.${d}`), reachOf(`${start}.${c}.${d}`));
      },
    ),
    { seed: 1 },
  );
});

test('registry fault 17: nothing permits a link-local address, and OUTBOUND_DENY beats all else', () => {
  for (const address of REACHES.forbidden) {
    assert.match(
      objection({ OUTBOUND_ALLOW: '0.0.0.0/0,::/0' }, address, { isGranted: true }),
      /cannot permit/,
    );
  }
  assert.match(objection({ OUTBOUND_DENY: '8.8.0.0/16' }, '8.8.8.8'), /OUTBOUND_DENY/);
  assert.match(
    objection({ OUTBOUND_DENY: 'loopback', OUTBOUND_ALLOW: 'loopback' }, '::1', { isGranted: true }),
    /OUTBOUND_DENY/,
  );
});

test('a private address needs a grant or a rule that covers it', () => {
  const destination = { host: 'agents.internal', port: 8080 };
  assert.equal(objection({}, '8.8.8.8'), undefined);
  assert.equal(objection({}, '10.1.2.3', { isGranted: true }), undefined);
  for (const rule of [
    'private',
    '10.0.0.0/8',
    '10.1.2.3',
    '10.1.2.3:8080',
    'Agents.Internal',
    'http://agents.internal:8080/',
  ]) {
    assert.equal(objection({ OUTBOUND_ALLOW: `::1, ${rule}` }, '10.1.2.3', destination), undefined, rule);
  }
  for (const rule of [
    '',
    'loopback',
    '10.2.0.0/16',
    '10.1.2.3:80',
    'internal',
    'http://agents.internal',
    'fd00::/8',
  ]) {
    assert.match(
      objection({ OUTBOUND_ALLOW: rule }, '10.1.2.3', destination),
      /permit it with OUTBOUND_ALLOW/,
      rule,
    );
  }
});

test('a rule that cannot be read stops the start', () => {
  for (const rule of ['10.0.0.0/33', '*', 'http://host/path'])
    assert.throws(() => readSettings({ OUTBOUND_ALLOW: rule }), /OUTBOUND_ALLOW: "/);
});
