import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { AgentCard, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from '@a2a-js/sdk';
import {
  AgentEvent,
  DefaultRequestHandler,
  type ExecutionEventBus,
  InMemoryTaskStore,
  type RequestContext,
} from '@a2a-js/sdk/server';
import { jsonRpcHandler, UserBuilder } from '@a2a-js/sdk/server/express';
import express from 'express';

interface Options {
  name?: string;
  /** The versions of A2A that it accepts. */
  versions?: ('1.0' | '0.3')[];
}

const RPC_PATH = '/deep/rpc';

/**
 * An agent built on the official SDK, on loopback. It completes each task with an artifact that reads
 * `echo: <the text>`. The text `fail` fails the task, `ask` asks for more input, and `wait` keeps it
 * working until `release()`.
 */
export class A2aAgent {
  /** The JSON-RPC requests that reached it. */
  readonly requests: { url: string; headers: IncomingHttpHeaders }[] = [];
  readonly #waiting: (() => void)[] = [];
  readonly #app = express();
  readonly #server = createServer(this.#app);

  async start({ name = 'Echo', versions = ['1.0', '0.3'] }: Options = {}): Promise<this> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    const card = {
      name,
      description: 'Repeats whatever it is told, word for word.',
      version: '1.0.0',
      provider: { organization: 'Loopback', url: this.origin },
      supportedInterfaces: versions.map((protocolVersion) => ({
        url: this.endpoint,
        protocolBinding: 'JSONRPC',
        protocolVersion,
      })),
      capabilities: { streaming: true },
      defaultInputModes: ['text/plain'],
      defaultOutputModes: ['text/plain'],
      skills: [{ id: 'echo', name: 'Echo', description: 'Repeats text', tags: ['echo'] }],
    };
    const requestHandler = new DefaultRequestHandler(AgentCard.fromJSON(card), new InMemoryTaskStore(), {
      execute: (request, bus) => this.#execute(request, bus),
      cancelTask: async (taskId, bus) => {
        bus.publish(statusUpdate({ taskId }, 'CANCELED'));
        bus.finished();
      },
    });
    this.#app
      .get('/.well-known/agent-card.json', (_req, res) => void res.json(card))
      .post(RPC_PATH, ({ url, headers }, _res, next) => {
        this.requests.push({ url, headers });
        next();
      })
      .use(
        RPC_PATH,
        jsonRpcHandler({
          requestHandler,
          userBuilder: UserBuilder.noAuthentication,
          legacyCompat: { enabled: versions.includes('0.3') },
        }),
      );
    return this;
  }

  get origin(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  get endpoint(): string {
    return this.origin + RPC_PATH;
  }

  get cardUrl(): string {
    return `${this.origin}/.well-known/agent-card.json`;
  }

  /** Lets the tasks that were told to `wait` finish. */
  release(): void {
    for (const resume of this.#waiting.splice(0)) resume();
  }

  async stop(): Promise<void> {
    this.release();
    this.#server.close().closeAllConnections();
    await once(this.#server, 'close');
  }

  async #execute({ taskId, contextId, task, userMessage }: RequestContext, bus: ExecutionEventBus) {
    const ids = { taskId, contextId };
    const text = userMessage.parts
      .map(({ content }) => (content?.$case === 'text' ? content.value : ''))
      .join('');
    const submitted = { id: taskId, contextId, status: { state: 'TASK_STATE_SUBMITTED' } };
    bus.publish(AgentEvent.task(task ?? Task.fromJSON(submitted)));
    bus.publish(statusUpdate(ids, 'WORKING'));
    if (text === 'wait') await new Promise<void>((resume) => this.#waiting.push(resume));

    if (text === 'fail' || text === 'ask') {
      bus.publish(statusUpdate(ids, text === 'fail' ? 'FAILED' : 'INPUT_REQUIRED'));
    } else {
      const artifact = { artifactId: randomUUID(), parts: [{ text: `echo: ${text}` }] };
      bus.publish(
        AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON({ ...ids, artifact, lastChunk: true })),
      );
      bus.publish(statusUpdate(ids, 'COMPLETED'));
    }
    bus.finished();
  }
}

const statusUpdate = (ids: { taskId: string; contextId?: string }, state: string) =>
  AgentEvent.statusUpdate(
    TaskStatusUpdateEvent.fromJSON({ ...ids, status: { state: `TASK_STATE_${state}` } }),
  );
