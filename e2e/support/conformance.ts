import assert from 'node:assert/strict';
import { Ajv2020 } from 'ajv/dist/2020.js';

interface OpenApi {
  paths: Record<
    string,
    Record<string, { responses: Record<string, { content?: Record<string, { schema?: object }> }> }>
  >;
}

/** Holds each JSON reply that a test receives to the hall's own OpenAPI document. */
export class Conformance {
  readonly #ajv = new Ajv2020({ strict: false, validateFormats: false });
  readonly #document: OpenApi;
  readonly #paths: { path: string; pattern: RegExp }[];

  constructor(document: OpenApi) {
    this.#document = document;
    this.#ajv.addSchema(document, 'openapi');
    const variables = (path: string) => path.split('{').length;
    this.#paths = Object.keys(document.paths)
      .sort((a, b) => variables(a) - variables(b))
      .map((path) => ({ path, pattern: new RegExp(`^${path.replace(/\{\w+\}/g, '[^/]+')}$`) }));
  }

  /** A bare path may be either surface's, so one of its operations must fit. */
  check(method: string, pathname: string, status: number, body: unknown): void {
    const faults = ['', '/api', '/v1']
      .flatMap(
        (prefix) =>
          this.#paths.find(
            ({ path, pattern }) => pattern.test(prefix + pathname) && this.#document.paths[path]?.[method],
          ) ?? [],
      )
      .map(({ path }) => this.#faultIn(path, method, status, body));
    assert.ok(
      faults.length === 0 || faults.includes(undefined),
      `${method} ${pathname} strays from OpenAPI: ${faults}`,
    );
  }

  #faultIn(path: string, method: string, status: number, body: unknown): string | undefined {
    const responses = this.#document.paths[path]?.[method]?.responses ?? {};
    const key = status in responses || status < 400 ? `${status}` : 'default';
    if (!responses[key]) return `status ${status} is not declared`;
    if (!responses[key].content?.['application/json']?.schema) return undefined;
    const pointer = ['paths', path, method, 'responses', key, 'content', 'application/json', 'schema']
      .map((part) => encodeURIComponent(part.replaceAll('/', '~1')))
      .join('/');
    const validate = this.#ajv.getSchema(`openapi#/${pointer}`);
    return validate?.(body) ? undefined : this.#ajv.errorsText(validate?.errors);
  }
}
