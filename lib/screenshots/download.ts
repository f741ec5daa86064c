import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { run } from '../machine/run.ts';
import { type Environment, findBrowser, playwrightCli, userCacheDir } from './browser.ts';

/** Enough for 200 MB, on a slow line. */
const DOWNLOAD_TIMEOUT_MS = 300_000;

/**
 * A browser for the demo and the tests: the machine's own, or else one that Playwright downloads. The orchestrator
 * itself never downloads one unasked.
 */
export async function obtainBrowser(env: Environment): Promise<string | undefined> {
  const installed = findBrowser(undefined, env);
  const marker = failureMarker(env);
  if (installed || existsSync(marker)) return installed;

  const download = await run([process.execPath, playwrightCli(), 'install', 'chromium', '--no-shell', '--no-remove'], {
    env,
    timeoutMs: DOWNLOAD_TIMEOUT_MS,
  });
  const downloaded = findBrowser(undefined, env);
  if (!downloaded) {
    mkdirSync(dirname(marker), { recursive: true });
    writeFileSync(marker, `Delete this file to try the download again.\n${download.stderr}\n`);
  }
  return downloaded;
}

/** While this file exists, the download is not tried: a machine that is offline would wait for it on every run. */
export function failureMarker(env: Environment): string {
  return join(userCacheDir(env), 'linear-orchestrator', 'browser-download-failed');
}
