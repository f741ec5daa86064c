import { readFileSync } from 'node:fs';
import type { Browser, BrowserContextOptions } from 'playwright-core';

export type LoginState = Exclude<BrowserContextOptions['storageState'], string>;

/** Reads a saved login and has the browser try it. An error never quotes the file, which holds session cookies. */
export async function loadLoginState(path: string, browser: Browser): Promise<LoginState> {
  const unusable = (reason: string): Error =>
    new Error(`The login state ${path} ${reason}. Save one with: npx playwright open --save-storage=FILE URL`);

  let state: LoginState;
  try {
    state = JSON.parse(readFileSync(path, 'utf8'));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw unusable(code ? `cannot be read (${code})` : 'is not JSON');
  }
  if (!Array.isArray(state?.cookies) && !Array.isArray(state?.origins)) throw unusable('has no "cookies" or "origins"');

  const trial = await browser.newContext({ storageState: state }).catch(() => undefined);
  if (!trial) throw unusable('holds entries that the browser does not accept');
  await trial.close();
  return state;
}
