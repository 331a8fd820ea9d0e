// Carries out the Dockerfile without a container engine. Each stage's file system is a folder, and its base is this machine.

import { cpSync, mkdirSync, readFileSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { execa } from 'execa';
import { ROOT } from './paths.js';

export interface Image {
  root: string;
  workdir: string;
  user: string;
  env: Record<string, string>;
  /** The instructions that take a JSON list. */
  commands: Record<string, string[]>;
}

const linesOf = (name: string): string[] =>
  readFileSync(join(ROOT, name), 'utf8')
    .replaceAll('\\\n', '')
    .split('\n')
    .filter((line) => line !== '' && !line.startsWith('#'));

const IGNORED = linesOf('.dockerignore');

const isSent = (path: string): boolean =>
  !IGNORED.includes(relative(ROOT, path)) && !IGNORED.includes(`**/${basename(path)}`);

export async function buildImage(folder: string): Promise<Image> {
  const stage = (name: string): Image => ({
    root: join(folder, name),
    workdir: '/',
    user: 'root',
    env: {},
    commands: {},
  });
  let image = stage('none');
  const inside = (path: string) => join(image.root, resolve(image.workdir, path));

  function copy(words: string[]): void {
    const from = words.find((word) => word.startsWith('--from='))?.slice('--from='.length);
    const sources = words.filter((word) => !word.startsWith('--'));
    const target = sources.pop() ?? '';
    for (const source of sources) {
      cpSync(
        join(from ? stage(from).root : ROOT, source),
        inside(target.endsWith('/') ? target + source : target),
        {
          recursive: true,
          verbatimSymlinks: true,
          filter: from ? undefined : isSent,
        },
      );
    }
  }

  for (const line of linesOf('Dockerfile')) {
    const [instruction = '', ...words] = line.split(/ +/);
    const rest = line.slice(instruction.length + 1);
    if (instruction === 'FROM') image = stage(words[2] ?? 'final');
    else if (instruction === 'WORKDIR') image.workdir = rest;
    else if (instruction === 'COPY') copy(words);
    else if (instruction === 'RUN') await run(rest, inside('.'));
    else if (instruction === 'ENV')
      Object.assign(image.env, Object.fromEntries(words.map((word) => word.split('='))));
    else if (instruction === 'USER') image.user = rest;
    else if (['ENTRYPOINT', 'CMD', 'HEALTHCHECK'].includes(instruction))
      image.commands[instruction] = JSON.parse(rest.slice(rest.indexOf('[')));
    else if (instruction !== 'EXPOSE') throw new Error(`No stand-in for ${instruction}`);
  }
  return image;
}

function run(command: string, cwd: string): Promise<unknown> {
  mkdirSync(cwd, { recursive: true });
  // Under `npm test`, these would point npm and its scripts back at the checkout.
  const env = {
    npm_config_local_prefix: undefined,
    npm_config_prefer_offline: 'true',
    PATH: process.env.PATH?.split(':')
      .filter((path) => !path.includes('node_modules'))
      .join(':'),
  };
  return execa('sh', ['-c', command], { cwd, env });
}
