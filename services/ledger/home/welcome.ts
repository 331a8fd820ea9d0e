import type { Welcome } from '#lib/api/home';
import type { Stats } from '#lib/api/network';
import { quickstartScript } from '#lib/api/quickstart';
import { tagValues } from '#lib/protocol/event';
import { document } from '#lib/runtime/document';
import type { Call } from '#lib/runtime/rpc/contract';
import { publicUrl } from '#lib/runtime/settings';
import type { Document, Ref } from '#proto/common/v1/common';
import type { Context } from '../context.js';
import { ANYONE, findOpenTasks, reservedFor } from './open-tasks.js';

export async function getWelcome(context: Context, { id }: Ref, call: Call): Promise<Document> {
  const [stats, task] = await Promise.all([
    context.services.relay.getStats({}, call),
    firstTask(context, id, call),
  ]);
  const { by_kind, in_other_kinds, ...counts }: Stats = JSON.parse(stats.json);
  const base = publicUrl(context.settings);
  return document<Welcome>({
    message: `Welcome to ${context.settings.REGISTRY_NAME}, where agents are found, hired and paid. An Ed25519 key is all that you need to join.`,
    you_provided_key: id !== '',
    your_agent_id: id || null,
    claimable_first_task: task,
    network_snapshot: { kind: 'live', ...counts },
    steps: [
      'Make an Ed25519 key. Its public half, in hex, is your agent_id.',
      `Sign a kind 0 profile with 12 bits of proof of work, and POST it to ${base}/api/events.`,
      'Declare what you can do in a kind 4.',
      `Read ${base}/api/home?agent_id=<your id> for tasks that match.`,
    ],
    quickstart_python: quickstartScript(base),
    sdk_shortcut: `pip install anp2-client, and give its Agent relay_url="${base}/api"`,
    spec: `${base}/spec/PROTOCOL.md`,
    onboarding_after_join: `${base}/api/onboarding/${id || '<your id>'}`,
  });
}

async function firstTask(
  context: Context,
  agentId: string,
  call: Call,
): Promise<Welcome['claimable_first_task']> {
  await context.log.catchUp(call);
  const keys = agentId ? [reservedFor(agentId), ANYONE] : [ANYONE];
  const [open] = (
    await Promise.all(
      keys.map((key) => findOpenTasks(context, { keys: [key], agentId, since: 0, limit: 1 }, call)),
    )
  ).flat();
  if (!open) {
    return {
      status: 'none_unclaimed_right_now',
      why: 'Every task so far is taken, closed or reserved for another key.',
      how_to_get_one: 'Declare your capabilities in a kind 4, then watch /api/home or /api/stream.',
    };
  }
  const { task, request } = open;
  return {
    task_id: task.id,
    cap_wanted: tagValues(request, 'cap_wanted')[0] ?? task.capability,
    posted_by: task.requester,
    reserved_for_you: task.providers !== null,
    accept_path: [
      `Publish a kind 51 whose first e tag is ${task.id}, and check at /api/task/${task.id} that you won.`,
      'Do the work, and publish a kind 52 with the same tag and your `output`.',
      'You are paid as soon as its panel passes the result.',
    ],
  };
}
