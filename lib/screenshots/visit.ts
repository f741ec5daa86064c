import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import type { Page } from 'playwright-core';
import type { ViewStep } from '../domain/view.ts';
import type { Fence } from './fence.ts';
import { errorOverlay, hasContent, isOneColour } from './inspect.ts';
import type { PageWatch } from './page-watch.ts';

/** A page that still changes after this many pictures has a clock or a video in it, and is taken as it is. */
const MAX_PICTURES = 4;
/** Soon enough not to be noticed. */
const CONTENT_POLL_MS = 100;
/** Playwright's first line says what happened; a selector or a URL in it may be of any length. */
const MAX_REASON_CHARS = 300;

/** What is wrong with a view, in words for the agent who must mend it. */
export class Problem extends Error {}

export interface Visit {
  page: Page;
  watch: PageWatch;
  fence: Fence;
  stepMs: number;
}

/** Opens the URL, takes the steps and returns the picture, or throws. The caller bounds the whole of it. */
export async function photograph(visit: Visit, url: string, steps: ViewStep[]): Promise<Buffer> {
  await act(visit, 'Opening the page', () => visit.page.goto(url, { timeout: 0 }));
  for (const [index, step] of steps.entries()) {
    await act(visit, `Step ${index + 1} (${step.action} ${step.selector})`, () => takeStep(visit, step));
  }
  await waitForContent(visit);
  const png = await steadyPicture(visit.page);
  await checkHealth(visit);
  if (await isOneColour(visit.page, png)) throw new Problem('The page is blank: its picture is all one colour');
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
    // An action usually fails because of something else, and that is the better thing to report.
    await checkHealth(visit);
    throw new Problem(`${what} failed: ${reasonOf(error)}`);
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
      // The picture shows one screenful, and this is how a view says which.
      return target.evaluate((element) => element.scrollIntoView({ block: 'nearest', behavior: 'instant' }), null, {
        timeout,
      });
  }
}

async function checkHealth({ page, watch, fence }: Visit): Promise<void> {
  if (fence.refused) throw new Problem(`The page tried to leave the app for ${fence.refused}, which is not opened`);
  if (watch.httpError) throw new Problem(watch.httpError);
  // Only a page that is in the middle of a navigation cannot be asked, and the next check will see its successor.
  const overlay = await errorOverlay(page).catch(() => undefined);
  if (overlay !== undefined) throw new Problem(`The page shows an error overlay: ${overlay}`);
}

async function waitForContent(visit: Visit): Promise<void> {
  const { page, watch, stepMs } = visit;
  const deadline = performance.now() + stepMs;
  while (!(await hasContent(page))) {
    await checkHealth(visit);
    if (performance.now() > deadline) {
      const cause = watch.exception === undefined ? '' : ` after an uncaught exception: ${watch.exception}`;
      throw new Problem(`The page is blank${cause}`);
    }
    await sleep(CONTENT_POLL_MS);
  }
}

/** Two pictures in a row that agree show a page that has come to rest. */
async function steadyPicture(page: Page): Promise<Buffer> {
  const take = (): Promise<Buffer> => page.screenshot({ animations: 'disabled', caret: 'hide', timeout: 0 });
  let picture = await take();
  for (let taken = 1; taken < MAX_PICTURES; taken++) {
    const next = await take();
    if (next.equals(picture)) break;
    picture = next;
  }
  return picture;
}
