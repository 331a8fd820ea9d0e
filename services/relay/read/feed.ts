import { Kind } from '#lib/protocol/kinds';
import { readFeedPage } from '#lib/runtime/feed/page';
import type { FeedPage, FeedRequest } from '#proto/common/v1/common';
import type { LogInfo } from '#proto/relay/v1/log';
import type { Context } from '../context.js';
import { affectedBy } from '../visibility.js';

const ENTRIES = `
  SELECT seq, received_at AS time, kind::text AS type, json, traceparent,
    CASE WHEN kind IN (${Kind.flag}, ${Kind.revoke})
      THEN ARRAY(SELECT DISTINCT encode(id, 'hex') FROM (${affectedBy('e.id')}) affected)
    END AS visibility_changes
  FROM relay.events e`;

export async function readFeed({ db, head }: Context, request: FeedRequest): Promise<FeedPage> {
  return readFeedPage(db, ENTRIES, await head(), request);
}

export async function getLogInfo({ head, operator, treasury }: Context): Promise<LogInfo> {
  const { seq, time } = await head();
  return { operatorAgentId: operator.agentId, treasuryAgentId: treasury, headSeq: seq, headTime: time };
}
