import type { z } from 'zod';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Runtime } from '#lib/runtime/service';
import type { Document } from '#proto/common/v1/common';

export interface ToolContext extends Runtime {
  call: Call;
}

export interface Tool<Args = unknown> {
  description: string;
  input: z.ZodType<Args>;
  writes?: boolean;
  run(args: Args, context: ToolContext): Promise<Document>;
}

/** Types a tool's arguments from its schema. */
export const tool = <Args>(declaration: Tool<Args>): Tool => declaration;
