import { withListener } from './listener.js';
import { httpRequest, runLoad } from './load.js';
import type { Target } from './run.js';

const CALL = JSON.stringify({
  jsonrpc: '2.0',
  id: 1,
  method: 'message/send',
  params: { message: { role: 'user', parts: [] } },
});
const REPLY = JSON.stringify({
  jsonrpc: '2.0',
  id: 1,
  result: { kind: 'task', id: 't', status: { state: 'completed' } },
});

/** What the proxy adds to the median of calls made one after another. */
export function timeProxy(target: Target, fields: object): Promise<void> {
  async function median(url: string, path: string): Promise<number> {
    const run = () => runLoad(url, [httpRequest(url, 'POST', path, CALL)], 1, target.options.seconds);
    await run();
    return (await run()).medianMs;
  }
  return withListener(
    () => REPLY,
    async (agentUrl) => {
      const agent = { ...fields, endpoint_url: agentUrl, proxy_enabled: true };
      const { id } = await target.call<{ id: string }>('POST', '/v1/agents', agent);
      const direct = await median(agentUrl, '/');
      for (const route of ['a2a', 'tasks']) {
        const added = (await median(target.url, `/agents/${id}/${route}`)) - direct;
        target.say(`proxy /${route}, over a direct call`, `${added.toFixed(2)} ms at the median`);
      }
    },
  );
}
