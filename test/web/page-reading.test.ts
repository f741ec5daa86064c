import { describe, expect, test } from 'vitest';
import { startTask } from '../../lib/loop/tasks.ts';
import { addOurMessage } from '../../lib/store/tasks.ts';
import { prose } from '../../lib/text/markdown.ts';
import { eventually } from '../support/night.ts';
import { feedOf, range, served, viewNight } from './view.ts';
import { button, hasBrowser, shows, withBrowser } from './visit.ts';

const MARKDOWN = `## Plan
- **Bold** and \`a <b> c\`
- [the docs](https://docs.example/a), [run](javascript:alert(1)) and ![a cat](https://cats.example/cat.png)

<img src="https://cats.example/raw.png"> <b>raw</b>

| a | b |
|---|---|
| 1 | 2 |`;

describe.skipIf(!hasBrowser)('reading', () => {
  const visit = withBrowser();

  test('the feed stays put under a reader, and pages both ways with every result', async () => {
    const n = await viewNight();
    const page = await visit((await served(n)).link);
    const feed = page.getByRole('region', { name: 'Feed' });
    const line = (number: number) => feed.getByText(String(number), { exact: true });
    const numbers = async () => (await feed.locator('.message').allTextContents()).map(Number);
    const { count, tell } = feedOf(n, 'ENG-1');
    count(1, 299);
    tell({ type: 'tool', id: 'call', name: 'Bash', summary: 'npm test' });
    await shows(feed, 'npm test');
    expect(await button(feed, 'Show earlier').count()).toBe(0);

    await line(150).scrollIntoViewIfNeeded();
    await button(feed, 'Latest').waitFor();
    const place = await line(150).boundingBox();
    count(301, 599);
    tell({ type: 'tool-result', id: 'call', text: 'All pass', isError: false });
    await button(feed, 'Show later').waitFor();
    expect(await line(150).boundingBox()).toEqual(place);
    await eventually(async () => (await feed.locator('.call pre').textContent()) === 'All pass');

    await button(feed, 'Show later').click();
    await line(301).waitFor();
    expect(await numbers()).toEqual(range(301, 599));
    expect(await button(feed, 'Show later').count()).toBe(0);
    await button(feed, 'Show earlier').click();
    await line(1).waitFor();
    expect(await numbers()).toEqual(range(1, 299));
    expect(await button(feed, 'Show earlier').count()).toBe(0);

    await button(feed, 'Latest').click();
    count(601, 601);
    await line(601).waitFor();
  });

  test('Markdown is formatted, with no HTML, no image and no hidden address', async () => {
    const n = await viewNight();
    const page = await visit((await served(n)).link);
    const texts = [MARKDOWN, prose('Ask @sam about <b>'), `${'> '.repeat(2_000)}deep`];
    feedOf(n, 'ENG-1').tell(...texts.map((text) => ({ type: 'message' as const, text })));
    const message = page.locator('.message');
    await shows(message, 'deep');
    await shows(message, 'Ask @sam about <b>');
    await shows(message, '<img src="https://cats.example/raw.png"> <b>raw</b>');
    const formatted = await message.first().locator('h5, strong, code, td').allTextContents();
    expect(formatted).toEqual(['Plan', 'Bold', 'a <b> c', '1', '2']);
    expect(await message.locator('img, b').count()).toBe(0);
    const links = await message.locator('a').evaluateAll((all) => all.map((a: any) => [a.href, a.textContent]));
    expect(links).toContainEqual(['https://docs.example/a', 'https://docs.example/a']);
    expect(links.filter(([href, text]) => decodeURI(href) !== text || !href.startsWith('https:'))).toEqual([]);
  });

  test('an opened ticket is in the URL, and keeps the focus when it changes group', async () => {
    const n = await viewNight();
    n.ticket('Add a footer');
    const { url, link, post } = await served(n, { paused: true });
    const page = await visit(link);
    const title = button(page.getByRole('article'), /ENG-1/);
    await title.click();
    expect(page.url()).toBe(`${url}/#/board/ENG-1`);
    await page.reload();
    await button(page, 'Cancel').focus();
    await post('/tickets/ENG-1/cancel');
    await shows(page.getByRole('article'), 'cancelled by you');
    expect(await title.evaluate((element) => element === document.activeElement)).toBe(true);
    await page.goto(`${url}/#/board/ENG-9`);
    await shows(page.getByRole('alert'), 'ENG-9, which is not on the board');
  });

  test('any task can be opened, at its newest message on a phone too', async () => {
    const n = await viewNight();
    const { url, link, store } = await served(n, { paused: true });
    const key = startTask(store, 'The oldest task');
    store.run('UPDATE tasks SET created_at = created_at - 1000');
    store.transaction(() => {
      for (const number of range(1, 40)) addOurMessage(store, key, `message-${number}`, `Answer ${number}`);
      for (const number of range(1, 100)) startTask(store, `Task ${number}`);
    });
    const page = await visit(link, { viewport: { width: 390, height: 760 } });
    await page.getByRole('banner').waitFor();
    await page.goto(`${url}/#/tasks/${key}`);
    const { y, height } = (await page.getByText('Answer 40').boundingBox())!;
    expect(y).toBeGreaterThan(0);
    expect(y + height).toBeLessThan(760);

    await page.goto(`${url}/#/tasks/TASK-0`);
    await shows(page, 'There is no task "TASK-0"');
    expect(await page.getByRole('textbox').count()).toBe(0);
  });
});
