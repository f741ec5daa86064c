import { expect, test } from 'vitest';
import { fixture, LINE } from './fixture.ts';

test("a thread's latest word is a person's, whatever we, bots and thanks add, and only that thread is resolved", async () => {
  const { site, github, me, mate, pull, read } = await fixture();
  const bot = site.addUser({ login: 'rabbit', bot: true, permission: 'write' });
  const other = site.lineComment(pull, bot, 'A finding', LINE);
  const first = site.lineComment(pull, mate, 'Rename it', LINE);
  const second = site.lineComment(pull, mate, 'To total', { replyTo: first });
  const [, comment] = (await read()).unanswered;
  const ids = [comment.id];
  await github.postMarker(1, { kind: 'answer', acks: ids, fixes: ids, draftToggles: 0 }, 'I will.', comment);
  const echo = site.lineComment(pull, bot, 'Good idea', { replyTo: first });
  const thanks = site.lineComment(pull, mate, 'Thanks!', { replyTo: first });

  const { threads, markers } = await read();
  expect(markers).toMatchObject([{ fixes: [`line-${second.id}`] }]);
  expect(threads).toMatchObject([
    { path: LINE.path, latest: [`line-${other.id}`] },
    { path: LINE.path, latest: [`line-${second.id}`, `line-${echo.id}`, `line-${thanks.id}`] },
  ]);
  await github.resolveThread(1, threads[1]);
  expect([other.resolvedBy, first.resolvedBy]).toEqual([undefined, me]);
});
