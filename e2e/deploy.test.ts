import assert from 'node:assert/strict';
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { execa } from 'execa';
import { parse, parseAllDocuments } from 'yaml';
import { Kind } from '#lib/protocol/kinds';
import { createEvent, generateKeyPair } from '#lib/protocol/signing';
import { Lifetime } from '#lib/runtime/lifetime';
import { SERVICE_NAMES, SERVICES } from '#lib/runtime/service';
import { readSettings, SETTING_NAMES } from '#lib/runtime/settings';
import { Child } from '../deploy/local/child.js';
import { commandOf } from '../deploy/local/halls.js';
import { freePort, LOOPBACK } from '../deploy/local/ports.js';
import { scratchFolder } from '../deploy/local/stores.js';
import { guildhall } from './support/cli.js';
import { copyEmptyDatabase } from './support/empty-database.js';
import { buildImage } from './support/image.js';
import { startApiServer } from './support/kubernetes.js';
import { ROOT } from './support/paths.js';
import { tool, withoutTools } from './support/tools.js';
import { eventually } from './support/wait.js';

const PARTS = ['gateway', ...SERVICE_NAMES];

const lifetime = new Lifetime();
after(() => lifetime.stop());

// A copy, so that no secrets are written into the checkout and none of a real hall are read.
const folder = scratchFolder(lifetime);
const deploy = join(folder, 'deploy');
cpSync(join(ROOT, 'deploy'), deploy, { recursive: true, filter: (path) => !/(secrets|\.env)$/.test(path) });
const secrets = join(deploy, 'k8s', 'base', 'secrets');
const secret = (name) => readFileSync(join(secrets, name), 'utf8');
const init = () => guildhall(['init', '--cluster', secrets], {});
await init();

/** Requires that a part with this environment finds the stores and the other parts under these host names. */
function assertRunsWith(part, env, hosts) {
  const isKnown = (name) => name.startsWith('OTEL_') || SETTING_NAMES.includes(name.replace(/_FILE$/, ''));
  assert.deepEqual(
    Object.keys(env).filter((name) => !isKnown(name)),
    [],
  );
  const settings = readSettings(env);
  assert.equal(settings.CLUSTER_SECRET, secret('cluster_secret'));
  const needs = { relay: 'OPERATOR_KEY', registry: 'ADMIN_TOKEN', search: 'QDRANT_API_KEY' }[part];
  if (needs) assert.equal(settings[needs], secret(needs.toLowerCase()));
  const urls = [
    'NATS_URL',
    'QDRANT_URL',
    'OTEL_EXPORTER_OTLP_ENDPOINT',
    ...(part === 'gateway' ? [] : ['DATABASE_URL']),
  ];
  for (const name of urls) assert.ok(hosts.includes(new URL(settings[name]).hostname), `${part}: ${name}`);
  for (const name of SERVICE_NAMES) {
    assert.equal(settings[SERVICES[name].address], `${name}:${settings.RPC_PORT}`);
    assert.ok(hosts.includes(name));
  }
}

test('`init --cluster` writes private secrets that agree with each other, and never replaces one', async () => {
  const read = () =>
    readdirSync(secrets).map((name) => [name, secret(name), statSync(join(secrets, name)).mode & 0o777]);
  const first = read();
  assert.deepEqual(new Set(first.map(([, , mode]) => mode)), new Set([0o600]));
  assert.equal(new URL(secret('database_url')).password, secret('postgres_password'));
  assert.ok(secret('nats.conf').includes(`"${secret('cluster_secret')}"`));
  assert.equal((await init()).code, 0);
  assert.deepEqual(read(), first);
});

