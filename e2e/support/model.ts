import { join } from 'node:path';
import { ROOT } from './paths.js';

/** Settings for the real model, which is downloaded once for all tests and benchmarks. */
export const REAL_MODEL = { LLM_PROVIDER: 'local', MODEL_DIR: join(ROOT, '.cache', 'models') };
