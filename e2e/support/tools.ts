import { delimiter, join } from 'node:path';
import which from 'which';
import { ROOT } from './paths.js';

const PATH = [join(ROOT, '.cache', 'tools', 'bin'), process.env.PATH].join(delimiter);

export const tool = (name: string): string => which.sync(name, { path: PATH });

/** A test's `skip` option, for one that needs programs of .ci/install-tools. */
export function withoutTools(...names: string[]): string | false {
  const missing = names.filter((name) => !which.sync(name, { path: PATH, nothrow: true }));
  return missing.length > 0 && `${missing.join(', ')} not found; run .ci/install-tools`;
}
