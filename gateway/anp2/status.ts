import { LogInfo } from '#lib/api/events';
import { Health } from '#lib/api/network';
import { unixNow } from '#lib/protocol/event';
import { document } from '#lib/runtime/document';
import { orStale } from '#lib/runtime/feed/stale';
import type { Runtime } from '#lib/runtime/service';
import { VERSION } from '#lib/runtime/version';
import { type Route, route } from '../route.js';
import { anp2 } from '../surfaces.js';

export const statusRoutes = ({ services: { relay } }: Runtime): Route[] => [
  route({
    surface: anp2,
    method: 'get',
    path: '/health',
    summary: 'Whether the gateway is up',
    response: Health,
    async handle({ req, call }) {
      const info = await orStale(relay.getLogInfo({}, call), call);
      const timestamp = req.path.startsWith('/api/') ? undefined : new Date().toISOString();
      return document<Health>({
        status: 'ok',
        version: VERSION,
        events: info?.headSeq ?? null,
        time: unixNow(),
        timestamp,
      });
    },
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/log/info',
    summary: "The operator, the treasury and the log's head",
    response: LogInfo,
    async handle({ call }) {
      const info = await relay.getLogInfo({}, call);
      return document<LogInfo>({
        operator_agent_id: info.operatorAgentId,
        treasury_agent_id: info.treasuryAgentId,
        head_seq: info.headSeq,
        time: info.headTime,
      });
    },
  }),
];
