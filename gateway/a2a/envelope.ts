import type { Request } from 'express';
import { MAX_REQUEST_BYTES } from '#lib/api/a2a';
import { idOf, RpcCode, type RpcReply, RpcRequest, rpcError } from '#lib/api/json-rpc';
import { Refusal } from '#lib/runtime/refusal';
import { readRpcBody } from '../json-rpc.js';

/** The Major.Minor that a client asks for. Patch numbers carry no meaning. */
export const versionOf = (req: Request): string | undefined =>
  (req.get('A2A-Version') || req.query['A2A-Version'])?.toString().split('.', 2).join('.');

/** The request in a body, or the error reply that it gets instead. */
export function readEnvelope(body: Buffer): RpcRequest | RpcReply {
  if (body.length > MAX_REQUEST_BYTES)
    throw new Refusal(413, `request body exceeds ${MAX_REQUEST_BYTES} bytes`);
  const read = readRpcBody(body);
  if ('refusal' in read) return read.refusal;
  const expected = 'expected an object with jsonrpc "2.0", a method, and a string or whole number as id';
  return (
    RpcRequest.safeParse(read.value).data ?? rpcError(idOf(read.value), RpcCode.invalidRequest, expected)
  );
}
