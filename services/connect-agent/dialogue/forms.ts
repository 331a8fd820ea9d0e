// What Connect asks for each kind of record. Every answer is checked by the schema of the route that creates it.

import type { z } from 'zod';

import { NewAgent } from '#lib/api/registry-agents';
import { Labels, WebUrl } from '#lib/api/registry-fields';
import { NewMcpServer } from '#lib/api/registry-mcp';

export type Kind = 'agent' | 'mcp' | 'card';
export type Answers = Record<string, unknown>;

export interface Question {
  field: string;
  /** What the user calls it. */
  label: string;
  ask: string;
  schema: z.ZodType;
  /** The value that a typed answer stands for. */
  read(text: string): unknown;
  isUrl?: boolean;
  applies?(answers: Answers): boolean;
}

interface Form {
  noun: string;
  /** The registry's method that creates it. */
  method: 'createAgent' | 'createMcpServer' | 'importAgent';
  questions: Question[];
}

const isNone = (text: string): boolean => /^(none|no|skip|n\/a)[.!]?$/i.test(text);

const words = (field: string, schema: z.ZodType, ask: string): Question => ({
  field,
  label: field,
  ask,
  schema,
  read: (text) => text,
});

const url = (field: string, label: string, schema: z.ZodType, ask: string): Question => ({
  field,
  label,
  ask,
  schema,
  isUrl: true,
  read: (text) => (isNone(text) ? null : text),
});

const list = (field: string, schema: z.ZodType, ask: string): Question => ({
  ...words(field, schema, `${ask} Put commas between them, or say "none".`),
  read: (text) => (isNone(text) ? [] : text.split(/[,\n]/).flatMap((item) => item.trim() || [])),
});

const agent = NewAgent.shape;
const mcp = NewMcpServer.shape;
const namedTools = Labels.transform((names) => names.map((name) => ({ name })));

export const FORMS: Record<Kind, Form> = {
  agent: {
    noun: 'agent',
    method: 'createAgent',
    questions: [
      words(
        'name',
        agent.name,
        "What is the agent's name? If it has a card, you can give the card's URL instead.",
      ),
      words(
        'description',
        agent.description,
        'Give a description of what it does, in 20 characters or more.',
      ),
      words('provider', agent.provider, 'Who is its provider: the person, team or company that runs it?'),
      url(
        'endpoint_url',
        'endpoint',
        agent.endpoint_url,
        'What is its endpoint? Give an http(s) URL, or say "none".',
      ),
      list('capabilities', agent.capabilities, 'What are its capabilities?'),
    ],
  },
  mcp: {
    noun: 'MCP server',
    method: 'createMcpServer',
    questions: [
      words('name', mcp.name, "What is the MCP server's name?"),
      words('description', mcp.description, 'Give a description of what it does.'),
      {
        ...words('transport', mcp.transport, 'Which transport does it use: stdio, http or sse?'),
        read: (text) => text.toLowerCase().replace(/^streamable[- ]/, ''),
      },
      {
        ...url('config_url', 'url', mcp.config_url, 'At which URL is it reached? You can say "none".'),
        applies: ({ transport }) => transport !== 'stdio',
      },
      {
        ...url(
          'package_url',
          'package',
          mcp.package_url,
          'What is the URL of its package? You can say "none".',
        ),
        applies: ({ transport }) => transport === 'stdio',
      },
      list('tools', namedTools, 'What are its tools called?'),
    ],
  },
  card: {
    noun: 'agent',
    method: 'importAgent',
    questions: [
      { ...url('url', 'card', WebUrl, "What is the URL of the agent's card?"), read: (text) => text },
    ],
  },
};

export function readAnswer(
  { schema, label }: Question,
  value: unknown,
): { value: unknown } | { fault: string } {
  const { data, error } = schema.safeParse(value);
  return error
    ? { fault: `That will not do as the ${label} (${error.issues[0]?.message}).` }
    : { value: data };
}
