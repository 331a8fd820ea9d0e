import { ConnectServiceDefinition } from '#proto/connect/v1/connect';
import { HealthServiceDefinition } from '#proto/health/v1/health';
import { LedgerServiceDefinition } from '#proto/ledger/v1/ledger';
import { InvocationServiceDefinition } from '#proto/registry/v1/invocations';
import { RegistryServiceDefinition } from '#proto/registry/v1/registry';
import { CommunityServiceDefinition } from '#proto/relay/v1/community';
import { LogServiceDefinition } from '#proto/relay/v1/log';
import { RelayServiceDefinition } from '#proto/relay/v1/relay';
import { SearchServiceDefinition } from '#proto/search/v1/search';
import { WebhookServiceDefinition } from '#proto/webhook/v1/webhook';
import type { Bus } from './bus.js';
import type { Database } from './database/database.js';
import type { Lifetime } from './lifetime.js';
import { type Api, combine } from './rpc/contract.js';
import type { Settings } from './settings.js';

/** Every service, each after those that it calls, with the setting that says where it runs in a cluster. */
export const SERVICES = {
  relay: {
    contract: combine(combine(RelayServiceDefinition, LogServiceDefinition), CommunityServiceDefinition),
    address: 'RELAY_ADDRESS',
  },
  ledger: { contract: LedgerServiceDefinition, address: 'LEDGER_ADDRESS' },
  registry: {
    contract: combine(RegistryServiceDefinition, InvocationServiceDefinition),
    address: 'REGISTRY_ADDRESS',
  },
  search: { contract: SearchServiceDefinition, address: 'SEARCH_ADDRESS' },
  'health-checker': { contract: HealthServiceDefinition, address: 'HEALTH_CHECKER_ADDRESS' },
  'webhook-dispatcher': { contract: WebhookServiceDefinition, address: 'WEBHOOK_DISPATCHER_ADDRESS' },
  'connect-agent': { contract: ConnectServiceDefinition, address: 'CONNECT_AGENT_ADDRESS' },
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

type Bound<Handlers> = {
  [Name in keyof Handlers]: Handlers[Name] extends (context: never, ...rest: infer Rest) => infer Reply
    ? (...rest: Rest) => Reply
    : never;
};

/** Turns functions of (context, request, call) into a service's methods. */
export function withContext<
  Context,
  Handlers extends Record<string, (context: Context, ...rest: never[]) => unknown>,
>(context: Context, handlers: Handlers): Bound<Handlers> {
  const bound = Object.entries(handlers).map(([name, handle]) => [name, handle.bind(null, context)]);
  return Object.fromEntries(bound);
}
