import { describe, expect, test } from 'vitest';
import { startTask } from '../../lib/loop/tasks.ts';
import { taskAuthor } from '../../lib/store/tasks.ts';
import { seedMark, seedPull } from '../support/seed.ts';
import { served, viewNight } from './view.ts';
import { button, hasBrowser, shows, withBrowser } from './visit.ts';

describe.skipIf(!hasBrowser)('the page says why', () => {
  const visit = withBrowser();

  test('a long question is whole, a paused pull request is still ready, and a teammate has a name', async () => {
    const n = await viewNight();
    const question = `${'There is much to weigh here. '.repeat(30)}So which provider is it?`;
    seedMark(n, seedPull(n, 'Take payments', { state: 'opened' }).pull, { kind: 'blocked', details: { question } });
    seedPull(n, 'Add a footer');
    const { link, store } = await served(n, { paused: true });
    taskAuthor(startTask(store, 'Add a header')).write(store, 'sam');
    const page = await visit(link);

    const blocked = page.getByRole('article', { name: 'ENG-1' });
    await button(blocked, /Take payments/).click();
    await shows(blocked, 'So which provider is it?');
    const ready = page.getByRole('article', { name: 'ENG-2' });
    await button(ready, /Add a footer/).click();
    await button(ready, 'Pause').click();
    await button(ready, 'Resume').waitFor();

    await page.getByRole('link', { name: 'Report' }).click();
    await shows(page.getByRole('region', { name: /^Ready/ }), 'Ready, and paused by you');
    await shows(page.getByRole('region', { name: /^Needs/ }), 'So which provider is it?');
    await page.getByRole('link', { name: 'Tasks' }).click();
    expect(await page.getByRole('region', { name: 'Chat' }).locator('time').first().textContent()).toMatch(/^sam ·/);
  });
});
