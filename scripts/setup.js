// Installs and builds whatever is out of date. Plain JavaScript, because it runs before anything is installed.

import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Runs an npm command unless `stampFile` shows that it has already run on these inputs.
 * @param {string} stampFile
 * @param {string | Buffer} inputs
 * @param {() => void} action
 */
function whenChanged(stampFile, inputs, action) {
  const stamp = createHash('sha256').update(inputs).digest('hex');
  if (existsSync(stampFile) && readFileSync(stampFile, 'utf8') === stamp) return;
  action();
  writeFileSync(stampFile, stamp);
}

/**
 * Prints to stderr, since `npm pack` gives the tarball's name on stdout.
 * @param {string} command
 */
function run(command) {
  const { status } = spawnSync(command, { shell: true, stdio: ['inherit', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

/** @returns {string} the name, size and time of every source file */
function sourceListing() {
  /** @type {string[]} */
  const folders = ['dashboard', ...JSON.parse(readFileSync('tsconfig.build.json', 'utf8')).include];
  const files = folders
    .filter((folder) => existsSync(folder))
    .flatMap((folder) =>
      readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)),
    );
  return ['package.json', 'tsconfig.json', 'tsconfig.build.json', ...files]
    .map((file) => `${file} ${statSync(file).size} ${statSync(file).mtimeMs}`)
    .join('\n');
}

whenChanged('node_modules/.installed', readFileSync('package-lock.json'), () => {
  console.error('Installing…');
  // No dependency needs its install script. `npm pack --dry-run` would pass its flag on.
  run('npm ci --include=dev --ignore-scripts --no-dry-run --no-audit --no-fund');
});

whenChanged('dist/.built', sourceListing(), () => {
  console.error('Building…');
  rmSync('dist', { recursive: true, force: true });
  run('npm run --silent build');
});
