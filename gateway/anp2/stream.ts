import { z } from 'zod';
import { SeqParam } from '#lib/api/events';
import { Refusal } from '#lib/runtime/refusal';
import { type Route, route } from '../route.js';
import type { StreamHub } from '../stream/hub.js';
import { anp2 } from '../surfaces.js';

export const streamRoutes = (hub: StreamHub): Route[] => [
  route({
    surface: anp2,
    method: 'get',
    path: '/stream',
    summary: 'Follow the log as server-sent events; `Last-Event-ID` resumes',
    query: z.object({
      t: z.string().optional().describe('Only events with this topic tag'),
      after_seq: SeqParam.optional().describe(
        'Start after this `seq`, unless `Last-Event-ID` says otherwise',
      ),
    }),
    response: 'text/event-stream',
    async handle({ query, req, res, call }) {
      const after = SeqParam.optional().safeParse(req.get('Last-Event-ID') || query.after_seq);
      if (!after.success) throw new Refusal(400, 'Last-Event-ID must be the id of a frame of this stream');
      await hub.open(res, call, { topic: query.t, after: after.data });
      return undefined;
    },
  }),
];
