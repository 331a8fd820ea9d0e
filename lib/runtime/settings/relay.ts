import { z } from 'zod';
import { httpUrl, key, list, whole } from './fields.js';

const keys = list.pipe(z.array(key)).default([]);

export const relaySettings = {
  OPERATOR_KEY: key.optional(),
  TREASURY_AGENT_ID: key.optional(),
  RATE_LIMIT_PER_AGENT: whole().default(60),
  RATE_LIMIT_PER_IP: whole().default(300),
  ANP2_SOVEREIGN_PUBKEYS: keys,
  ANP2_SEED_MULTISIG_PUBKEYS: keys,
  BITCOIN_ESPLORA_URL: httpUrl.optional(),
  ETHEREUM_RPC_URL: httpUrl.optional(),
};