describe('compose', { skip: withoutTools('docker-compose') }, () => {
  async function config(file) {
    const args = ['--file', join(deploy, 'compose', file), 'config', '--format', 'json'];
    const { stdout, stderr } = await execa(tool('docker-compose'), args, { extendEnv: false });
    assert.equal(stderr, '');
    return JSON.parse(stdout).services;
  }
  const published = (services) =>
    Object.entries(services).flatMap(([name, { ports = [] }]) =>
      ports.map((port) => `${name} ${port.host_ip}:${port.published}`),
    );

  test('runs each part with the command of a local cluster, and with settings that reach the rest', async () => {
    const services = await config('compose.yaml');
    assert.deepEqual(services.init.command, ['init', '--cluster', '/data/secrets']);
    for (const part of PARTS) {
      const { command, environment } = services[part];
      assert.deepEqual(command, commandOf(part));
      const here = Object.entries(environment).map(([name, value]) => [
        name,
        value.replace(/^\/data/, join(secrets, '..')),
      ]);
      assertRunsWith(part, Object.fromEntries(here), Object.keys(services));
    }
    for (const name of ['postgres', 'nats', 'qdrant', 'jaeger']) {
      assert.match(services[name].image, /:v?\d+\.\d+/);
      assert.ok(services[name].healthcheck.test);
    }
  });

  test('publishes only the gateway and Jaeger, on loopback', async () => {
    assert.deepEqual(published(await config('compose.yaml')), [
      'gateway 127.0.0.1:3000',
      'jaeger 127.0.0.1:16686',
    ]);
    assert.deepEqual(published(await config('embedded.yaml')), ['guildhall 127.0.0.1:3000']);
  });
});

describe('Kubernetes', { skip: withoutTools('kubectl', 'kube-apiserver', 'etcd') }, () => {
  const cluster = new Lifetime();
  let kubectl;
  let objects;
  const all = (kind) => objects.filter((object) => object.kind === kind);
  const namesOf = (list) => list.map(({ metadata }) => metadata.name).sort();
  const admit = (pods) =>
    kubectl(
      ['create', '-n', 'guildhall', '--dry-run=server', '-f', '-'],
      JSON.stringify({ apiVersion: 'v1', kind: 'List', items: pods }),
    );
  const podOf = ({ metadata: { name }, spec: { template, volumeClaimTemplates = [] } }) => {
    const claims = namesOf(volumeClaimTemplates).map((claim) => ({
      name: claim,
      persistentVolumeClaim: { claimName: claim },
    }));
    const volumes = [...(template.spec.volumes ?? []), ...claims];
    return { apiVersion: 'v1', kind: 'Pod', metadata: { name }, spec: { ...template.spec, volumes } };
  };

  before(async () => {
    kubectl = await startApiServer(cluster);
    await kubectl(['apply', '--warnings-as-errors', '-k', join(deploy, 'k8s', 'base')]);
    const kinds = 'deployments,statefulsets,services,configmaps,secrets,hpa,pdb';
    objects = parse((await kubectl(['get', kinds, '-n', 'guildhall', '-o', 'json'])).stdout).items;
  });
  after(() => cluster.stop());

  test('the restricted profile admits every pod of the base, and refuses one that is not confined', async () => {
    const pods = [...all('Deployment'), ...all('StatefulSet')].map(podOf);
    assert.equal((await admit(pods)).stdout.match(/created/g).length, PARTS.length + 4);
    await assert.rejects(
      admit([{ ...pods[0], spec: { ...pods[0].spec, securityContext: {} } }]),
      /violates PodSecurity "restricted/,
    );
  });

  test('each part has its command, its probes, and only the secrets that it needs', () => {
    const [{ data: shared }] = all('ConfigMap');
    const [{ data: stored }] = all('Secret');
    for (const part of PARTS) {
      const [main] = all('Deployment').find(({ metadata }) => metadata.name === part).spec.template.spec
        .containers;
      assert.deepEqual(main.args, commandOf(part));
      assert.deepEqual(
        [main.livenessProbe.httpGet.path, main.readinessProbe.httpGet.path],
        ['/livez', '/readyz'],
      );
      const own = Object.fromEntries(
        main.env.map(({ name, valueFrom }) => [name, atob(stored[valueFrom.secretKeyRef.key])]),
      );
      assertRunsWith(part, { ...shared, ...own, DATA_DIR: folder }, namesOf(all('Service')));
      assert.deepEqual(
        ['OPERATOR_KEY' in own, 'DATABASE_URL' in own],
        [part === 'relay', part !== 'gateway'],
      );
    }
  });

  test('services are headless, and the gateway, relay and search scale on their own', () => {
    assert.deepEqual(
      namesOf(all('Service').filter(({ spec }) => spec.clusterIP === 'None')),
      SERVICE_NAMES.toSorted(),
    );
    assert.deepEqual(namesOf(all('HorizontalPodAutoscaler')), ['gateway', 'relay', 'search']);
    assert.deepEqual(namesOf(all('PodDisruptionBudget')), PARTS.toSorted());
  });

  test('the managed overlay applies, without the stores', async () => {
    const { stdout } = await kubectl(['kustomize', join(deploy, 'k8s', 'managed')]);
    const names = namesOf(parseAllDocuments(stdout).map((document) => document.toJS()));
    assert.deepEqual(
      names.filter((name) => ['postgres', 'nats', 'qdrant'].includes(name)),
      [],
    );
    assert.match(stdout, /NATS_URL: tls:/);
    await kubectl(['apply', '--warnings-as-errors', '-f', '-'], stdout);
  });
});

