// What each method takes. The SDK reads its input unchecked and refuses the looser requests that the
// original relay and registry took, so these schemas check each request and fill in what it left out.

import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { Message, Metadata, OpaqueId } from '#lib/api/a2a';

/** Clients write null for what they leave out. */
export const lenient = <Shape extends z.ZodRawShape>(shape: Shape, aliases: Record<string, string> = {}) =>
  z.preprocess((value) => {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    const given = Object.fromEntries(Object.entries(value).filter(([, member]) => member !== null));
    for (const [name, alias] of Object.entries(aliases)) given[name] ??= given[alias];
    return given;
  }, z.object(shape));

const metadata = Metadata.optional();
const historyLength = z.int().min(0).optional();
const taskId = z.string().min(1);

const File = lenient({
  uri: z.string().optional(),
  bytes: z.string().optional(),
  name: z.string().optional(),
  mimeType: z.string().optional(),
}).refine(({ uri, bytes }) => (uri === undefined) !== (bytes === undefined), 'expected either uri or bytes');

const KINDS = ['text', 'file', 'data'] as const;

const OldPart = lenient(
  {
    kind: z.enum(KINDS).optional(),
    text: z.string().optional(),
    file: File.optional(),
    data: Metadata.optional(),
    metadata,
  },
  { kind: 'type' },
)
  .transform((part) => ({ ...part, kind: part.kind ?? KINDS.find((kind) => kind in part) }))
  .refine((part) => part.kind && part.kind in part, 'expected the text, file or data that `kind` names');

export const OldMessage = lenient({
  ...Message.shape,
  messageId: Message.shape.messageId.default(() => randomUUID()),
  role: z.enum(['user', 'agent']).default('user'),
  parts: z.array(OldPart).min(1),
});

/** Push is refused, so only its presence is read. */
const push = z.object({});

const configuration = lenient({
  historyLength,
  pushNotificationConfig: push.optional(),
  taskPushNotificationConfig: push.optional(),
}).optional();

const OldSend = lenient({ message: OldMessage, configuration });
const Send = lenient({ message: lenient(Message.shape), configuration });

/** In A2A 0.1 the caller names the conversation. */
const OldestSend = lenient(
  { message: OldMessage, sessionId: OpaqueId.optional() },
  { sessionId: 'id' },
).transform(({ message, sessionId }) => ({ message: { contextId: sessionId, ...message } }));

export const TaskRef = lenient({ id: taskId, historyLength }, { id: 'taskId' });

const List = lenient({
  contextId: OpaqueId.optional(),
  status: z
    .string()
    .regex(
      /^TASK_STATE_(UNSPECIFIED|SUBMITTED|WORKING|COMPLETED|FAILED|CANCELED|REJECTED|(INPUT|AUTH)_REQUIRED)$/,
    )
    .optional(),
  pageSize: z.int().min(1).max(100).optional(),
  pageToken: z.string().optional(),
  historyLength,
  statusTimestampAfter: z.iso.datetime({ offset: true }).optional(),
  includeArtifacts: z.boolean().optional(),
});

interface Method {
  params: z.ZodType;
  /** The SDK's name for it, if that is another. */
  as?: string;
}

/** The SDK answers any other method with its proper refusal. */
export const METHODS = new Map<string, Method>([
  ['tasks/send', { params: OldestSend, as: 'message/send' }],
  ['tasks/sendSubscribe', { params: OldestSend, as: 'message/stream' }],
  ['message/send', { params: OldSend }],
  ['message/stream', { params: OldSend }],
  ['tasks/get', { params: TaskRef }],
  ['tasks/cancel', { params: TaskRef }],
  ['tasks/resubscribe', { params: TaskRef }],
  ['tasks/pushNotificationConfig/set', { params: lenient({ pushNotificationConfig: push.default({}) }) }],
  ['SendMessage', { params: Send }],
  ['SendStreamingMessage', { params: Send }],
  ['GetTask', { params: TaskRef }],
  ['CancelTask', { params: TaskRef }],
  ['SubscribeToTask', { params: TaskRef }],
  ['ListTasks', { params: List }],
]);
