import { z } from 'zod';

const RpcId = z.union([z.string(), z.int()]).nullable();
export type RpcId = z.infer<typeof RpcId>;

export const RpcRequest = z
  .object({
    jsonrpc: z.literal('2.0'),
    id: RpcId.optional(),
    method: z.string().min(1),
    params: z.unknown().optional(),
  })
  .meta({ id: 'JsonRpcRequest' });
export type RpcRequest = z.infer<typeof RpcRequest>;

export const RpcReply = z
  .object({
    jsonrpc: z.literal('2.0'),
    id: RpcId.optional(),
    result: z.unknown().optional(),
    error: z.object({ code: z.int(), message: z.string(), data: z.unknown().optional() }).optional(),
  })
  .meta({ id: 'JsonRpcReply' });
export type RpcReply = z.infer<typeof RpcReply>;

export const RpcCode = {
  parse: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internal: -32603,
} as const;

export const rpcResult = (id: RpcId, result: unknown): RpcReply => ({ jsonrpc: '2.0', id, result });

export const rpcError = (id: RpcId, code: number, message: string): RpcReply => ({
  jsonrpc: '2.0',
  id,
  error: { code, message },
});

/** The id of a request that may be malformed in other ways. */
export const idOf = (request: unknown): RpcId => z.object({ id: RpcId }).safeParse(request).data?.id ?? null;
