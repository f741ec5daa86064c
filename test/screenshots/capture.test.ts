import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { packageRoot } from '../../lib/config/package-root.ts';
import type { View } from '../../lib/domain/view.ts';
import { withApp } from '../../lib/screenshots/app.ts';
import { type CaptureOptions, capture } from '../../lib/screenshots/capture.ts';
import { browser } from '../support/browser.ts';
import { scratch } from '../support/scratch.ts';
import { appOptions } from './app-options.ts';
import { serve } from './site.ts';

type Site = Awaited<ReturnType<typeof serve>>;
let app: Site;
let elsewhere: Site;

const click = (selector: string) => ({ action: 'click' as const, selector });
const wait = (selector: string) => ({ action: 'wait' as const, selector });
const problem = (text: string) => ({ ok: false, problem: expect.stringContaining(text) });

/** One browser takes all the views, and the screenshots come back under the views' names. */
async function captureViews(views: Record<string, Omit<View, 'caption'>>, options: Partial<CaptureOptions> = {}) {
  const screenshots = await capture({
    executable: browser!,
    headed: false,
    appUrl: app.url,
    views: Object.entries(views).map(([caption, view]) => ({ caption, ...view })),
    signal: new AbortController().signal,
    ...options,
  });
  return Object.fromEntries(Object.keys(views).map((name, index) => [name, screenshots[index] as any]));
}

function loginFile(text: string) {
  const path = join(scratch(), 'login.json');
  writeFileSync(path, text);
  return path;
}

