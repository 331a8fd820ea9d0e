// It imports nothing, so that it can also be copied into a project as one file.

export interface ReporterOptions {
  callerId?: string;
  /** A registry token. It goes to the registry, never to an agent. */
  token?: string;
  reportTimeoutMs?: number;
  invokeTimeoutMs?: number;
}

export interface Metrics {
  latency_ms: number;
  status: 'success' | 'error' | 'timeout';
  request_size?: number | null;
  response_size?: number | null;
  error_msg?: string | null;
  caller_agent_id?: string | null;
}

export interface Invocation {
  result: unknown;
  latency_ms: number;
}

export class InvocationError extends Error {
  constructor(
    message: string,
    readonly status: 'error' | 'timeout',
    readonly latency_ms: number,
  ) {
    super(message);
  }
}

type HeaderFields = Record<string, string>;

const UNKNOWN = { request_size: null, response_size: null, error_msg: null, caller_agent_id: null };

function post(url: string, body: string, fields: HeaderFields, timeoutMs: number, keepalive = false) {
  const headers = new Headers({ 'content-type': 'application/json' });
  for (const [name, value] of Object.entries(fields)) headers.set(name, value);
  return fetch(url, { method: 'POST', headers, body, keepalive, signal: AbortSignal.timeout(timeoutMs) });
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return { text };
  }
}

/** Calls agents directly, and tells the registry how each call went. */
export class AgennectReporter {
  readonly registryUrl: string;
  readonly #options: ReporterOptions;
  readonly #pending = new Set<Promise<unknown>>();

  constructor(registryUrl: string, options: ReporterOptions = {}) {
    if (!registryUrl) throw new Error('AgennectReporter needs the address of a registry');
    this.registryUrl = `${registryUrl}`.replace(/\/+$/, '');
    this.#options = options;
  }

  wrap(agentId: string) {
    return {
      invoke: (endpointUrl: string, payload: unknown, authHeaders?: HeaderFields): Promise<Invocation> =>
        this.invoke(agentId, endpointUrl, payload, authHeaders),
    };
  }

  async invoke(
    agentId: string,
    endpointUrl: string,
    payload: unknown,
    authHeaders: HeaderFields = {},
  ): Promise<Invocation> {
    if (!agentId || !endpointUrl) throw new Error("invoke needs an agent's id and its endpoint");
    const body = JSON.stringify(payload ?? {});
    const metrics: Metrics = { latency_ms: 0, status: 'success', request_size: new Blob([body]).size };
    const startedAt = performance.now();
    let text = '';
    try {
      const response = await post(endpointUrl, body, authHeaders, this.#options.invokeTimeoutMs ?? 30_000);
      const received = await response.blob();
      metrics.response_size = received.size;
      if (!response.ok) throw new Error(`HTTP ${response.status}`);
      text = await received.text();
    } catch (error) {
      const { name, message } = error as Error;
      metrics.status = name === 'TimeoutError' || name === 'AbortError' ? 'timeout' : 'error';
      metrics.error_msg = message;
    }
    metrics.latency_ms = Math.round(performance.now() - startedAt);

    const sending = this.report(agentId, metrics)
      .catch((error) => console.error(`AgennectReporter could not report a call: ${error.message}`))
      .finally(() => this.#pending.delete(sending));
    this.#pending.add(sending);

    const { status, latency_ms, error_msg } = metrics;
    if (status !== 'success') throw new InvocationError(`${error_msg}`, status, latency_ms);
    return { result: parsed(text), latency_ms };
  }

  async report(agentId: string, metrics: Metrics): Promise<{ ok: boolean; invocation_id: string }> {
    const { callerId, token, reportTimeoutMs = 5000 } = this.#options;
    const headers: HeaderFields = {};
    if (callerId) headers['x-caller-id'] = callerId;
    if (token) headers.authorization = `Bearer ${token}`;
    const url = `${this.registryUrl}/agents/${encodeURIComponent(agentId)}/report`;
    // With keepalive, a browser finishes the request after its page has closed.
    const response = await post(
      url,
      JSON.stringify({ ...UNKNOWN, ...metrics }),
      headers,
      reportTimeoutMs,
      true,
    );
    const text = await response.text();
    if (!response.ok) throw new Error(`the registry answered ${response.status}: ${text}`);
    return JSON.parse(text);
  }

  /** Waits for the reports still on their way. Node does so unasked, unless `process.exit` is called. */
  async flush(): Promise<void> {
    await Promise.all(this.#pending);
  }
}
