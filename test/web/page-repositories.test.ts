import { describe, expect, test } from 'vitest';
import { served, viewNight } from './view.ts';
import { button, hasBrowser, shows, withBrowser } from './visit.ts';

describe.skipIf(!hasBrowser)('several repositories', () => {
  const visit = withBrowser();

  test("a card's buttons act on its own repository, and a new task goes to the one that is chosen", async () => {
    const n = await viewNight();
    n.addRepository('api');
    n.ticket('Both halves', { description: 'repo: api, corner-shop' });
    const { link, get } = await served(n, { paused: true });
    const page = await visit(link);
    await shows(page.getByRole('banner'), '2 repositories');

    const card = page.getByRole('article', { name: 'ENG-1 (api)' });
    await button(card, /Both halves/).click();
    await shows(card, /Repository: .*description/);
    await button(card, 'Cancel').click();
    await button(card, 'Retry').waitFor();
    const holds = (await get('/status')).items.map(({ repoName, hold }) => `${repoName} ${hold}`);
    expect(holds.sort()).toEqual(['api cancelled', 'corner-shop null']);

    await page.getByRole('link', { name: 'New task' }).click();
    await page.getByRole('textbox').fill('Add a footer');
    await button(page, 'Send').click();
    await shows(page, 'Which repository is this for?');
    await page.getByRole('combobox', { name: 'Repository' }).selectOption('api');
    await button(page, 'Send').click();
    await shows(page.getByRole('navigation', { name: 'Tasks' }), /TASK-\w+ · api/);
  });
});
