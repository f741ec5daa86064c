import { failureMarker, obtainBrowser } from '../../lib/screenshots/download.ts';

/** The browser to test with. Tests that need one are skipped without it, except in CI, where a skip would hide them. */
export const browser: string | undefined = await obtainBrowser(process.env);

if (!browser) {
  const reason = `No Chrome or Chromium was found, and none could be downloaded (see ${failureMarker(process.env)})`;
  if (process.env.CI === 'true') throw new Error(reason);
  console.warn(`${reason}: the browser tests are skipped.`);
}
