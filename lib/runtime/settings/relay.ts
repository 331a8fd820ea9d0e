import { key, whole } from './fields.js';

export const relaySettings = {
  OPERATOR_KEY: key.optional(),
  TREASURY_AGENT_ID: key.optional(),
  RATE_LIMIT_PER_AGENT: whole().default(60),
  RATE_LIMIT_PER_IP: whole().default(300),
};
