import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { BROWSER_ENV } from '../../lib/screenshots/browser.ts';
import { browser as executablePath } from '../support/browser.ts';

export const hasBrowser = executablePath !== undefined;

/** Starts a browser for a `describe`. A page fails its test if it throws, or asks another host for anything. */
export function withBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath, env: { PATH: process.env.PATH, ...BROWSER_ENV } });
  });
  afterAll(() => browser.close());

  return async function visit(link: string, options: BrowserContextOptions = {}) {
    const page = await browser.newPage({ reducedMotion: 'reduce', viewport: { width: 1000, height: 620 }, ...options });
    page.setDefaultTimeout(100_000);
    const faults: string[] = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
    page.on('request', (request) => request.url().includes(new URL(link).host) || faults.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    await page.goto(link);
    return page;
  };
}

export const shows = (where: Locator | Page, text: string | RegExp) => where.getByText(text).first().waitFor();

export const button = (where: Locator | Page, name: string | RegExp) => where.getByRole('button', { name });

/** The state of the loop, at the top of the page. */
export const pill = (page: Page) => page.getByRole('banner').locator('.pill');
