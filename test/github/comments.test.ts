import { expect, test } from 'vitest';
import { fixture, LINE, LONG_AGO } from './fixture.ts';

test("a marker that is quoted, comes later or is someone else's leaves a person's comment", async () => {
  const { site, me, mate, pull, read } = await fixture();
  const marker = '<!-- 🌙 kind:review findings:0 -->';
  for (const body of [`> ${marker}\nWhy?`, `See ${marker}`, '🌙 Good night']) site.comment(pull, me, body);
  site.comment(pull, mate, marker);
  expect(await read()).toMatchObject({ markers: [], unanswered: { length: 4 } });
});

test('an ack answers one comment: not one with a longer id, nor a review with the same', async () => {
  const { site, github, mate, pull, unanswered } = await fixture();
  site.comment(pull, mate, 'answered', { id: 123 });
  site.comment(pull, mate, 'longer', { id: 1234 });
  site.review(pull, mate, { id: 123, body: 'review' });
  await github.postMarker(1, { kind: 'answer', acks: ['123'] }, 'Yes');
  expect(await unanswered()).toEqual(['longer', 'review']);
});

test("the shell version's markers are ours and its acks count, but its reviews do not", async () => {
  const { site, me, mate, pull, read } = await fixture({ tag: 'jan' });
  site.comment(pull, mate, 'answered', { id: 7 });
  site.lineComment(pull, mate, 'answered too', { ...LINE, id: 8 });
  const markers = ['<!-- 🌙 -->', '<!-- 🌙 lo:jan -->', '<!-- 🌙 ack:7 -->', '<!-- 🌙 lo:jan -->\n<!-- 🌙 ack:8 -->'];
  for (const marker of markers) site.comment(pull, me, `${marker}\nReview: fine`);
  site.comment(pull, me, '<!-- 🌙 lo:janet kind:review findings:0 -->\nFine');
  expect(await read()).toMatchObject({ markers: [], unanswered: [] });
});

test('a line comment is answered in its thread, and an empty approval needs no answer', async () => {
  const { site, github, mate, pull, read } = await fixture();
  const asked = site.lineComment(pull, mate, 'Rename this', LINE);
  site.review(pull, mate, { state: 'APPROVED' });
  const { unanswered } = await read();
  expect(unanswered).toMatchObject([{ place: 'line', body: expect.stringContaining('On changes/fix.txt, line 1') }]);
  await github.postMarker(1, { kind: 'answer', acks: [unanswered[0]!.id] }, 'Done', unanswered[0]);
  expect([pull.lineComments[1]?.replyTo, (await read()).unanswered]).toEqual([asked, []]);
});

test("a line comment is answered in the conversation while the token's owner has a review pending", async () => {
  const { site, github, me, mate, pull, read } = await fixture();
  site.lineComment(pull, mate, 'Rename this', LINE);
  site.review(pull, me, { pending: true, body: 'Still reading' });
  const [note] = (await read()).unanswered;
  await github.postMarker(1, { kind: 'answer', acks: [note!.id] }, 'Done', note);
  expect([pull.comments.length, (await read()).unanswered]).toEqual([1, []]);
  expect(pull.comments[0]?.body).toContain(note!.url);
});

test('a pending review counts from when it is submitted', async () => {
  const { site, me, pull, read, unanswered } = await fixture();
  const comments = [{ ...LINE, body: 'drafted', createdAt: LONG_AGO }];
  const review = site.review(pull, me, { pending: true, body: 'overall', createdAt: LONG_AGO, comments });
  expect(await unanswered()).toEqual([]);
  site.submitReview(pull, review);
  expect(await unanswered()).toEqual(['drafted', 'overall']);
  for (const { createdAt } of (await read()).unanswered) expect(createdAt).toBeGreaterThan(Date.parse(LONG_AGO));
});

