// The API reference as one page, with no script and nothing fetched.

import { hash } from 'node:crypto';
import escapeHtml from 'escape-html';
import { publicUrl, type Settings } from '#lib/runtime/settings';
import type { Content, OpenApi, Schema } from './openapi.js';
import { type Field, fieldsOf, type Listed, nameOf, scopeOf, sectionsOf } from './outline.js';

const STYLE = `
  :root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
  body { max-width: 62rem; margin: 0 auto; padding: 1rem 1.5rem 4rem }
  nav a { margin-right: 1rem }
  details { border-top: 1px solid #8884; padding: .45rem 0 }
  summary { cursor: pointer; overflow-wrap: anywhere }
  summary b { display: inline-block; width: 4.2rem; font-size: .8rem }
  summary span { margin-left: .6rem; opacity: .8 }
  mark { margin-left: .6rem; padding: 0 .5rem; border-radius: 1rem; background: #8883; color: inherit; font-size: .8rem }
  h4 { margin: 1rem 0 .25rem }
  table { width: 100%; border-collapse: collapse; font-size: .9rem; table-layout: fixed }
  td { padding: .2rem 1rem .2rem 0; vertical-align: top; overflow-wrap: anywhere }
  pre { padding: .6rem; background: #8882; border-radius: .3rem; white-space: pre-wrap; overflow-wrap: anywhere }
`;

export const DOCS_POLICY = `default-src 'none'; style-src 'sha256-${hash('sha256', STYLE, 'base64')}'`;

/** A schema's type in a few words, as HTML. Named schemas are links. */
function typeOf(schema: Schema): string {
  const name = nameOf(schema);
  if (name) return `<a href="#${escapeHtml(name)}">${escapeHtml(name)}</a>`;
  const values = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  if (values) return escapeHtml(values.map((value) => JSON.stringify(value)).join(' | '));
  const options = schema.anyOf ?? schema.oneOf;
  if (options) return options.map(typeOf).join(' | ');
  if (schema.type === 'array') return `array of ${typeOf((schema.items ?? {}) as Schema)}`;
  if (schema.properties) return escapeHtml(`{ ${Object.keys(schema.properties).join(', ')} }`);
  return escapeHtml([schema.type ?? 'any'].flat().join(' | '));
}

function table(fields: Field[]): string {
  const rows = fields.map(({ name, schema, required }) => {
    const notes = [
      schema.description,
      schema.default !== undefined && `Default: ${JSON.stringify(schema.default)}`,
    ];
    return `<tr><td><code>${escapeHtml(name)}${required ? '' : '?'}</code><td>${typeOf(schema)}
      <td>${escapeHtml(notes.filter(Boolean).join('. '))}`;
  });
  return rows.length > 0 ? `<table>${rows.join('')}</table>` : '';
}

export function docsPage(api: OpenApi, settings: Settings): string {
  const shape = (schema: Schema) => table(fieldsOf(schema, api)) || `<p>${typeOf(schema)}</p>`;
  const payloads = (title: string, content: Content = {}) =>
    Object.entries(content).map(
      ([type, { schema }]) => `<h4>${title} (${escapeHtml(type)})</h4>${schema ? shape(schema) : ''}`,
    );

  function describe(operation: Listed): string {
    const { method, path, summary, parameters, requestBody, responses } = operation;
    const scope = scopeOf(operation);
    const command = [
      `curl -X ${method} '${publicUrl(settings)}${path}'`,
      scope && '-H "Authorization: Bearer $TOKEN"',
      requestBody && '--json @body.json',
    ];
    const inputs = table(
      parameters.map(({ description, schema, ...field }) => ({
        ...field,
        schema: { ...schema, description },
      })),
    );
    return [
      `<details><summary><b>${method}</b> <code>${escapeHtml(path)}</code> <span>${escapeHtml(summary)}</span>`,
      `${scope ? `<mark>${scope}</mark>` : ''}</summary><pre>${escapeHtml(command.filter(Boolean).join(' '))}</pre>`,
      inputs && `<h4>Parameters</h4>${inputs}`,
      ...payloads('Body', requestBody?.content),
      ...Object.entries(responses).flatMap(([status, { content }]) =>
        payloads(status === 'default' ? 'Refusal' : status, content),
      ),
      '</details>',
    ].join('\n');
  }

  const title = escapeHtml(`${settings.REGISTRY_NAME} API`);
  const schemas = Object.entries(api.components.schemas).map(
    ([name, schema]) => `<h3 id="${escapeHtml(name)}">${escapeHtml(name)}</h3>${shape(schema)}`,
  );
  const sections = [
    ...sectionsOf(api).map(([tag, operations]) => ({
      heading: escapeHtml(tag),
      parts: operations.map(describe),
    })),
    { heading: 'Schemas', parts: schemas },
  ];
  return `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title><style>${STYLE}</style>
<h1>${title}</h1>
<p>${escapeHtml(api.info.description)} A badge gives the scope that a token needs, and ? marks what is optional.
Also as <a href="openapi.json">OpenAPI JSON</a>, <a href="openapi.yaml">YAML</a> and <a href="llms.txt">llms.txt</a>.</p>
<nav>${sections.map(({ heading }, index) => `<a href="#part-${index}">${heading}</a>`).join(' ')}</nav>
${sections.map(({ heading, parts }, index) => `<h2 id="part-${index}">${heading}</h2>\n${parts.join('\n')}`).join('\n')}
</html>`;
}
