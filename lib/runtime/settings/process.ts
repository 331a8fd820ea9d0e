import proxyAddr from 'proxy-addr';
import { z } from 'zod';
import { messageOf } from '../refusal.js';
import { choice, httpUrl, list, port, url, whole } from './fields.js';

const trustedProxies = list.transform((ranges, context) => {
  try {
    return proxyAddr.compile(ranges.filter((range) => range !== 'none'));
  } catch (error) {
    context.addIssue({ code: 'custom', message: messageOf(error) });
    return z.NEVER;
  }
});

const address = (service: string) => z.string().default(`${service}:50051`);

/** What any process may need. */
export const processSettings = {
  HOST: z.string().default('127.0.0.1'),
  PORT: port.default(3000),
  REGISTRY_URL: httpUrl.optional(),
  REGISTRY_NAME: z.string().default('Guildhall'),
  TRUSTED_PROXIES: trustedProxies.prefault('loopback'),
  CORS_ORIGINS: list.prefault('*'),

  DATA_DIR: z.string().default('./data'),
  DATABASE_URL: url(/^postgres(ql)?$/, 'postgres://user:password@host/name').optional(),

  NATS_URL: url(/^(nats|tls)$/, 'nats://host:4222').optional(),
  CLUSTER_SECRET: z
    .string()
    .regex(/^[!-~]{32,}$/, 'expected 32 or more ASCII characters, no spaces')
    .optional(),
  RPC_PORT: port.default(50_051),
  RELAY_ADDRESS: address('relay'),
  LEDGER_ADDRESS: address('ledger'),
  REGISTRY_ADDRESS: address('registry'),
  SEARCH_ADDRESS: address('search'),
  HEALTH_CHECKER_ADDRESS: address('health-checker'),
  WEBHOOK_DISPATCHER_ADDRESS: address('webhook-dispatcher'),
  CONNECT_AGENT_ADDRESS: address('connect-agent'),

  OPS_PORT: port.optional(),
  STOP_DELAY_MS: whole(300_000).default(0),

  LOG_LEVEL: choice('trace', 'debug', 'info', 'warn', 'error', 'silent').default('info'),
  LOG_PRETTY: z.stringbool().optional(),
  OTEL_EXPORTER_OTLP_ENDPOINT: httpUrl.optional(),
};
