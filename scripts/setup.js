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

/** @param {string} command */
function run(command) {
  const { status } = spawnSync(command, { shell: true, stdio: 'inherit' });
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
  console.log('Installing…');
  // No dependency needs its install script.
  run('npm ci --include=dev --ignore-scripts --no-audit --no-fund');
});

whenChanged('dist/.built', sourceListing(), () => {
  console.log('Building…');
  rmSync('dist', { recursive: true, force: true });
  run('npm run --silent build');
});