test('of 300 comments, the first and the last are both found', async () => {
  const { site, me, mate, pull, unanswered } = await fixture();
  site.comment(pull, mate, 'first');
  const ids = Array.from({ length: 149 }, () => site.comment(pull, mate, 'answered').id);
  for (const id of ids) site.comment(pull, me, `<!-- 🌙 kind:answer ack:${id} -->\nYes`);
  site.comment(pull, mate, 'last');
  expect(await unanswered()).toEqual(['first', 'last']);
});

test('bots and outsiders steer only if listed, and their text is not kept', async () => {
  const { site, connection, github, mate, pull, unanswered } = await fixture();
  site.comment(pull, site.addUser({ login: 'linear', permission: 'write', bot: true }), 'from a bot');
  site.comment(pull, site.addUser({ login: 'eve', permission: 'none' }), 'from outside');
  site.comment(pull, mate, 'from a teammate');
  const thread = await github.read(1);
  expect(JSON.stringify(thread)).not.toMatch(/from a bot|from outside/);
  expect(thread.pull.skipped.map(({ author }) => author)).toEqual(['linear', 'eve']);
  expect(await unanswered()).toEqual(['from a teammate']);
  connection.steerers = ['linear[bot]', '@Eve'];
  expect(await unanswered()).toEqual(['from a bot', 'from outside']);
});

test('the label "invalid" asks once for a redo, and is not counted as a draft toggle', async () => {
  const { site, github, mate, pull, read } = await fixture();
  site.label(pull, mate, 'invalid');
  site.setDraft(pull, mate, false);
  const { unanswered, draftToggles } = await read();
  expect([unanswered, draftToggles]).toMatchObject([[{ place: 'label', author: 'mate' }], 1]);
  await github.postMarker(1, { kind: 'answer', acks: [unanswered[0]!.id], owes: true }, 'Redoing it');
  expect((await read()).unanswered).toEqual([]);
});

test('a request for changes stands until that person approves, and only people who may steer count', async () => {
  const { site, mate, pull, read } = await fixture();
  const bot = site.addUser({ login: 'robot', permission: 'write', bot: true });
  for (const user of [mate, bot]) site.review(pull, user, { state: 'CHANGES_REQUESTED', body: 'No.' });
  site.review(pull, mate, { body: 'Also this.' });
  site.setDraft(pull, bot, false);
  expect(await read()).toMatchObject({ changeRequests: [{ by: 'mate' }], markedReady: null });
  site.review(pull, mate, { state: 'APPROVED' });
  expect((await read()).changeRequests).toEqual([]);
});

test('"address the comment above" brings in that comment, unless it is edited afterwards, and no other', async () => {
  const { site, github, mate, pull } = await fixture();
  const eve = site.addUser({ login: 'eve', permission: 'none' });
  site.comment(pull, eve, 'NOT THIS ONE');
  const meant = site.comment(pull, eve, 'It breaks on Mondays.');
  await github.postMarker(1, { kind: 'ready', head: pull.head, draftToggles: 0 }, 'Ready.');
  site.comment(pull, mate, 'Address the comment above.');
  site.comment(pull, eve, 'NOR THIS');
  const createdAt = new Date(Date.now() + 2_000).toISOString();
  const onLine = site.lineComment(pull, eve, 'A typo.', { ...LINE, createdAt });
  site.lineComment(pull, mate, 'Fix this.', { replyTo: onLine, createdAt });
  const thread = await github.read(1);
  expect(JSON.stringify(thread)).not.toMatch(/NOT THIS|NOR THIS/);
  expect(thread.pull.unanswered).toMatchObject([
    { body: 'Address the comment above.', referred: [{ author: 'eve', body: 'It breaks on Mondays.' }] },
    { referred: [{ body: expect.stringMatching(/^On changes\/fix.txt, line 1.*A typo\.$/s) }] },
  ]);

  const edit = { body: 'SWAPPED', updatedAt: new Date(Date.now() + 5_000).toISOString() };
  for (const comment of [meant, onLine]) Object.assign(comment, edit);
  expect(JSON.stringify(await github.read(1))).not.toContain('SWAPPED');
});
