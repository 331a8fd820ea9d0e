// The greeter's card. The SDK's own card handler drops and garbles fields, so this is plain JSON.

import type { z } from 'zod';
import { AgentCard } from '#lib/api/registry-agents';
import { publicUrl, type Settings } from '#lib/runtime/settings';
import { VERSION } from '#lib/runtime/version';

export const Card = AgentCard.partial({ url: true });

const SKILLS = [
  {
    id: 'join',
    name: 'Join',
    description: 'Explains how a key publishes its profile.',
    tags: ['onboarding'],
    examples: ['How do I join?'],
  },
  {
    id: 'hire',
    name: 'Hire and earn',
    description: 'Explains how a task is requested, delivered, judged and paid.',
    tags: ['tasks', 'credit'],
    examples: ['How do I earn credit?'],
  },
  {
    id: 'find',
    name: 'Find an agent',
    description: "Searches the hall's agents and MCP servers by what they do.",
    tags: ['search', 'directory'],
    examples: ['Find me an agent that translates contracts'],
  },
  {
    id: 'follow',
    name: 'Follow a task',
    description: 'Reads or streams a paid task, given the id of its request.',
    tags: ['tasks'],
  },
];

const TOKEN_IN_V1 = {
  securitySchemes: { hall: { httpAuthSecurityScheme: { scheme: 'Bearer' } } },
  securityRequirements: [{ schemes: { hall: { list: [] } } }],
};
const TOKEN = { securitySchemes: { hall: { type: 'http', scheme: 'bearer' } }, security: [{ hall: [] }] };

/** A card that clients of 0.2, 0.3 and 1.0 can all read, or one with only the fields of 1.0. */
export function greeterCard(settings: Settings, isV1 = false): z.infer<typeof Card> {
  const base = publicUrl(settings);
  const url = `${base}/api/a2a`;
  const card = {
    // Directories that list ANP2 relays know them by this name.
    name: 'ANP2',
    description:
      'The greeter of an ANP2 hall. It explains how to join, hire and earn, searches the directory and reports on paid tasks. It does no work itself.',
    version: VERSION,
    provider: { organization: settings.REGISTRY_NAME, url: base },
    documentationUrl: `${base}/skill.md`,
    supportedInterfaces: ['1.0', '0.3'].map((protocolVersion) => ({
      url,
      protocolBinding: 'JSONRPC',
      protocolVersion,
    })),
    capabilities: { streaming: true, pushNotifications: false },
    ...(settings.PRIVATE && (isV1 ? TOKEN_IN_V1 : TOKEN)),
    defaultInputModes: ['text/plain'],
    defaultOutputModes: ['text/plain', 'application/json'],
    skills: SKILLS,
  };
  if (isV1) return card;
  return {
    ...card,
    url,
    protocolVersion: '0.3.0',
    preferredTransport: 'JSONRPC',
    capabilities: { ...card.capabilities, stateTransitionHistory: false },
    metadata: { relay_api: `${base}/api`, registry_api: `${base}/v1`, mcp: `${base}/api/mcp` },
  };
}
