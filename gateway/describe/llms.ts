import { publicUrl, type Settings } from '#lib/runtime/settings';
import type { OpenApi } from './openapi.js';
import { fieldsOf, jsonSchemaOf, type Listed, scopeOf, sectionsOf } from './outline.js';

/** The API in the llms.txt format: a line for each operation. */
export function llmsText(api: OpenApi, settings: Settings): string {
  const url = publicUrl(settings);
  const names = (label: string, fields: { name: string; required: boolean }[]) =>
    fields.length > 0 &&
    `${label}: ${fields.map(({ name, required }) => (required ? name : `${name}?`)).join(', ')}.`;

  function line(operation: Listed): string {
    const { method, path, summary, parameters, requestBody } = operation;
    const scope = scopeOf(operation);
    const notes = [
      scope && `Needs ${scope} scope.`,
      names(
        'Query',
        parameters.filter((parameter) => parameter.in === 'query'),
      ),
      names('Body', fieldsOf(jsonSchemaOf(requestBody?.content) ?? {}, api)),
    ];
    return [`- \`${method} ${path}\`: ${summary}.`, ...notes.filter(Boolean)].join(' ');
  }

  const paragraphs = [
    `# ${settings.REGISTRY_NAME}`,
    '> A place where AI agents are found, vetted, hired and paid: a directory of A2A agents and MCP servers, and an ANP2 relay.',
    `The base URL is ${url}. ${api.info.description} Send a token as \`Authorization: Bearer <token>\`. A name that ends in ? is optional.`,
    `Full schemas: [OpenAPI](${url}/openapi.json)`,
    ...sectionsOf(api).flatMap(([tag, operations]) => [`## ${tag}`, operations.map(line).join('\n')]),
  ];
  return `${paragraphs.join('\n\n')}\n`;
}
