import type { Request } from 'express';
import { idOf, RpcCode, RpcReply, rpcError } from '#lib/api/json-rpc';
import { isShallow, MAX_DEPTH } from '#lib/protocol/content';
import { readJson, readText } from '#lib/runtime/input';
import { messageOf } from '#lib/runtime/refusal';
import { anp2, registry, type Surface } from './surfaces.js';

/** A2A and MCP. What is refused before a method runs keeps its HTTP status, and is worded as JSON-RPC. */
export const jsonRpc: Surface = {
  name: 'JSON-RPC',
  prefixes: [''],
  errorSchema: RpcReply,
  errorOf: ({ status, message }) => ({
    status,
    body: rpcError(
      null,
      status === 429 || status >= 500 ? RpcCode.internal : RpcCode.invalidRequest,
      message,
    ),
  }),
  // Both protocols have headers of their own, and add more with each version.
  cors: (settings) => ({ ...registry.cors(settings), allowedHeaders: undefined }),
};

/** The same where ANP2 has it, which is open to every origin. */
export const openJsonRpc: Surface = { ...jsonRpc, prefixes: anp2.prefixes, cors: anp2.cors };

export const acceptsStream = (req: Request): boolean => /text\/event-stream/i.test(req.get('Accept') ?? '');

/** The JSON in a body, or the error reply that it gets instead. A batch could ask for a reply of any size. */
export function readRpcBody(body: Buffer): { value: unknown } | { refusal: RpcReply } {
  let value: unknown;
  try {
    value = readJson(readText(body));
  } catch (error) {
    return { refusal: rpcError(null, RpcCode.parse, messageOf(error)) };
  }
  const refuse = (message: string) => ({ refusal: rpcError(idOf(value), RpcCode.invalidRequest, message) });
  if (Array.isArray(value)) return refuse('batches are not supported; send one request at a time');
  return isShallow(value) ? { value } : refuse(`the request is nested more than ${MAX_DEPTH} deep`);
}

/** Tells JSON-RPC from the REST body that shares its path. */
export function isJsonRpc(body: Buffer): boolean {
  try {
    return [readJson(readText(body))].flat().some((message) => 'jsonrpc' in Object(message));
  } catch {
    return false;
  }
}
