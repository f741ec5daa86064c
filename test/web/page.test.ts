import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { bash, delegate, say, together } from '../../demo/model/moves.ts';
import { partOf, ticketOf } from '../../demo/script/reading.ts';
import { blocked, done, reviewed } from '../../demo/script/results.ts';
import { MARKDOWN, renderReport } from '../../lib/report/render.ts';
import { saveScreenshot } from '../../lib/store/screenshots.ts';
import { eventually, type Lines, marksOn } from '../support/night.ts';
import { feedOf, NO_LINEAR, range, served, started, viewNight } from './view.ts';
import { hasBrowser, shows, withBrowser } from './visit.ts';

const MARKUP = '<script>window.ran = 1</script><img src=x onerror="window.ran = 1">';
const QUICK = { LO_POLL_SECONDS: '1' };

const LOUD = 'Shout ![x](http://shop.example/x.png) <b>';
const DECISIONS = ['Kept <b> and `a_b`.'];
const LEFT = ['Finding 1: It is meant to be loud.'];

/** Both tasks write the same file. The loud one writes more, and its review finds fault. */
const rivalSigns: Lines = (turn) => {
  const isLoud = ticketOf(turn).title.startsWith('Shout');
  const write = `printf '${isLoud ? 'OPEN\\nNOW' : 'open'}\\n' > sign.txt && git add -A && git commit -qm Sign`;
  const description = { problem: 'P', solution: 'S', testing: 'T', decisions: DECISIONS };
  if (partOf(turn) === 'author') return [bash(write), done('Signed.', { description })];
  if (partOf(turn) === 'fix')
    return done('Left as it is.', { responses: [{ id: 1, outcome: 'disputed', reason: 'It is meant to be loud.' }] });
  return isLoud
    ? reviewed('Hm.', [{ severity: 'minor', where: 'sign_1.txt:1', problem: 'Too loud.\nBy far.' }])
    : undefined;
};

