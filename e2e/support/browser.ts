import { type Browser, chromium } from 'playwright-core';
import which from 'which';

const executablePath = ['chromium', 'chromium-browser']
  .map((name) => which.sync(name, { nothrow: true }))
  .find((path) => path !== null);

/** A test's `skip` option, for one that needs a browser. */
export const withoutBrowser = !executablePath && 'chromium is not on PATH';

/** Left to itself, Chromium dials its maker's hosts at every start. */
const QUIET = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

/** A headless Chromium with an empty profile. The caller closes it. */
export const launchBrowser = (): Promise<Browser> => chromium.launch({ executablePath, args: QUIET });
