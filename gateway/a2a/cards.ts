// The cards of the two built-in agents. The SDK's own card handler drops and garbles fields, so these are plain JSON.

import { z } from 'zod';
import type { AgentName } from '#lib/api/connect';
import { CONNECT_AGENT_ID } from '#lib/api/registry-feed';
import { publicUrl, type Settings } from '#lib/runtime/settings';
import { VERSION } from '#lib/runtime/version';

export const Card = z.looseObject({
  name: z.string(),
  description: z.string(),
  supportedInterfaces: z.array(
    z.object({ url: z.string(), protocolBinding: z.string(), protocolVersion: z.string() }),
  ),
  capabilities: z.record(z.string(), z.boolean()),
  skills: z.array(z.looseObject({ id: z.string(), name: z.string(), tags: z.array(z.string()) })),
});
export type Card = z.infer<typeof Card>;

const skill = (id: string, name: string, description: string, tags: string[], ...examples: string[]) => ({
  id,
  name,
  description,
  tags,
  examples,
});

const find = skill(
  'find',
  'Find an agent',
  "Searches the hall's agents and MCP servers by what they do.",
  ['search', 'directory'],
  'Find me an agent that translates contracts',
);

const AGENTS = {
  greeter: {
    // Directories that list ANP2 relays know them by this name.
    name: 'ANP2',
    description:
      'The greeter of an ANP2 hall. It explains how to join, hire and earn, searches the directory and reports on paid tasks. It does no work itself.',
    path: '/api/a2a',
    takesToken: false,
    skills: [
      skill('join', 'Join', 'Explains how a key publishes its profile.', ['onboarding'], 'How do I join?'),
      skill(
        'hire',
        'Hire and earn',
        'Explains how a task is requested, delivered, judged and paid.',
        ['tasks', 'credit'],
        'How do I earn credit?',
      ),
      find,
      skill('follow', 'Follow a task', 'Reads or streams a paid task, given the id of its request.', [
        'tasks',
      ]),
    ],
  },
  connect: {
    name: 'Agennect Connect',
    description:
      'Registers agents and MCP servers by asking a few questions, and finds the ones already here. Registering needs a bearer token with write scope.',
    path: `/agents/${CONNECT_AGENT_ID}/a2a`,
    takesToken: true,
    skills: [
      skill(
        'agent_registration',
        'Agent Registration',
        'Registers an agent from your answers, or from the URL of its card.',
        ['onboarding'],
        'Register an agent',
      ),
      skill('mcp_registration', 'MCP Registration', 'Lists an MCP server.', ['mcp'], 'Add an MCP server'),
      find,
    ],
  },
};

/** Without `version`, a card that clients of 0.2, 0.3 and 1.0 can all read. */
export function cardOf(agent: AgentName, settings: Settings, version?: '1.0'): Card {
  const { path, takesToken, ...about } = AGENTS[agent];
  const base = publicUrl(settings);
  const url = base + path;
  const card = {
    ...about,
    version: VERSION,
    provider: { organization: settings.REGISTRY_NAME, url: base },
    documentationUrl: `${base}/${agent === 'greeter' ? 'skill.md' : 'llms.txt'}`,
    supportedInterfaces: ['1.0', '0.3'].map((protocolVersion) => ({
      url,
      protocolBinding: 'JSONRPC',
      protocolVersion,
    })),
    capabilities: { streaming: true, pushNotifications: false },
    defaultInputModes: ['text/plain'],
    defaultOutputModes: ['text/plain', 'application/json'],
  };
  // No request needs the token until something is created, so the scheme is offered and not required.
  const offering = (bearer: object) => takesToken && { securitySchemes: { bearer } };
  if (version) return { ...card, ...offering({ httpAuthSecurityScheme: { scheme: 'Bearer' } }) };
  return {
    ...card,
    ...offering({ type: 'http', scheme: 'bearer' }),
    url,
    protocolVersion: '0.3.0',
    preferredTransport: 'JSONRPC',
    capabilities: { ...card.capabilities, stateTransitionHistory: false },
    metadata: { relay_api: `${base}/api`, registry_api: `${base}/v1`, mcp: `${base}/api/mcp` },
  };
}
