// Loaded with --import into a hall and its worker threads. It notes the inode of everything that is fsynced.

import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const { fsyncSync } = fs;
fs.fsyncSync = (fd) => {
  fsyncSync(fd);
  fs.appendFileSync(`${process.env.DATA_DIR}/fsyncs`, `${fs.fstatSync(fd).ino}\n`);
};
syncBuiltinESMExports();