describe.skipIf(!browser)('capture', () => {
  beforeAll(async () => {
    elsewhere = await serve({ '/style.css': (_, response) => response.end('') });
    app = await serve({
      '/form': `<style>@keyframes turn { to { rotate: 1turn } }</style><h1 style="animation: turn 1s infinite">Hi</h1><input>`,
      '/themed': '<style>@media (prefers-color-scheme: dark) { body { background: gray } }</style>Shop',
      '/long': '<div style="height: 3000px"></div><p>The end</p>',
      '/account': (request, response) => response.writeHead(request.headers.cookie ? 200 : 401).end('Account'),
      '/links': `<a id="away" href="${elsewhere.url}/click">Away</a> <a id="dead" href="/missing">Dead</a>
        <button onclick="window.open('${elsewhere.url}/pop-up')">Open</button>`,
      '/redirect': (_, response) => response.writeHead(302, { location: `${elsewhere.url}/redirect` }).end(),
      '/embeds': `<link rel="stylesheet" href="${elsewhere.url}/style.css">Video <iframe src="${elsewhere.url}/frame"></iframe>
        <script>throw Error('no analytics')</script>`,
      '/overlay': `Shop <vite-error-overlay><template shadowrootmode="open"><style>p {}</style><p>Unexpected token</p></template>`,
      '/covered': 'Shop <div style="position: fixed; inset: 0; background: white"></div>',
      '/empty': '<body style="background: linear-gradient(red, blue)"><p hidden>Shop</p>',
      '/throws': `<div id="root"></div><script>for (let i = 0; i < 99; i++) console.error('no cart'); cart.show()</script>`,
      '/frozen': 'Shop <script>onload = () => setTimeout(() => { for (;;); })</script>',
    });
    return () => [app, elsewhere].map((site) => site.close());
  });

  it('captures the sample shop, with the same bytes for the same state', async () => {
    const options = await appOptions({ command: 'node server.js', cwd: join(packageRoot, 'demo/app') });
    const bought = { path: '/', steps: [click('[aria-label="Add Whole milk"]'), wait('#lines li')] };
    const screenshots = await withApp(options, (appUrl) =>
      captureViews({ empty: { path: '/' }, bought, again: bought }, { appUrl }),
    );
    expect(screenshots.bought.png.equals(screenshots.again.png)).toBe(true);
    expect(screenshots.bought.png.equals(screenshots.empty.png)).toBe(false);
  });

  describe('of many views', () => {
    let screenshots;
    beforeAll(async () => {
      const typed = (value: string) => ({
        path: '/form',
        viewport: { width: 390, height: 300 },
        steps: [{ action: 'fill' as const, selector: 'input', value }],
      });
      screenshots = await captureViews({
        jan: typed('Jan'),
        janAgain: typed('Jan'),
        janet: typed('Janet'),
        light: { path: '/themed' },
        dark: { path: '/themed', dark: true },
        request: { path: '/account', request: { method: 'GET', status: 401 } },
        scrolled: { path: '/long', steps: [wait('text=The end')] },
        absolute: { path: `${elsewhere.url}/absolute` },
        schemeless: { path: `${elsewhere.url.replace('http:', '')}/schemeless` },
        data: { path: 'data:text/html,Shop' },
        redirect: { path: '/redirect' },
        link: { path: '/links', steps: [click('#away')] },
        popUp: { path: '/links', steps: [click('button')] },
        embeds: { path: '/embeds' },
        loggedOut: { path: '/account' },
        deadLink: { path: '/links', steps: [click('#dead')] },
        overlay: { path: '/overlay' },
        covered: { path: '/covered' },
        huge: { path: '/form', viewport: { width: 100_000, height: 800 } },
      });
    });

    it('shows dark mode where a view asks for it, and a response among the pages', () => {
      expect(screenshots.dark.png.equals(screenshots.light.png)).toBe(false);
      expect(screenshots.request.response).toEqual({ status: 401, text: '401 Unauthorized\n\nAccount' });
    });

    it('holds animations and the caret still, and shows what was typed', () => {
      expect(screenshots.jan.png.equals(screenshots.janAgain.png)).toBe(true);
      expect(screenshots.jan.png.equals(screenshots.janet.png)).toBe(false);
    });

    it("takes the view's size", () => {
      expect([screenshots.jan.png.readUInt32BE(16), screenshots.jan.png.readUInt32BE(20)]).toEqual([390, 300]);
    });

    it('scrolls to what it waits for', () => {
      expect(screenshots.scrolled).toMatchObject({ ok: true });
    });

    it("opens no page from another origin, though it loads the app's styles from there", () => {
      expect(elsewhere.requests).toEqual(['/style.css']);
    });

    it('takes a page that works despite a foreign frame and an exception', () => {
      expect(screenshots.embeds).toMatchObject({ ok: true });
    });

    it.each([
      ['absolute', 'is not a path in the app'],
      ['schemeless', 'is not a path in the app'],
      ['data', 'is not a path in the app'],
      ['redirect', 'tried to leave the app for http://127.0.0.1:'],
      ['link', 'tried to leave the app'],
      ['popUp', 'tried to leave the app'],
      ['loggedOut', '/account answered HTTP 401'],
      ['deadLink', '/missing answered HTTP 404'],
      ['overlay', 'error overlay: Unexpected token'],
      ['covered', 'The page is blank'],
      ['huge', 'The viewport is 100000 by 800'],
    ])('gives no screenshot of %s: %s', (name, text) => {
      expect(screenshots[name]).toMatchObject(problem(text));
    });
  });

  it('gives up on an element or content that never comes, and passes on the console', async () => {
    const screenshots = await captureViews(
      { step: { path: '/form', steps: [click('#buy')] }, empty: { path: '/empty' }, throws: { path: '/throws' } },
      { stepMs: 100 },
    );
    expect(screenshots.step).toMatchObject(problem('Step 1 (click #buy) failed: Timeout'));
    expect(screenshots.empty).toMatchObject({ ok: false, problem: 'The page is blank' });
    expect(screenshots.throws).toMatchObject(problem('blank after an uncaught exception: cart is not defined'));
    expect(screenshots.throws.consoleErrors).toEqual(Array(20).fill(expect.stringContaining('no cart')));
  });

  it('gives up on a page that freezes', async () => {
    const { frozen } = await captureViews({ frozen: { path: '/frozen' } }, { timeoutMs: 700 });
    expect(frozen).toMatchObject(problem('not ready within 0.7 s'));
  });

  it('uses a saved login, and stops at once when the job is cancelled', async () => {
    const job = new AbortController();
    const storageState = loginFile(JSON.stringify({ cookies: [{ name: 'user', value: 'jan', url: app.url }] }));
    const site = await serve({ '/': (request) => job.abort(`cancelled as ${request.headers.cookie}`) });
    const options = { appUrl: site.url, storageState, signal: job.signal, timeoutMs: 600_000 };
    await expect(captureViews({ home: { path: '/' } }, options).finally(site.close)).rejects.toBe(
      'cancelled as user=jan',
    );
  });

  it.each([
    ['session=secret', 'is not JSON'],
    ['["secret"]', 'has no "cookies" or "origins"'],
    ['{"cookies": [{"value": "secret"}]}', 'holds entries that the browser does not accept'],
  ])('says what is wrong with the login state %s, without quoting it', async (text, reason) => {
    const storageState = loginFile(text);
    const error = await captureViews({}, { storageState }).catch((thrown) => thrown);
    expect(error.message).toContain(`The login state ${storageState} ${reason}`);
    expect(error.message).not.toContain('secret');
  });

  it('names a browser that does not start', async () => {
    await expect(captureViews({}, { executable: '/nowhere/chrome' })).rejects.toThrow('/nowhere/chrome did not start');
  });
});
