// Answers Postgres protocol messages from PGlite. embedded.ts is the other end.

import { fsyncSync, writeSync } from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import { PGlite } from '@electric-sql/pglite';
import { NodeFS } from '@electric-sql/pglite/nodefs';
import { syncPath } from '../files.js';

/** The parts of Emscripten's Node file system that we touch. */
interface HostFiles {
  realPath(node: unknown): string;
  stream_ops: { fsync?(stream: { nfd?: number; node: unknown }): number };
}

/** Emscripten's Node file system has no fsync, so as shipped a power cut loses commits. */
class DurableFS extends NodeFS {
  override async init(...args: Parameters<NodeFS['init']>): ReturnType<NodeFS['init']> {
    const { emscriptenOpts } = await super.init(...args);
    const addFsync = (module: unknown) => {
      const files = (module as { NODEFS: HostFiles }).NODEFS;
      files.stream_ops.fsync = ({ nfd, node }) => {
        try {
          // An open directory has no host descriptor.
          if (nfd === undefined) syncPath(files.realPath(node));
          else fsyncSync(nfd);
          return 0;
        } catch (error) {
          // PGlite would swallow a throw. After a failed fsync, only crash recovery is safe.
          // Written directly, since a thread's console is lost when the process ends.
          writeSync(2, `fsync failed: ${error}\n`);
          process.exit(1);
        }
      };
    };
    return { emscriptenOpts: { ...emscriptenOpts, preRun: [...(emscriptenOpts.preRun ?? []), addFsync] } };
  }
}

// -F turns fsync off, and Emscripten's fdatasync does nothing.
const startParams = [
  ...PGlite.defaultStartParams.filter((param) => param !== '-F'),
  '-c',
  'wal_sync_method=fsync',
  // Half the default. The operating system caches the files too.
  '-c',
  'shared_buffers=64MB',
];

const engine = await PGlite.create({ fs: new DurableFS(workerData), startParams });

parentPort?.on('message', async (message: Uint8Array | 'close') => {
  if (message === 'close') {
    await engine.close();
    parentPort?.postMessage('closed');
    return;
  }
  // PGlite's other raw calls also parse each reply, and keep every row for ever.
  const chunks: Uint8Array[] = [];
  await engine.execProtocolRawStream(message, {
    syncToFs: false,
    onRawData: (bytes) => chunks.push(bytes.slice()),
  });
  if (chunks.length > 0)
    parentPort?.postMessage(
      chunks,
      chunks.map(({ buffer }) => buffer as ArrayBuffer),
    );
});
parentPort?.postMessage('ready');
