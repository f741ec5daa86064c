import { chromium, type Page } from 'playwright-core';
import { command } from '../demo/command.ts';
import { BROWSER_ENV } from '../lib/screenshots/browser.ts';
import { obtainBrowser } from '../lib/screenshots/download.ts';
import { recordActivity } from '../lib/store/activity.ts';
import type { Store } from '../lib/store/store.ts';
import { endedJob } from '../test/support/ended-job.ts';
import { type Figure, mib, under } from './figure.ts';
import { withIdleGate } from './idle-gate.ts';

const EVENTS = 50_000;
/** By then the gate has loaded and compiled all that serves a feed. */
const WARM = 10_000;
const BURST = 1_000;
const TEXT = 'The basket now shows how far it is from free delivery. '.repeat(5);
/** Where the web's own measure of responsiveness, Interaction to Next Paint, stops calling a page good. */
const RESPONSIVE_MS = 200;

/** The longest that the page's thread has been busy at a stretch. The browser reports none under 50 ms. */
const WATCH_TASKS = `window.longest = 0;
  new PerformanceObserver((list) => {
    for (const { duration } of list.getEntries()) longest = Math.max(longest, duration);
  }).observe({ type: 'longtask' })`;

/** A real browser watches the page while the feed fills. */
export async function feed(): Promise<Figure[]> {
  const executablePath = await obtainBrowser(process.env);
  if (!executablePath) throw new Error('The feed is measured in Chrome or Chromium, and neither was found');
  return withIdleGate({ pulls: 10, tickets: 50 }, async ({ stage, store, readAfterCollecting }) => {
    const browser = await chromium.launch({ executablePath, env: { ...stage.shell, ...BROWSER_ENV } });
    try {
      const page = await browser.newPage();
      await page.goto(JSON.parse((await command(stage, 'open', '--json')).stdout).link);
      await page.getByRole('region', { name: 'Feed' }).waitFor();
      await page.evaluate(WATCH_TASKS);
      const jobId = endedJob(store, 'ENG-0');

      await flood(store, page, jobId, 0, WARM);
      const early = await readAfterCollecting();
      await flood(store, page, jobId, WARM, EVENTS);
      const late = await readAfterCollecting();
      return [
        {
          measure: `growth of the gate's live heap from event ${WARM} to ${EVENTS} of a watched feed`,
          ...under(5, (late.heapUsed / early.heapUsed - 1) * 100, '%'),
          detail: `${mib(early.heapUsed)} to ${mib(late.heapUsed)}; resident ${mib(early.rss)} to ${mib(late.rss)}`,
        },
        {
          measure: "the page's longest task meanwhile",
          ...under(RESPONSIVE_MS, await page.evaluate<number>('longest'), ' ms'),
          detail: `${await page.locator('*').count()} elements at the end`,
        },
      ];
    } finally {
      await browser.close();
    }
  });
}

async function flood(store: Store, page: Page, jobId: string, from: number, to: number): Promise<void> {
  for (let sent = from; sent < to; ) {
    store.transaction(() => {
      for (const last = sent + BURST; sent < last; ) {
        recordActivity(store, jobId, { type: 'message', text: `${TEXT}#${++sent}.` });
      }
    });
    await page
      .locator('.message')
      .last()
      .filter({ hasText: `#${sent}.` })
      .waitFor();
  }
}