describe.skipIf(!hasBrowser)('in a real browser', () => {
  const visit = withBrowser();

  test('a night goes by, is steered from the keyboard, and markup stays text', async () => {
    const n = await viewNight({
      settings: QUICK,
      lines(turn) {
        if (turn.prompt === 'Look around') return [bash('echo from-the-lane'), say('Nothing to see.')];
        if (partOf(turn) !== 'author') return undefined;
        const secret = `I found ${n.owner.github.token}`;
        return [together(say(`${MARKUP} ${secret}`), delegate('backend', 'Look around')), blocked(`Which ${MARKUP}?`)];
      },
    });
    const { url, link, token } = await started(n);
    const page = await visit(url);
    await shows(page.locator('body'), 'This browser has no access token');
    await page.goto(link);
    await shows(page.locator('body'), 'Nothing to work on');
    expect(page.url()).not.toContain(token);

    await page.getByRole('button', { name: 'Pause all' }).click();
    await page.getByRole('button', { name: 'Resume all' }).waitFor();
    const issue = n.ticket(MARKUP);
    const ticket = page.getByRole('article', { name: 'ENG-1' });
    await shows(ticket, 'paused by you');
    await page.getByRole('button', { name: 'Resume all' }).click();

    const feed = page.getByRole('region', { name: 'Feed' });
    await shows(ticket, `Which ${MARKUP}?`);
    await shows(ticket, MARKUP);
    await shows(feed, `${MARKUP} I found [redacted]`);
    await shows(feed.locator('[data-lane]'), 'echo from-the-lane');
    expect(await ticket.getByRole('link', { name: 'PR #1' }).getAttribute('href')).toBe(
      `${n.github.url}/${n.github.repo}/pull/1`,
    );
    expect(await ticket.getByRole('listitem').count()).toBe(7);
    await page
      .getByRole('region', { name: 'Timeline' })
      .getByRole('img', { name: /take the ticket.*done/ })
      .waitFor();

    await page.getByText('Needs you').focus();
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
    await shows(feed.getByRole('heading'), 'ENG-1');
    await ticket.getByRole('button', { name: 'Retry' }).waitFor();

    await page.getByRole('link', { name: 'Report' }).click();
    await shows(page.getByRole('region', { name: 'Needs your answer' }), `Which ${MARKUP}?`);
    expect(await page.evaluate('window.ran')).toBeUndefined();

    await page.getByRole('link', { name: 'Stats' }).click();
    await shows(page.getByRole('region', { name: 'Where the other work stopped' }), 'ENG-1');

    await page.getByRole('link', { name: 'Board' }).click();
    await page.getByRole('button', { name: 'Pause all' }).click();
    await page.getByRole('button', { name: 'Resume all' }).waitFor();
    await ticket.getByRole('button', { name: /ENG-1/ }).click();
    await ticket.getByRole('button', { name: 'Retry' }).click();
    await shows(ticket, 'waiting to write the change');
    expect(marksOn(n.pullsOf(issue)[0]!)).toEqual(['blocked', 'resumed']);
    await ticket.getByRole('button', { name: 'Cancel' }).click();
    await shows(ticket, 'cancelled by you');
  });

  test('on GitHub alone, tasks become reviewed pull requests, and the report says which of them conflict', async () => {
    const n = await viewNight({ settings: { ...NO_LINEAR, ...QUICK }, lines: rivalSigns });
    const page = await visit((await started(n)).link);
    await shows(page.getByRole('banner'), 'GitHub alone');
    await n.json('task', LOUD);
    await page.getByRole('link', { name: 'New task' }).click();
    await page.getByRole('textbox', { name: 'New task' }).fill('Whisper\nIn small letters.');
    await page.keyboard.press('Enter');

    const chat = page.getByRole('region', { name: 'Chat' });
    await shows(chat, /I have opened http.*\/pull\/\d/);
    await chat.getByRole('textbox', { name: 'Follow-up' }).fill('Why there?');
    await page.keyboard.press('Enter');
    await shows(chat, 'Noted. I am a script');
    await eventually(() => n.github.pulls.filter(({ isDraft }) => !isDraft).length === 2);
    await eventually(async () => (await page.title()).startsWith('(2)'));
    const whisper = n.github.pulls.find(({ title }) => /^TASK-\w+: Whisper$/.test(title))!;
    expect(marksOn(whisper)).toEqual(['work', 'review', 'ready']);
    const [quiet, loud] = [whisper.number, 3 - whisper.number];

    await page.getByRole('link', { name: 'Report' }).click();
    await shows(page.getByRole('main'), `Conflicts with #${quiet} in sign.txt. Once #${quiet} is merged`);
    const report = await n.json('report', '--since', '12h');
    expect(report).toMatchObject({
      warnings: [],
      conflicts: [{ prs: [1, 2], files: ['sign.txt'] }],
      ready: [
        { pr: quiet, after: [], findings: [], size: { files: 1, added: 1, removed: 0 } },
        { pr: loud, after: [quiet], findings: ['sign_1.txt:1: Too loud. By far.'], left: LEFT, decisions: DECISIONS },
      ],
      cost: { costUsd: expect.closeTo(report.ready[0].costUsd + report.ready[1].costUsd, 6) },
    });
    expect(renderReport(report, MARKDOWN)).toContain('Shout !\\[x\\](http://shop.example/x.png) \\<b\\>');

    // When GitHub cannot be read, what is remembered is still told, and no conflict is ruled out.
    n.configure({ GITHUB_TOKEN: 'no-longer-valid' });
    const { stdout } = await n.cli('report');
    expect(stdout).toMatch(/Warning: Could not look for conflicts.*Whisper.*Shout/s);
    expect(stdout).not.toContain('No two of them conflict');
    expect(n.linear.requests).toEqual([]);
  });

  test('a feed that is cut mid-stream goes on with no gap or repeat, and 50,000 events leave the page small', async () => {
    const n = await viewNight();
    const { url, link, api } = await served(n);
    const sockets = new Set<Socket>();
    const wire = createServer((near) => {
      const far = connect(Number(new URL(url).port), '127.0.0.1');
      for (const one of [near, far]) sockets.add(one.on('error', () => {}));
      near.pipe(far).pipe(near);
    }).listen(0, '127.0.0.1');
    onTestFinished(() => void wire.close());
    await once(wire, 'listening');
    const page = await visit(link.replace(url, `http://127.0.0.1:${(wire.address() as any).port}`));
    const feed = page.getByRole('region', { name: 'Feed' });
    async function numbersUpTo(last: number) {
      await feed.getByText(String(last), { exact: true }).waitFor();
      return (await feed.locator('.message').allTextContents()).map(Number);
    }

    const { count, tell } = feedOf(n, 'ENG-1');
    tell({ type: 'picture', file: saveScreenshot(n.stateDir, await page.screenshot()), caption: 'The empty board' });
    const picture = feed.getByRole('img', { name: 'The empty board' });
    await eventually(() => picture.evaluate((image: HTMLImageElement) => image.naturalWidth === 1000));
    count(1, 100);
    expect(await numbersUpTo(100)).toEqual(range(1, 100));
    for (const socket of sockets) socket.destroy();
    count(101, 200);
    expect(await numbersUpTo(200)).toEqual(range(1, 200));

    count(201, 50_000);
    expect(await numbersUpTo(50_000)).toEqual(range(49_701, 50_000));
    expect(await page.locator('*').count()).toBeLessThan(2_000);
    await feed.getByRole('button', { name: 'Show earlier' }).click();
    await eventually(async () => (await feed.locator('.message').last().textContent()) === '49700');
    expect(await numbersUpTo(49_700)).toEqual(range(49_401, 49_700));

    await page.reload();
    expect(await numbersUpTo(50_000)).toEqual(range(49_701, 50_000));
    expect(await (await api('/activity')).json()).toHaveLength(200);
  });
});
