import { whole } from './fields.js';

export const fleetSettings = {
  HEALTH_CHECK_INTERVAL: whole().default(300_000),
};
