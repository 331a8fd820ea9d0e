import { asOneOf, asText, contentFields } from './content.js';
import { isId, type UnsignedEvent } from './event.js';
import { Kind } from './kinds.js';

export const ROLES = ['verifier', 'moderator'] as const;

export interface Appointment {
  role: (typeof ROLES)[number];
  agentId: string;
  active: boolean;
}

/** The appointment that an event makes. Only the operator's kind 2000 makes one. */
export function appointmentOf(event: UnsignedEvent, operator: string): Appointment | undefined {
  if (event.kind !== Kind.appointment || event.agent_id !== operator) return undefined;
  const fields = contentFields(event);
  const role = asOneOf(fields.role, ROLES);
  const agentId = asText(fields.agent_id) ?? '';
  if (!role || !isId(agentId) || typeof fields.active !== 'boolean') return undefined;
  return { role, agentId: agentId.toLowerCase(), active: fields.active };
}
