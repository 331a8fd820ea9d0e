import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Lifetime } from '#lib/runtime/lifetime';
import { Child } from '../../deploy/local/child.js';
import { freePort, LOOPBACK } from '../../deploy/local/ports.js';
import { scratchFolder } from '../../deploy/local/stores.js';
import { tool } from './tools.js';
import { eventually } from './wait.js';

export type Kubectl = (args: string[], input?: string) => Promise<{ stdout: string; stderr: string }>;

/** A real API server on a throw-away etcd. It validates and admits objects, but nothing runs them. */
export async function startApiServer(lifetime: Lifetime): Promise<Kubectl> {
  const folder = scratchFolder(lifetime);
  const file = (name: string, text: string | Buffer) => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
  async function start(name: string, ready: RegExp, flags: Record<string, string | number>): Promise<void> {
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    const child = new Child(name, [tool(name), ...args], { cwd: folder, ready, stopSignal: 'SIGKILL' });
    lifetime.onStop(() => child.stop());
    await child.start();
  }

  const [etcd, peer] = [`http://${LOOPBACK}:${await freePort()}`, `http://${LOOPBACK}:${await freePort()}`];
  await start('etcd', /ready to serve client requests/, {
    'listen-client-urls': etcd,
    'advertise-client-urls': etcd,
    'listen-peer-urls': peer,
    'initial-advertise-peer-urls': peer,
    'initial-cluster': `default=${peer}`,
  });

  const [port, token] = [await freePort(), randomUUID()];
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const key = file('accounts.key', privateKey.export({ type: 'sec1', format: 'pem' }));
  await start('kube-apiserver', /Serving securely/, {
    'etcd-servers': etcd,
    'bind-address': LOOPBACK,
    'advertise-address': LOOPBACK,
    'endpoint-reconciler-type': 'none',
    'secure-port': port,
    'cert-dir': folder,
    'token-auth-file': file('tokens.csv', `${token},test,test,system:masters\n`),
    'service-account-key-file': key,
    'service-account-signing-key-file': key,
    'service-account-issuer': `https://${LOOPBACK}`,
    'service-cluster-ip-range': '10.96.0.0/16',
    // No controller runs to make the accounts that this one looks for.
    'disable-admission-plugins': 'ServiceAccount',
  });

  const connection = [
    `--kubeconfig=${file('kubeconfig', '')}`,
    `--cache-dir=${folder}`,
    `--server=https://${LOOPBACK}:${port}`,
    `--certificate-authority=${join(folder, 'apiserver.crt')}`,
    `--token=${token}`,
  ];
  const kubectl: Kubectl = (args, input = '') => execa(tool('kubectl'), [...connection, ...args], { input });
  await eventually(() => kubectl(['get', 'namespace', 'default']), 120_000);
  return kubectl;
}
