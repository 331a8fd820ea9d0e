// Puts services and the gateway together, in one process or one to a process.

import { localBus, natsBus } from '#lib/runtime/bus';
import type { Database } from '#lib/runtime/database/database';
import { migrate } from '#lib/runtime/database/migrate';
import { openDatabase } from '#lib/runtime/database/open';
import type { Lifetime } from '#lib/runtime/lifetime';
import type { Contract } from '#lib/runtime/rpc/contract';
import { guard } from '#lib/runtime/rpc/guard';
import {
  type Clients,
  type Runtime,
  SERVICE_NAMES,
  SERVICES,
  type Service,
  type ServiceName,
  schemaOf,
} from '#lib/runtime/service';
import { required, type Settings } from '#lib/runtime/settings';

/** Loaded on demand, so that a process holds only the code that it runs. */
export async function loadService(name: ServiceName): Promise<Service<ServiceName, ServiceName>> {
  return (await import(`../services/${name}/index.js`)).default;
}

async function startService(name: ServiceName, runtime: Runtime, db: Database) {
  const service = await loadService(name);
  await migrate(db, schemaOf(name), service.migrations);
  return guard<Contract>(name, SERVICES[name].contract, (await service.start({ ...runtime, db })) as never);
}

async function startGateway(runtime: Runtime): Promise<number> {
  return (await import('../gateway/index.js')).startGateway(runtime);
}

/** Runs everything here, with direct calls. Returns the gateway's port. */
export async function startAll(settings: Settings, lifetime: Lifetime): Promise<number> {
  const db = await openDatabase(settings, lifetime);
  const runtime = { settings, lifetime, bus: localBus(), services: {} as Clients };
  for (const name of SERVICE_NAMES)
    Object.assign(runtime.services, { [name]: await startService(name, runtime, db) });
  return startGateway(runtime);
}

/** Runs one part of a cluster, with gRPC to the others. Returns the port that it serves. */
export async function startOne(
  name: ServiceName | 'gateway',
  settings: Settings,
  lifetime: Lifetime,
): Promise<number> {
  const [{ connect }, { listen }] = await Promise.all([
    import('#lib/runtime/rpc/client'),
    import('#lib/runtime/rpc/server'),
  ]);
  const secret = required(settings, 'CLUSTER_SECRET');
  const bus = await natsBus(required(settings, 'NATS_URL'), secret, lifetime);
  // A client dials on its first call, so those of services that are never called cost nothing.
  const clients = SERVICE_NAMES.map((callee) => {
    const { contract, address } = SERVICES[callee];
    return [callee, connect({ name: callee, address: settings[address], secret }, contract, lifetime)];
  });
  const runtime = { settings, lifetime, bus, services: Object.fromEntries(clients) as Clients };
  if (name === 'gateway') return startGateway(runtime);

  required(settings, 'DATABASE_URL');
  const api = await startService(name, runtime, await openDatabase(settings, lifetime));
  const address = `${urlHost(settings.HOST)}:${settings.RPC_PORT}`;
  return listen<Contract>({ address, secret }, SERVICES[name].contract, api, lifetime);
}

export const urlHost = (host: string): string => (host.includes(':') ? `[${host}]` : host);
