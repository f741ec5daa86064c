import type { Browser, BrowserContextOptions } from 'playwright-core';
import type { View } from '../domain/view.ts';
import { BROWSER_ENV, type BrowserOptions } from './browser.ts';
import { type Fence, raiseFence } from './fence.ts';
import { type LoginState, loadLoginState } from './login-state.ts';
import { watchPage } from './page-watch.ts';
import { Problem, photograph, reasonOf } from './visit.ts';

export type Shot = { ok: true; png: Buffer } | { ok: false; problem: string; consoleErrors: string[] };

export interface CaptureOptions extends BrowserOptions {
  appUrl: string;
  views: View[];
  signal: AbortSignal;
  /** How long to wait for an element, or for an empty page to show something. */
  stepMs?: number;
  /** How long one view may take in all. */
  viewMs?: number;
}

/** A dev server may compile the next screen on a click. */
const STEP_MS = 10_000;
/** It may also compile the whole app on the first request, beside other agents' work. */
const VIEW_MS = 90_000;
/** A first start builds font caches, on a machine that may be busy. */
const LAUNCH_MS = 60_000;
/** From a watch to a large monitor. Beyond that, a picture costs more memory than it is worth. */
const VIEWPORT_PIXELS = { min: 100, max: 4_000 };

const DEFAULT_VIEWPORT = { width: 1280, height: 800 };

/** With these, an unchanged page gives the same bytes: a redrawn part is otherwise smoothed a little differently. */
const STEADY_FLAGS = ['--disable-gpu', '--disable-partial-raster'];
const STEADY_CONTEXT: BrowserContextOptions = { locale: 'en-US', timezoneId: 'UTC', reducedMotion: 'reduce' };

/**
 * Takes one shot per view, in order. What is wrong with the app or a view comes back as a shot. What is wrong with
 * the browser or the login state is thrown, because no agent can mend it.
 */
export async function capture(options: CaptureOptions): Promise<Shot[]> {
  const { signal, storageState } = options;
  signal.throwIfAborted();
  const browser = await launch(options);
  const close = (): Promise<void> => browser.close().catch(() => {});
  signal.addEventListener('abort', close);
  try {
    const login = storageState ? await loadLoginState(storageState, browser) : undefined;
    const fence = await raiseFence(browser, new URL(options.appUrl).origin);
    const shots: Shot[] = [];
    for (const view of options.views) {
      signal.throwIfAborted();
      shots.push(await shoot(view, { browser, fence, login }, options));
      if (!browser.isConnected()) throw new Error(`The browser ${options.executable} closed while taking pictures`);
    }
    signal.throwIfAborted();
    return shots;
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    signal.removeEventListener('abort', close);
    await close();
  }
}

async function launch({ executable, headed }: BrowserOptions): Promise<Browser> {
  const { chromium } = await import('playwright-core');
  try {
    return await chromium.launch({
      executablePath: executable,
      headless: !headed,
      args: STEADY_FLAGS,
      env: { ...process.env, ...BROWSER_ENV },
      timeout: LAUNCH_MS,
      // What a signal means is the worker's business, and it tells us through the abort signal.
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    });
  } catch (error) {
    throw new Error(`The browser ${executable} did not start: ${reasonOf(error)}`, { cause: error });
  }
}

async function shoot(
  { path, steps = [], viewport = DEFAULT_VIEWPORT }: View,
  { browser, fence, login }: { browser: Browser; fence: Fence; login: LoginState },
  { appUrl, stepMs = STEP_MS, viewMs = VIEW_MS }: CaptureOptions,
): Promise<Shot> {
  const url = URL.canParse(path, appUrl) ? new URL(path, appUrl) : undefined;
  if (url?.origin !== fence.origin) return failed(`"${path}" is not a path in the app`);
  const { min, max } = VIEWPORT_PIXELS;
  if (![viewport.width, viewport.height].every((side) => Number.isInteger(side) && side >= min && side <= max)) {
    return failed(`The viewport is ${viewport.width} by ${viewport.height}, but each side must be ${min} to ${max}`);
  }

  // A context for each view, so that none depends on what another left in a cookie.
  const context = await browser.newContext({
    ...STEADY_CONTEXT,
    viewport,
    storageState: login,
    acceptDownloads: false,
  });
  const page = await context.newPage();
  const watch = watchPage(page);
  fence.refused = undefined;
  try {
    return { ok: true, png: await within(viewMs, photograph({ page, watch, fence, stepMs }, url.href, steps)) };
  } catch (error) {
    const problem = error instanceof Problem ? error.message : `The page could not be captured: ${reasonOf(error)}`;
    return failed(problem, watch.consoleErrors);
  } finally {
    await context.close();
  }
}

/** Playwright's own time limits do not cover a page whose script never yields. */
function within<T>(limitMs: number, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Problem(`The page was not ready within ${limitMs / 1000} s`)), limitMs);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

function failed(problem: string, consoleErrors: string[] = []): Shot {
  return { ok: false, problem, consoleErrors };
}