describe("the Dockerfile's steps, run in a clean folder", () => {
  const event = createEvent(generateKeyPair(), { kind: Kind.post, content: 'kept', tags: [] });
  let image;
  let hall;
  let url;
  let dataDir;

  before(async () => {
    image = await buildImage(join(folder, 'image'));
    dataDir = join(image.root, image.env.DATA_DIR);
    copyEmptyDatabase(dataDir);
    const [PORT, OPS_PORT] = [`${await freePort()}`, `${await freePort()}`];
    url = `http://${LOOPBACK}:${PORT}`;
    const NODE_OPTIONS = `--import=${new URL('./support/failing-disk.js', import.meta.url)}`;
    const env = {
      ...image.env,
      HOST: LOOPBACK,
      PORT,
      OPS_PORT,
      DATA_DIR: dataDir,
      LLM_PROVIDER: 'mock',
      NODE_OPTIONS,
    };
    const [, ...flags] = image.commands.ENTRYPOINT;
    const main = join(image.root, flags.pop());
    // The flags are for the image's V8, and an older one refuses them.
    const knownFlags = Number.parseInt(process.versions.node, 10) >= 24 ? flags : [];
    const command = [process.execPath, ...knownFlags, main, ...image.commands.CMD];
    hall = new Child('image', command, { env, cwd: join(image.root, image.workdir), ready: /is running at/ });
    lifetime.onStop(() => hall.stop());
    await hall.start();
  });

  const status = async (path, body) =>
    (await fetch(url + path, body && { method: 'POST', body: JSON.stringify(body) })).status;
  const healthCheck = async () =>
    (
      await execa(process.execPath, image.commands.HEALTHCHECK.slice(1), {
        env: hall.options.env,
        reject: false,
      })
    ).exitCode;

  test('give a hall that starts and passes its health check, without tests or build tools', async () => {
    assert.equal(await status('/events', event), 200);
    for (const path of ['/dashboard/', '/v1/search?q=connect', '/openapi.json'])
      assert.equal(await status(path), 200, path);
    assert.equal(await healthCheck(), 0);
    assert.equal(image.user, '1000:1000');
    for (const path of ['dist/e2e', 'node_modules/typescript', 'lib'])
      assert.ok(!existsSync(join(image.root, 'app', path)), path);
  });

  test('a copy of DATA_DIR, taken while the hall is stopped, restores it', async () => {
    await hall.stop();
    assert.equal(await healthCheck(), 1);
    const archive = join(folder, 'hall.tar');
    await execa('tar', ['-cf', archive, '-C', dataDir, '.']);
    rmSync(dataDir, { recursive: true });
    mkdirSync(dataDir);
    await execa('tar', ['-xf', archive, '-C', dataDir]);
    chmodSync(join(dataDir, 'postgres'), 0o755);
    await hall.start();
    assert.equal(await status(`/events/${event.id}`), 200);
    assert.equal(statSync(join(dataDir, 'postgres')).mode & 0o777, 0o700);
  });

  test('a disk that fails ends the embedded hall with a message, and the write is not acknowledged', async () => {
    writeFileSync(join(dataDir, 'broken'), '');
    await assert.rejects(
      status('/events', createEvent(generateKeyPair(), { kind: Kind.post, content: 'lost', tags: [] })),
    );
    await eventually(() =>
      assert.match(hall.output, /fsync failed: .*EIO.*\nThe embedded database in .* has failed/),
    );
    await eventually(() => assert.throws(() => process.kill(hall.pid, 0)));
    assert.equal(await hall.stop(), 1);
  });
});
