import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import type { Page } from 'playwright-core';
import type { ViewStep } from '../domain/view.ts';
import { errorOverlay, hasContent, isOneColour } from './inspect.ts';
import type { OriginGuard } from './origin-guard.ts';
import type { PageWatch } from './page-watch.ts';

/** A page that still changes after this many screenshots has a clock or a video in it. The last one is used. */
const MAX_ATTEMPTS = 4;
const CONTENT_POLL_MS = 100;
/** Playwright's first line says what happened; a selector or a URL in it may be of any length. */
const MAX_REASON_CHARS = 300;

/** Why a page could not be captured. The message goes to the agent that must fix it. */
export class PageError extends Error {}

export interface Visit {
  page: Page;
  watch: PageWatch;
  guard: OriginGuard;
  stepMs: number;
}

/** Opens the URL, takes the steps and returns the screenshot, or throws. The caller sets the overall timeout. */
export async function visitAndCapture(visit: Visit, url: string, steps: ViewStep[]): Promise<Buffer> {
  await act(visit, 'Opening the page', () => visit.page.goto(url, { timeout: 0 }));
  for (const [index, step] of steps.entries()) {
    await act(visit, `Step ${index + 1} (${step.action} ${step.selector})`, () => takeStep(visit, step));
  }
  await waitForContent(visit);
  const png = await stableScreenshot(visit.page);
  await checkHealth(visit);
  if (await isOneColour(visit.page, png)) throw new PageError('The page is blank: its screenshot is all one colour');
  return png;
}

export function reasonOf(error: unknown): string {
  const message = stripVTControlCharacters(error instanceof Error ? error.message : String(error));
  return message.replace(/^\w+\.\w+: (Error: )?|\n.*/gs, '').slice(0, MAX_REASON_CHARS);
}

async function act(visit: Visit, what: string, action: () => Promise<unknown>): Promise<void> {
  try {
    await action();
  } catch (error) {
    // A failed action is often a symptom, such as of an error page. Report the cause if there is one.
    await checkHealth(visit);
    throw new PageError(`${what} failed: ${reasonOf(error)}`);
  }
  await visit.watch.settle();
  await checkHealth(visit);
}

async function takeStep({ page, stepMs: timeout }: Visit, step: ViewStep): Promise<void> {
  const target = page.locator(step.selector).filter({ visible: true }).first();
  switch (step.action) {
    case 'click':
      return target.click({ timeout });
    case 'fill':
      return target.fill(step.value, { timeout });
    case 'wait':
      // A screenshot shows only the viewport, so `wait` also scrolls to its element.
      return target.evaluate((element) => element.scrollIntoView({ block: 'nearest', behavior: 'instant' }), null, {
        timeout,
      });
  }
}

async function checkHealth({ page, watch, guard }: Visit): Promise<void> {
  if (guard.blocked) throw new PageError(`The page tried to leave the app for ${guard.blocked}, which is not opened`);
  if (watch.httpError) throw new PageError(watch.httpError);
  // This fails only during a navigation. The next check sees the new page.
  const overlay = await errorOverlay(page).catch(() => undefined);
  if (overlay !== undefined) throw new PageError(`The page shows an error overlay: ${overlay}`);
}

async function waitForContent(visit: Visit): Promise<void> {
  const { page, watch, stepMs } = visit;
  const deadline = performance.now() + stepMs;
  while (!(await hasContent(page))) {
    await checkHealth(visit);
    if (performance.now() > deadline) {
      const cause = watch.exception === undefined ? '' : ` after an uncaught exception: ${watch.exception}`;
      throw new PageError(`The page is blank${cause}`);
    }
    await sleep(CONTENT_POLL_MS);
  }
}

/** Two identical screenshots in a row mean that the page has stopped changing. */
async function stableScreenshot(page: Page): Promise<Buffer> {
  const take = (): Promise<Buffer> => page.screenshot({ animations: 'disabled', caret: 'hide', timeout: 0 });
  let screenshot = await take();
  for (let taken = 1; taken < MAX_ATTEMPTS; taken++) {
    const next = await take();
    if (next.equals(screenshot)) break;
    screenshot = next;
  }
  return screenshot;
}
