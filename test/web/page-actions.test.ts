import { describe, expect, test } from 'vitest';
import { startTask } from '../../lib/loop/tasks.ts';
import { newToken, savedToken } from '../../lib/web/token.ts';
import { eventually } from '../support/night.ts';
import { served, viewNight } from './view.ts';
import { button, hasBrowser, pill, shows, withBrowser } from './visit.ts';

describe.skipIf(!hasBrowser)('a click does what it says, once', () => {
  const visit = withBrowser();

  test('a double-click pauses, a refusal is shown, and an old link logs nobody out', async () => {
    const n = await viewNight();
    n.ticket('Add a footer');
    const { url, link, get, store } = await served(n, { paused: true });
    const page = await visit(link);
    const posts: string[] = [];
    page.on('request', (request) => request.method() === 'POST' && posts.push(new URL(request.url()).pathname));

    // The second click comes after the button has changed, as it does for a person.
    await button(page, 'Resume all').click();
    await button(page, 'Pause all').click();
    await button(page, 'Resume all').hover();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await button(page.getByRole('article'), /ENG-1/).click();
    await button(page, 'Cancel').waitFor();
    expect(posts).toEqual(['/api/resume', '/api/pause']);
    expect((await get('/status')).paused).toBe(true);

    // The ticket has left the board since the page last looked.
    await page.route('**/cancel', (route) => route.continue({ url: `${url}/api/tickets/ENG-9/cancel` }));
    await button(page, 'Cancel').click();
    await shows(page.getByRole('status'), /"Cancel" failed.*ENG-9.* is not in the ready column/);
    await button(page, 'Dismiss').click();

    await page.goto(`${url}/#token=${newToken()}`);
    await page.reload();
    await shows(pill(page), 'Paused');
    const next = newToken();
    savedToken.write(store, next);
    await shows(page, 'This browser has no access token');
    await page.goto(`${url}/#token=${next}`);
    await shows(pill(page), 'Paused');
    await page.reload();
    await shows(pill(page), 'Paused');
  });

  test('a text whose answer was lost arrives once, and no typing is lost', async () => {
    const n = await viewNight();
    const { link, get, store } = await served(n);
    const page = await visit(link);
    const box = page.getByRole('textbox');
    const texts = async () => (await get('/tasks')).map(({ messages }: any) => messages.map(({ text }: any) => text));
    let onPost: () => 'lose' | Promise<void> | undefined = () => 'lose';
    await page.route('**/api/tasks{,/*/messages}', async (route) => {
      if (route.request().method() === 'GET') return route.continue();
      const response = await route.fetch();
      return (await onPost()) === 'lose' ? route.abort() : route.fulfill({ response });
    });

    await page.getByRole('link', { name: 'Tasks' }).click();
    await box.press('Enter');
    await box.fill('Add a footer');
    await box.press('Enter');
    await shows(page, 'This may not have arrived');
    await page.reload();
    let answer = () => {};
    onPost = () =>
      new Promise((resolve) => {
        answer = resolve;
      });
    const arrived = page.waitForRequest((request) => request.method() === 'POST');
    await box.press('Enter');
    await arrived;
    await box.fill('Add a footer Make it green');
    await eventually(() => {
      answer();
      return page.url().includes('TASK-');
    });
    const followUp = page.getByRole('textbox', { name: 'Follow-up' });
    expect(await followUp.inputValue()).toBe('Make it green');
    expect(await texts()).toEqual([['Add a footer']]);

    await page.getByRole('link', { name: 'Board' }).click();
    await page.getByRole('link', { name: 'Tasks' }).click();
    await followUp.waitFor();
    startTask(store, 'Another task');
    await shows(page, 'Another task');
    onPost = () => 'lose';
    await followUp.press('Enter');
    await shows(page, 'This may not have arrived');
    onPost = () => undefined;
    await followUp.fill('Make it green!');
    await followUp.press('Enter');
    await shows(page.getByRole('alert'), 'an earlier version of it did arrive');
    expect(await texts()).toEqual([['Add a footer', 'Make it green'], ['Another task']]);

    await followUp.fill('é'.repeat(70_000));
    await shows(page.getByRole('alert'), '70000 characters, and the limit is 10000');
    expect(await button(page, 'Send').isDisabled()).toBe(true);
    await followUp.fill('Short');
    await page.getByRole('alert').waitFor({ state: 'detached' });
  });
});
