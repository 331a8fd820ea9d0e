import * as sdk from '@a2a-js/sdk';
import * as errors from '@a2a-js/sdk/errors';
import type { A2ARequestHandler } from '@a2a-js/sdk/server';
import type { Message } from '#lib/api/a2a';
import { Refusal } from '#lib/runtime/refusal';
import type { Exchange } from './exchange.js';
import {
  cancelTask,
  followTask,
  getTask,
  listTasks,
  sendMessage,
  streamMessage,
  withHistory,
} from './tasks.js';

const DEFAULT_PAGE_SIZE = 50;

type ErrorClass = new (message: string) => errors.A2AError;

const ERRORS: Record<number, ErrorClass> = {
  400: errors.RequestMalformedError,
  404: errors.TaskNotFoundError,
  409: errors.UnsupportedOperationError,
  415: errors.ContentTypeNotSupportedError,
  422: errors.RequestMalformedError,
};

/** The A2A error for a service's refusal, if the protocol has one. */
export function a2aErrorOf(error: unknown, classes = ERRORS): errors.A2AError | undefined {
  if (error instanceof errors.A2AError) return error;
  const Class = error instanceof Refusal && classes[error.status];
  return Class ? new Class(error.message) : undefined;
}

const noPush = () =>
  new errors.PushNotificationNotSupportedError('push is not supported; stream the task instead');
const refusePush = () => Promise.reject(noPush());

function messageIn({ message, configuration }: sdk.SendMessageRequest): Message {
  if (configuration?.taskPushNotificationConfig) throw noPush();
  return (message && sdk.Message.toJSON(message)) as Message;
}

async function* typed(events: () => AsyncIterable<object>): AsyncGenerator<sdk.StreamResponse, void> {
  for await (const event of events()) yield sdk.StreamResponse.fromJSON(event);
}

/** Joins the SDK's transports, and its types, to one exchange. */
export class Handler implements A2ARequestHandler {
  /** An outage or a fault. The SDK would send its text with a 200, so the endpoint throws it again. */
  failure: unknown;

  constructor(readonly exchange: Exchange) {}

  /** The transports read nothing else of it. */
  async getAgentCard() {
    return sdk.AgentCard.fromJSON({ capabilities: { streaming: true } });
  }

  async sendMessage(request: sdk.SendMessageRequest) {
    const task = await this.#settle(sendMessage(this.exchange, messageIn(request)));
    return sdk.Task.fromJSON(withHistory(task, request.configuration?.historyLength));
  }

  sendMessageStream(request: sdk.SendMessageRequest) {
    return typed(() =>
      streamMessage(this.exchange, messageIn(request), request.configuration?.historyLength),
    );
  }

  resubscribe({ id }: sdk.SubscribeToTaskRequest) {
    return typed(() => followTask(this.exchange, id));
  }

  async getTask({ id, historyLength }: sdk.GetTaskRequest) {
    return sdk.Task.fromJSON(withHistory(await this.#settle(getTask(this.exchange, id)), historyLength));
  }

  async cancelTask({ id }: sdk.CancelTaskRequest) {
    const classes = { ...ERRORS, 409: errors.TaskNotCancelableError };
    return sdk.Task.fromJSON(await this.#settle(cancelTask(this.exchange, id), classes));
  }

  async listTasks(request: sdk.ListTasksRequest) {
    const { pageSize = DEFAULT_PAGE_SIZE, status, statusTimestampAfter: since } = request;
    const page = await this.#settle(
      listTasks(this.exchange, {
        contextId: request.contextId || undefined,
        state: status ? sdk.taskStateToJSON(status) : undefined,
        changedSince: since ? Math.max(0, Date.parse(since)) : undefined,
        limit: pageSize,
        cursor: request.pageToken || undefined,
      }),
    );
    const tasks = page.tasks.map((task) => sdk.Task.fromJSON(withHistory(task, request.historyLength)));
    return { ...page, tasks, pageSize };
  }

  getAuthenticatedExtendedAgentCard = () =>
    Promise.reject(new errors.ExtendedAgentCardNotConfiguredError('the public card is the whole card'));
  createTaskPushNotificationConfig = refusePush;
  getTaskPushNotificationConfig = refusePush;
  listTaskPushNotificationConfigs = refusePush;
  deleteTaskPushNotificationConfig = refusePush;

  #settle<T>(work: Promise<T>, classes = ERRORS): Promise<T> {
    return work.catch((error: unknown) => {
      const known = a2aErrorOf(error, classes);
      if (!known) this.failure = error;
      throw known ?? error;
    });
  }
}
