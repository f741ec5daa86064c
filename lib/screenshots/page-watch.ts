import { setTimeout as sleep } from 'node:timers/promises';
import type { Page, Request } from 'playwright-core';

/** The first errors name the cause; a page that logs in a loop must not fill a prompt. */
const MAX_ERRORS = 20;
/** Room for a message and the top of its stack. */
const MAX_ERROR_CHARS = 600;
/** Long enough for one response to lead to the next request. */
const QUIET_MS = 150;
/** A page that polls never goes quiet, so stop waiting after this. */
const MAX_SETTLE_MS = 5_000;
/** A fraction of QUIET_MS, so that polling adds little delay. */
const POLL_MS = 25;

export interface PageWatch {
  consoleErrors: string[];
  /** The first exception that nothing caught. */
  exception?: string;
  /** The first error status that the page itself was served with. */
  httpError?: string;
  /** Waits for the requests that the last action triggered. */
  settle(): Promise<void>;
}

/** Records what a page reports from now on. */
export function watchPage(page: Page): PageWatch {
  const pending = new Set<Request>();
  let lastActivity = 0;

  const watch: PageWatch = {
    consoleErrors: [],
    async settle() {
      lastActivity = performance.now();
      const deadline = lastActivity + MAX_SETTLE_MS;
      const isQuiet = (): boolean => pending.size === 0 && performance.now() - lastActivity >= QUIET_MS;
      while (!isQuiet() && performance.now() < deadline) await sleep(POLL_MS);
    },
  };
  const record = (text: string): void => {
    if (watch.consoleErrors.length < MAX_ERRORS) watch.consoleErrors.push(text.slice(0, MAX_ERROR_CHARS));
  };
  const finish = (request: Request): void => {
    pending.delete(request);
    lastActivity = performance.now();
  };

  page.on('console', (message) => {
    if (message.type() === 'error') record(`${message.text()} (${message.location().url || 'inline'})`);
  });
  page.on('pageerror', (error) => {
    watch.exception ??= error.message.slice(0, MAX_ERROR_CHARS);
    record(error.stack || error.message);
  });
  page.on('response', (response) => {
    const isPage = response.request().isNavigationRequest() && response.frame() === page.mainFrame();
    if (isPage && response.status() >= 400) {
      watch.httpError ??= `${new URL(response.url()).pathname} answered HTTP ${response.status()}`;
    }
  });
  page.context().on('request', (request) => {
    // An event stream, such as a dev server's for hot reloading, never finishes.
    if (request.resourceType() !== 'eventsource') pending.add(request);
  });
  page.context().on('requestfinished', finish).on('requestfailed', finish);
  return watch;
}
