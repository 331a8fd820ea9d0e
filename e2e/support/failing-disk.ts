// Loaded with --import into a hall and its worker threads. While DATA_DIR/broken exists, fsync fails.

import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const { fsyncSync } = fs;
fs.fsyncSync = (fd) => {
  if (fs.existsSync(`${process.env.DATA_DIR}/broken`)) throw new Error('EIO: i/o error, fsync');
  fsyncSync(fd);
};
syncBuiltinESMExports();
