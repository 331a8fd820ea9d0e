import type { Request } from 'express';
import { MAX_REQUEST_BYTES } from '#lib/api/a2a';
import { idOf, RpcCode, type RpcReply, RpcRequest, rpcError } from '#lib/api/json-rpc';
import { isShallow, MAX_DEPTH } from '#lib/protocol/content';
import { readJson, readText } from '#lib/runtime/input';
import { messageOf, Refusal } from '#lib/runtime/refusal';

/** The Major.Minor that a client asks for. Patch numbers carry no meaning. */
export const versionOf = (req: Request): string | undefined =>
  (req.get('A2A-Version') || req.query['A2A-Version'])?.toString().split('.', 2).join('.');

/** The request in a body, or the error reply that it gets instead. */
export function readEnvelope(body: Buffer): RpcRequest | RpcReply {
  if (body.length > MAX_REQUEST_BYTES)
    throw new Refusal(413, `request body exceeds ${MAX_REQUEST_BYTES} bytes`);
  let value: unknown;
  try {
    value = readJson(readText(body));
  } catch (error) {
    return rpcError(null, RpcCode.parse, messageOf(error));
  }
  const refuse = (message: string) => rpcError(idOf(value), RpcCode.invalidRequest, message);
  if (Array.isArray(value)) return refuse('batches are not supported; send one request at a time');
  if (!isShallow(value)) return refuse(`the request is nested more than ${MAX_DEPTH} deep`);
  const { data } = RpcRequest.safeParse(value);
  return (
    data ?? refuse('expected an object with jsonrpc "2.0", a method, and a string or whole number as id')
  );
}
