// Serves one JSON-RPC request. This module brings in the SDK, so it is loaded on first use.

import { isV1JsonRpcMethod } from '@a2a-js/sdk/compat/v0_3';
import { LegacyJsonRpcTransportHandler } from '@a2a-js/sdk/compat/v0_3/server';
import { VersionNotSupportedError } from '@a2a-js/sdk/errors';
import { JsonRpcTransportHandler, ServerCallContext } from '@a2a-js/sdk/server';
import type { Response } from 'express';
import type { AgentName } from '#lib/api/connect';
import { RpcCode, type RpcRequest, rpcError, rpcResult } from '#lib/api/json-rpc';
import { CONNECT_AGENT_ID } from '#lib/api/registry-feed';
import { document } from '#lib/runtime/document';
import { validate } from '#lib/runtime/input';
import { log } from '#lib/runtime/log';
import { Refusal } from '#lib/runtime/refusal';
import type { Runtime } from '#lib/runtime/service';
import { acceptsStream } from '../json-rpc.js';
import type { Input, Reply } from '../route.js';
import { greeterCard } from './card.js';
import { readEnvelope, versionOf } from './envelope.js';
import { sendEvents } from './event-stream.js';
import type { Exchange } from './exchange.js';
import { a2aErrorOf, Handler } from './handler.js';
import { METHODS } from './params.js';
import { relayMethod, withGreeting } from './relay-methods.js';
import { Watches } from './watches.js';

const VERSIONS = ['0.1', '0.2', '0.3', '1.0'];

/** Clients of 0.3 read the answer to these only as a stream, so an error has to come as an event. */
const OLD_STREAMS = ['message/stream', 'tasks/resubscribe'];

type Events = AsyncGenerator<object, void>;

export type Endpoint = (agent: AgentName, input: Input<unknown, unknown>) => Promise<Reply | undefined>;

export function createEndpoint(runtime: Runtime): Endpoint {
  const watches = new Watches(runtime);

  return async (agent, { body, call, req, res }) => {
    const request = readEnvelope(body);
    if (!('method' in request)) return document(request);
    const { id = null, method } = request;
    // The two versions share no method name, so a missing or mistaken header does no harm.
    const isLegacy = !isV1JsonRpcMethod(method);
    const exchange = {
      ...runtime,
      watches,
      agent,
      callerId: req.get('X-Caller-ID'),
      call,
      isLegacy,
      signal: whenClosed(res),
    };

    const replyTo = (error: unknown) => {
      const known = a2aErrorOf(error);
      const word = isLegacy
        ? LegacyJsonRpcTransportHandler.mapToLegacyJSONRPCError
        : JsonRpcTransportHandler.mapToJSONRPCError;
      return known && { jsonrpc: '2.0', id, error: word(known) };
    };
    const lastEvent = (error: unknown) =>
      replyTo(error) ?? rpcError(id, RpcCode.internal, publicMessage(error));

    try {
      const version = versionOf(req);
      if (version && !VERSIONS.includes(version))
        throw new VersionNotSupportedError('this agent speaks A2A 0.3 and 1.0');
      const answer = await dispatch(exchange, request, acceptsStream(req));
      if (!(Symbol.asyncIterator in answer)) return document(answer);
      await sendEvents(res, call, answer as Events, lastEvent);
      return undefined;
    } catch (error) {
      const reply = replyTo(error);
      if (!reply) throw error;
      if (!OLD_STREAMS.includes(method) || !acceptsStream(req)) return document(reply);
      await sendEvents(res, call, only(reply), lastEvent);
      return undefined;
    }
  };
}

async function dispatch(
  exchange: Exchange,
  request: RpcRequest,
  mayStream: boolean,
): Promise<object | Events> {
  const { agent, isLegacy } = exchange;
  const { id = null } = request;
  let params = request.params ?? {};
  if (request.method === 'agent/getCard') return rpcResult(id, await cardOf(exchange));
  if (agent === 'greeter') {
    const answer = relayMethod(request.method, mayStream);
    if (answer) return rpcResult(id, await answer(exchange, params));
    params = withGreeting(request.method, params) ?? {};
  }

  const known = METHODS.get(request.method);
  const method = known?.as ?? request.method;
  const handler = new Handler(exchange);
  const transport = isLegacy
    ? new LegacyJsonRpcTransportHandler(handler)
    : new JsonRpcTransportHandler(handler);
  const answer = await transport.handle(
    { ...request, method, params: known ? validate(known.params, params, 'body') : params },
    new ServerCallContext(),
  );
  if (handler.failure) throw handler.failure;
  return method === 'message/stream' && Symbol.asyncIterator in answer ? endingAtQuestions(answer) : answer;
}

async function cardOf({ agent, settings, services, call }: Exchange): Promise<object> {
  if (agent === 'greeter') return greeterCard(settings);
  return JSON.parse((await services.registry.getCard({ id: CONNECT_AGENT_ID }, call)).json);
}

/** In 0.3 the last event of a stream says so. The SDK marks it only when the task has ended too. */
async function* endingAtQuestions(events: AsyncIterable<object>): Events {
  for await (const event of events) {
    const { result } = event as { result: { final?: boolean; status?: { state: string } } };
    if (result.final === false && result.status?.state.endsWith('-required')) result.final = true;
    yield event;
  }
}

async function* only(event: object): Events {
  yield event;
}

function whenClosed(res: Response): AbortSignal {
  const closing = new AbortController();
  if (res.closed) closing.abort();
  else res.once('close', () => res.writableFinished || closing.abort());
  return closing.signal;
}

function publicMessage(error: unknown): string {
  if (error instanceof Refusal) return error.message;
  log.error({ err: error }, 'a task stream failed');
  return 'internal error';
}
