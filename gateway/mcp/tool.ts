import type { z } from 'zod';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Runtime } from '#lib/runtime/service';
import type { Reply } from '../route.js';

export interface ToolContext extends Runtime {
  call: Call;
}

export interface Tool<Args = unknown> {
  description: string;
  input: z.ZodType<Args>;
  writes?: boolean;
  run(args: Args, context: ToolContext): Promise<Reply>;
}

/** Types a tool's arguments from its schema. */
export const tool = <Args>(declaration: Tool<Args>): Tool => declaration;
