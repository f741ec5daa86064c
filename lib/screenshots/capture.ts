import type { Browser, BrowserContextOptions } from 'playwright-core';
import type { View } from '../domain/view.ts';
import { BROWSER_ENV, type BrowserOptions } from './browser.ts';
import { type LoginState, readLoginState, unusableLogin } from './login-state.ts';
import { type OriginGuard, restrictToOrigin } from './origin-guard.ts';
import { watchPage } from './page-watch.ts';
import { type AppResponse, sendRequest } from './request.ts';
import { PageError, reasonOf, visitAndCapture } from './visit.ts';

/** What a view showed: a page's image, a request's response, or why there is neither. */
export type Screenshot =
  | { ok: true; png: Buffer }
  | { ok: true; response: AppResponse }
  | { ok: false; problem: string; consoleErrors: string[] };

export type CaptureOptions = BrowserOptions & ViewOptions;

interface ViewOptions extends Pick<BrowserOptions, 'storageState'> {
  appUrl: string;
  views: View[];
  signal: AbortSignal;
  /** How long to wait for an element, or for an empty page to show something. */
  stepMs?: number;
  /** The limit for one screenshot, with all its steps. */
  timeoutMs?: number;
}

/** A dev server may compile the next screen on a click. */
const STEP_MS = 10_000;
/** A dev server may compile the whole app on the first request, beside other agents' work. */
const TIMEOUT_MS = 90_000;
/** A first start builds font caches, on a machine that may be busy. */
const LAUNCH_MS = 60_000;
/** From a smartwatch to a large monitor. Anything larger takes too much memory. */
const VIEWPORT_PIXELS = { min: 100, max: 4_000 };

const DEFAULT_VIEWPORT = { width: 1280, height: 800 };

/** These make an unchanged page give identical bytes. Otherwise anti-aliasing varies between redraws. */
const DETERMINISTIC_FLAGS = ['--disable-gpu', '--disable-partial-raster'];
const DETERMINISTIC_CONTEXT: BrowserContextOptions = { locale: 'en-US', timezoneId: 'UTC', reducedMotion: 'reduce' };

/**
 * Takes the screenshots in order. A problem with the app or its page is returned in place of that screenshot.
 * A problem with the browser or the login state is thrown, because no agent can fix it.
 */
export async function capture(options: CaptureOptions): Promise<Screenshot[]> {
  const { signal, storageState } = options;
  signal.throwIfAborted();
  const browser = await launch(options);
  const close = (): Promise<void> => browser.close().catch(() => {});
  signal.addEventListener('abort', close);
  try {
    const login = readLoginState(storageState);
    if (login) await checkLoginState(login, storageState, browser);
    const guard = await restrictToOrigin(browser, new URL(options.appUrl).origin);
    const screenshots: Screenshot[] = [];
    for (const view of options.views) {
      signal.throwIfAborted();
      const taking = view.request
        ? takeResponse(view, login, options)
        : takeScreenshot(view, { browser, guard, login }, options);
      screenshots.push(await taking);
      if (!browser.isConnected()) throw new Error(`The browser ${options.executable} closed while taking screenshots`);
    }
    signal.throwIfAborted();
    return screenshots;
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    signal.removeEventListener('abort', close);
    await close();
  }
}

async function launch({ executable, headed }: BrowserOptions): Promise<Browser> {
  // Loaded on first use: Playwright takes about 90 MB of memory, and the gate and most workers never need it.
  const { chromium } = await import('playwright-core');
  try {
    return await chromium.launch({
      executablePath: executable,
      headless: !headed,
      args: DETERMINISTIC_FLAGS,
      env: { ...process.env, ...BROWSER_ENV },
      timeout: LAUNCH_MS,
      // The worker handles signals, and stops us through the abort signal.
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    });
  } catch (error) {
    throw new Error(`The browser ${executable} did not start: ${reasonOf(error)}`, { cause: error });
  }
}

async function checkLoginState(login: LoginState, path: string | undefined, browser: Browser): Promise<void> {
  const context = await browser.newContext({ storageState: login }).catch(() => undefined);
  if (!context) throw unusableLogin(path, 'holds entries that the browser does not accept');
  await context.close();
}

/** The same for views that are all requests, with no browser. */
export async function captureResponses(options: ViewOptions): Promise<Screenshot[]> {
  const login = readLoginState(options.storageState);
  const responses: Screenshot[] = [];
  for (const view of options.views) responses.push(await takeResponse(view, login, options));
  return responses;
}

async function takeResponse(
  { path, request }: View,
  login: LoginState,
  { appUrl, signal, timeoutMs = TIMEOUT_MS }: ViewOptions,
): Promise<Screenshot> {
  const url = urlInApp(path, appUrl);
  if (!url || !request) return failed(`"${path}" is not a path in the app`);
  try {
    return { ok: true, response: await sendRequest(url, request, { login, timeoutMs, signal }) };
  } catch (error) {
    signal.throwIfAborted();
    return failed(`The request failed: ${reasonOf(error)}`);
  }
}

/** A path such as `//example.com` leads out of the app. */
function urlInApp(path: string, appUrl: string): URL | undefined {
  const url = URL.canParse(path, appUrl) ? new URL(path, appUrl) : undefined;
  return url?.origin === new URL(appUrl).origin ? url : undefined;
}

async function takeScreenshot(
  { path, steps = [], viewport = DEFAULT_VIEWPORT, dark }: View,
  { browser, guard, login }: { browser: Browser; guard: OriginGuard; login: LoginState },
  { appUrl, stepMs = STEP_MS, timeoutMs = TIMEOUT_MS }: CaptureOptions,
): Promise<Screenshot> {
  const url = urlInApp(path, appUrl);
  if (!url) return failed(`"${path}" is not a path in the app`);
  const { min, max } = VIEWPORT_PIXELS;
  if (![viewport.width, viewport.height].every((side) => Number.isInteger(side) && side >= min && side <= max)) {
    return failed(`The viewport is ${viewport.width} by ${viewport.height}, but each side must be ${min} to ${max}`);
  }

  // Each screenshot gets its own context, so that it does not depend on cookies from an earlier one.
  const context = await browser.newContext({
    ...DETERMINISTIC_CONTEXT,
    viewport,
    colorScheme: dark ? 'dark' : 'light',
    storageState: login,
    acceptDownloads: false,
  });
  const page = await context.newPage();
  const watch = watchPage(page);
  guard.blocked = undefined;
  try {
    return { ok: true, png: await within(timeoutMs, visitAndCapture({ page, watch, guard, stepMs }, url.href, steps)) };
  } catch (error) {
    const problem = error instanceof PageError ? error.message : `The page could not be captured: ${reasonOf(error)}`;
    return failed(problem, watch.consoleErrors);
  } finally {
    await context.close();
  }
}

/** Playwright's own time limits do not cover a page whose script never yields. */
function within<T>(limitMs: number, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new PageError(`The page was not ready within ${limitMs / 1000} s`)), limitMs);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

function failed(problem: string, consoleErrors: string[] = []): Screenshot {
  return { ok: false, problem, consoleErrors };
}
