// A2A messages and tasks in the JSON form of version 1.0, which is how the hall stores them.

import { z } from 'zod';

export const MAX_REQUEST_BYTES = 65_536;
export const MAX_ID_CHARS = 200;

export const OpaqueId = z.string().max(MAX_ID_CHARS);
export const Metadata = z.record(z.string(), z.unknown());

const Part = z
  .object({
    text: z.string().optional(),
    raw: z.string().optional(),
    url: z.string().optional(),
    data: z.unknown().optional(),
    mediaType: z.string().optional(),
    filename: z.string().optional(),
    metadata: Metadata.optional(),
  })
  .refine(
    ({ text, raw, url, data }) => [text, raw, url, data].filter((value) => value !== undefined).length === 1,
    'expected exactly one of text, raw, url and data',
  );
export type Part = z.infer<typeof Part>;

export const Message = z.object({
  messageId: OpaqueId.min(1),
  contextId: OpaqueId.optional(),
  taskId: OpaqueId.optional(),
  role: z.enum(['ROLE_USER', 'ROLE_AGENT']),
  parts: z.array(Part).min(1),
  metadata: Metadata.optional(),
  extensions: z.array(z.string()).optional(),
  referenceTaskIds: z.array(z.string()).optional(),
});
export type Message = z.infer<typeof Message>;

export const State = {
  submitted: 'TASK_STATE_SUBMITTED',
  working: 'TASK_STATE_WORKING',
  inputRequired: 'TASK_STATE_INPUT_REQUIRED',
  authRequired: 'TASK_STATE_AUTH_REQUIRED',
  completed: 'TASK_STATE_COMPLETED',
  failed: 'TASK_STATE_FAILED',
  canceled: 'TASK_STATE_CANCELED',
} as const;
export type State = (typeof State)[keyof typeof State];

export const hasEnded = ({ status: { state } }: Task): boolean =>
  state === State.completed || state === State.failed || state === State.canceled;

export interface Artifact {
  artifactId: string;
  name: string;
  description: string;
  parts: Part[];
}

export interface Task {
  id: string;
  contextId: string;
  status: { state: State; timestamp?: string; message?: Message };
  history: Message[];
  artifacts: Artifact[];
  metadata: Record<string, unknown>;
}

export interface TaskPage {
  tasks: Task[];
  /** Empty on the last page. */
  nextPageToken: string;
  totalSize: number;
}

/** The bus subject that carries the id of each stored task that has changed. */
export const TASK_NEWS = 'guildhall.connect-agent.task';
