import { describe, expect, test } from 'vitest';
import { noCredit, serverError } from '../../demo/model/moves.ts';
import { signal } from '../../lib/machine/identity.ts';
import { savedGitHub } from '../../lib/runners/readings.ts';
import { liveHolder, wakeGate } from '../../lib/store/locks.ts';
import { saveScreenshot } from '../../lib/store/screenshots.ts';
import { Store } from '../../lib/store/store.ts';
import { ready } from '../plan/worlds.ts';
import { eventually } from '../support/night.ts';
import { feedOf, served, started, viewNight } from './view.ts';
import { button, hasBrowser, pill, shows, withBrowser } from './visit.ts';

describe.skipIf(!hasBrowser)('the page never looks healthy when it is not', () => {
  const visit = withBrowser();

  test('it says when the gate is frozen or stopped, and comes back by itself', async () => {
    const n = await viewNight();
    const { link, url } = await started(n);
    const page = await visit(link);
    const feed = page.getByRole('region', { name: 'Feed' });
    await shows(feed, /^live$/);
    const store = Store.peek(n.stateDir);
    const gate = liveHolder(store, 'gate')!;
    store.close();

    signal(gate, 'SIGSTOP');
    await shows(pill(page), 'Not answering');
    await shows(feed, 'not connected');
    expect(await page.getByRole('alert').allTextContents()).toEqual([
      expect.stringMatching(/^The gate is not responding.*linear-orchestrator open/),
    ]);
    signal(gate, 'SIGCONT');
    await shows(pill(page), 'Watching');

    await n.json('stop');
    await shows(pill(page), 'Not answering');
    expect(await n.cli('open', '--new-token')).toMatchObject({ exitCode: 1 });
    expect(await started(n)).toMatchObject({ url, link });
    await shows(pill(page), 'Watching');
    await shows(feed, /^live$/);
  });

  test('GitHub, Claude and the account each get one banner, and the pill agrees', async () => {
    let answer = noCredit;
    const n = await viewNight({ lines: () => answer() });
    const { link, get } = await started(n);
    const page = await visit(link, { timezoneId: 'Asia/Kathmandu' });
    const banners = () => page.getByRole('alert').allTextContents();
    const store = Store.peek(n.stateDir);

    n.github.fault = () => 'outage';
    wakeGate(store);
    await shows(pill(page), 'Service failing');
    await page.getByRole('link', { name: 'Report' }).click();
    await shows(page, 'Made at');
    expect(await banners()).toEqual([expect.stringContaining('GitHub: HTTP 502')]);
    await page.getByRole('link', { name: 'Board' }).click();

    n.github.fault = () => undefined;
    n.ticket('Add a footer');
    wakeGate(store);
    store.close();
    await shows(pill(page), 'Paused');
    const { until } = (await get('/status')).pause;
    const local = new Date(until).toLocaleTimeString('en-GB', { timeZone: 'Asia/Kathmandu', timeStyle: 'short' });
    expect(await banners()).toEqual([expect.stringMatching(`out of credit .buy more.*tries again at ${local}`)]);
    await shows(page.getByRole('article'), 'out of credit');
    expect(await page.locator('body').textContent()).not.toMatch(/\dT\d\d:/);

    answer = serverError;
    await button(page.getByRole('alert'), 'Resume').click();
    await shows(pill(page), 'Claude failing');
    expect(await banners()).toEqual([expect.stringMatching(/^Claude is not answering.*529/)]);
  });

  test('whatever fails to load says so, and can be tried again', async () => {
    const n = await viewNight();
    const page = await visit((await served(n)).link);
    const feed = page.getByRole('region', { name: 'Feed' });
    await shows(feed, 'All quiet');
    const cut = /\/api\/(activity|pictures\/(?!ab\.png)|feed|jobs|tasks|stats)/;
    await page.route(cut, (route) => route.abort());
    const { count, tell } = feedOf(n, 'ENG-1');
    count(1, 300);
    tell({ type: 'picture', file: saveScreenshot(n.stateDir, await page.screenshot()), caption: 'Kept' });
    tell({ type: 'picture', file: 'ab.png', caption: 'Deleted' });

    await shows(feed.getByRole('figure').filter({ hasText: 'Deleted' }), 'No longer kept');
    await shows(page, 'Could not load the timeline');
    await button(feed, 'Show earlier').click();
    await shows(feed, 'Could not load those events');
    expect(await feed.locator('.message').count()).toBe(298);
    await button(feed, 'Latest').click();
    await button(feed, 'Could not load it').waitFor();
    await page.unroute(cut);
    await button(feed, 'Could not load it').click();
    await feed.getByRole('img', { name: 'Kept' }).waitFor();

    await page.route(cut, (route) => route.abort());
    await page.reload();
    await shows(feed, 'Could not load the feed');
    await page.getByRole('link', { name: 'Tasks' }).click();
    await shows(page, 'Could not load the tasks');
    await page.getByRole('link', { name: 'Stats' }).click();
    await shows(page, 'Could not load the stats');
    await page.unroute(cut);
    await button(page, 'Try again').click();
    await shows(page, 'Made at');
  });

  test('while GitHub hangs, the report comes without its conflicts, and can be refreshed', async () => {
    const n = await viewNight();
    const { link, store } = await served(n);
    const readings = savedGitHub.read(store)!;
    const pulls = [1, 2].map((number) => {
      const origin = { key: `TASK-${number}`, label: `TASK-${number}`, assignee: null, since: 0 };
      return ready({ number, origin, repo: n.github.repo });
    });
    savedGitHub.write(store, { ...readings, reading: { ...readings.reading, pulls } });
    let recover = () => {};
    const recovery = new Promise<undefined>((resolve) => {
      recover = () => resolve(undefined);
    });
    n.github.fault = () => recovery;

    const page = await visit(link);
    await page.getByRole('link', { name: 'Report' }).click();
    await shows(page.getByRole('alert'), /Could not look for conflicts.*within 10 s/);
    await shows(page, /Made at \d\d:\d\d/);
    expect(await page.getByRole('article', { name: /TASK/ }).count()).toBe(2);

    recover();
    savedGitHub.write(store, { ...readings, reading: { ...readings.reading, pulls: pulls.slice(1) } });
    await shows(page, 'The board has changed');
    await button(page, 'Refresh').click();
    await eventually(async () => (await page.getByRole('article', { name: /TASK/ }).count()) === 1);
    expect((await page.getByRole('alert').allTextContents()).join()).not.toMatch(/conflicts|has changed/);
  });
});
