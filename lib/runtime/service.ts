import { LedgerServiceDefinition } from '#proto/ledger/v1/ledger';
import { RelayServiceDefinition } from '#proto/relay/v1/relay';
import type { Bus } from './bus.js';
import type { Database } from './database/database.js';
import type { Lifetime } from './lifetime.js';
import type { Api } from './rpc/contract.js';
import type { Settings } from './settings.js';

/** Every service, each after those that it calls, with the setting that says where it runs in a cluster. */
export const SERVICES = {
  relay: { contract: RelayServiceDefinition, address: 'RELAY_ADDRESS' },
  ledger: { contract: LedgerServiceDefinition, address: 'LEDGER_ADDRESS' },
} as const;

export type ServiceName = keyof typeof SERVICES;

export const SERVICE_NAMES = Object.keys(SERVICES) as ServiceName[];

export type Clients = { [Name in ServiceName]: Api<(typeof SERVICES)[Name]['contract']> };

/** What the gateway and every service are given. It is the same in every way of running. */
export interface Runtime<Callee extends ServiceName = ServiceName> {
  settings: Settings;
  bus: Bus;
  lifetime: Lifetime;
  services: Pick<Clients, Callee>;
}

export interface ServiceRuntime<Callee extends ServiceName> extends Runtime<Callee> {
  db: Database;
}

/** The default export of `services/NAME/index.ts`. */
export interface Service<Name extends ServiceName, Callee extends ServiceName = never> {
  /** SQL for the service's own schema, applied in order. A released one never changes. */
  migrations: readonly string[];
  start(runtime: ServiceRuntime<Callee>): Promise<Clients[Name]>;
  /** Drops what the service derived from feeds, so that it reads them again from the start. */
  rebuild?(db: Database): Promise<void>;
}

export const schemaOf = (name: ServiceName): string => name.replaceAll('-', '_');
