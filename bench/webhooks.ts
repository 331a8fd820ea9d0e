// Ten webhooks each hear of 2,000 new agents, times the scale: from the first registration to the last delivery.

import { Directory } from './directory.js';
import { withListener } from './listener.js';
import { type Options, onEachHall, until } from './run.js';

const EVENTS = 2000;
const WEBHOOKS = 10;

export function benchWebhooks(options: Options): Promise<void> {
  const events = EVENTS * options.scale;
  return onEachHall(options, ['embedded', 'one-process', 'cluster'], (target) => {
    let [deliveries, lastAt] = [0, 0];
    const receive = () => {
      [deliveries, lastAt] = [deliveries + 1, performance.now()];
      return '{}';
    };
    return withListener(receive, async (url) => {
      for (let index = 0; index < WEBHOOKS; index++) {
        const webhook = { name: `Hook ${index}`, url: `${url}/${index}`, events: ['agent.create'] };
        await target.call('POST', '/v1/admin/webhooks', webhook);
      }
      const start = performance.now();
      await new Directory(options.seed).register(target, events);
      await until(() => deliveries >= events * WEBHOOKS);
      target.rate('webhook deliveries', (deliveries * 1000) / (lastAt - start), `${deliveries} deliveries`);
    });
  });
}
