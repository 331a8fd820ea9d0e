// Throw-away halls on this machine, as real processes. The tests, the benchmark and the demo all start theirs here.

import { fileURLToPath } from 'node:url';
import type { Lifetime } from '#lib/runtime/lifetime';
import { SECRET_NAMES, storeNewSecret } from '#lib/runtime/secrets';
import { SERVICE_NAMES, SERVICES, type ServiceName } from '#lib/runtime/service';
import { readSettings, required, SETTING_NAMES } from '#lib/runtime/settings';
import { Child } from './child.js';
import { freePort, LOOPBACK } from './ports.js';
import { scratchFolder, startNats, startPostgres } from './stores.js';

export const CLI = fileURLToPath(new URL('../../cli/main.js', import.meta.url));

/** The tests hold deploy/compose and deploy/k8s to this. */
export const commandOf = (part: ServiceName | 'gateway'): string[] => ['serve', part];

export type Mode = 'embedded' | 'one-process' | 'cluster';
export type Environment = Record<string, string | undefined>;

export interface HallOptions {
  /** Settings for every process. Those of this process's own environment are not passed on. */
  env?: Environment;
  /** In a cluster; one of each by default. */
  replicas?: Partial<Record<ServiceName | 'gateway', number>>;
  /** Gives each process a free OPS_PORT, for its probes and metrics. */
  hasOpsPorts?: boolean;
  /** Fills DATA_DIR before anything starts. */
  prepare?: ((dataDir: string) => void) | undefined;
  echo?: (name: string, text: string) => void;
}

export interface LocalHall {
  url: string;
  /** One for each gateway replica. */
  urls: string[];
  /** The environment that its processes share. */
  env: Environment;
  /** Named `guildhall` when one process runs everything, otherwise after the part that each runs. */
  processes: Child[];
}

export async function startHall(mode: Mode, options: HallOptions, lifetime: Lifetime): Promise<LocalHall> {
  const { replicas = {}, echo } = options;
  const dataDir = scratchFolder(lifetime);
  const ports = (count = 1) => Promise.all(Array.from({ length: count }, freePort));
  const gatewayPorts = await ports(replicas.gateway);
  if (options.env?.PORT) gatewayPorts[0] = Number(options.env.PORT);

  const env: Environment = { ...inheritedEnvironment(), HOST: LOOPBACK, ...options.env, DATA_DIR: dataDir };
  env.PORT = `${gatewayPorts[0]}`;
  const urls = gatewayPorts.map((port) => `http://${LOOPBACK}:${port}`);
  env.REGISTRY_URL ??= urls[0];
  options.prepare?.(dataDir);
  for (const name of SECRET_NAMES) storeNewSecret(dataDir, name);

  const processes: Child[] = [];
  const parts: Child[] = [];
  const addPart = async (name: string, args: string[], own: Environment) => {
    if (options.hasOpsPorts) own.OPS_PORT = `${await freePort()}`;
    const ready = /is (running|listening) at/;
    const childOptions = { cwd: dataDir, env: { ...env, ...own }, ready, echo: echo?.bind(null, name) };
    parts.push(new Child(name, [process.execPath, CLI, ...args], childOptions));
  };

  if (mode !== 'embedded') {
    const postgres = await startPostgres(lifetime);
    env.DATABASE_URL = postgres.url;
    processes.push(postgres.server);
  }
  if (mode === 'cluster') {
    const nats = await startNats(required(readSettings(env), 'CLUSTER_SECRET'), lifetime);
    env.NATS_URL = nats.url;
    processes.push(nats.server);

    const services = await Promise.all(
      SERVICE_NAMES.map(async (name) => ({ name, at: await ports(replicas[name]) })),
    );
    for (const { name, at } of services)
      env[SERVICES[name].address] = `ipv4:${at.map((port) => `${LOOPBACK}:${port}`)}`;
    // Only the gateway may be reached from outside.
    for (const { name, at } of services) {
      for (const port of at) await addPart(name, commandOf(name), { HOST: LOOPBACK, RPC_PORT: `${port}` });
    }
    for (const port of gatewayPorts) await addPart('gateway', commandOf('gateway'), { PORT: `${port}` });
  } else {
    await addPart('guildhall', ['up'], {});
  }

  lifetime.onStop(() => Promise.all(parts.map((part) => part.stop())));
  await Promise.all(parts.map((part) => part.start()));
  return { url: urls[0] ?? '', urls, env, processes: [...processes, ...parts] };
}

/** Where a process of a hall with `hasOpsPorts` serves its probes and metrics. */
export const opsUrl = ({ options }: Child): string => `http://${LOOPBACK}:${options.env?.OPS_PORT}`;

/** A throw-away hall must never pick up the database, keys or providers of a real one. */
function inheritedEnvironment(): Environment {
  const isSetting = (name: string) => SETTING_NAMES.includes(name.replace(/_FILE$/, ''));
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !isSetting(name)));
}
