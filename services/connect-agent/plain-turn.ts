import { randomUUID } from 'node:crypto';
import { hasEnded, MAX_REQUEST_BYTES, type Message } from '#lib/api/a2a';
import { type TurnReply, TurnRequest } from '#lib/api/connect';
import { document } from '#lib/runtime/document';
import { readBody } from '#lib/runtime/input';
import { Refusal } from '#lib/runtime/refusal';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Document } from '#proto/common/v1/common';
import type { MessageRequest } from '#proto/connect/v1/connect';
import { answerAsConnect, progressOf } from './connect.js';
import type { Context } from './context.js';
import type { Conversation } from './store.js';
import { answered, charge, converse, logTurn, textOf } from './turn.js';

/** A turn in the original registry's shapes, where the caller names the conversation and its end is final. */
export async function takeTurn(context: Context, request: MessageRequest, call: Call): Promise<Document> {
  const startedAt = performance.now();
  const { agent, body } = request;
  if (body.length > MAX_REQUEST_BYTES)
    throw new Refusal(413, `request body exceeds ${MAX_REQUEST_BYTES} bytes`);
  const turn = readBody(TurnRequest, body);
  charge(context, call);

  const id = turn.id || randomUUID();
  const sessionId = String(turn.context?.session_id || id);
  const text = turn.message?.parts?.find((part) => part.text !== undefined)?.text ?? '';
  const message: Message = { messageId: randomUUID(), role: 'ROLE_USER', parts: [{ text }] };
  const reply = async (before: Conversation) =>
    answered(before, message, await answerAsConnect(context, before, message, call));

  const found = await context.store.latestIn(agent, sessionId, call);
  const { task, dialogue } = await converse(context, { agent, found, contextId: sessionId }, call, reply);
  return document<TurnReply>({
    id,
    status: { state: hasEnded(task) ? 'completed' : 'input-required' },
    result: { parts: [{ type: 'text', text: textOf(task.status.message) }] },
    metadata: progressOf(task, dialogue),
    _agennect: await logTurn(context, request, { task, startedAt }, call),
  });
}
