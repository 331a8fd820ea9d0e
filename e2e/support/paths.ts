import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The checkout, seen from dist/e2e/support. */
export const ROOT = fileURLToPath(new URL('../../../', import.meta.url));

/** Third-party samples, which the repository does not hold. CONTRIBUTING.md lists them. */
const SAMPLES = process.env.SAMPLE_DATA ?? join(ROOT, '..', 'shared', 'data');

export const samplePath = (name: string): string => join(SAMPLES, name);

/** A test's `skip` option, for one that reads the samples. */
export const withoutSamples = !existsSync(SAMPLES) && 'no third-party samples; set SAMPLE_DATA';
