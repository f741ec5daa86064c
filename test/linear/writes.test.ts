import { LinearSdk } from '@linear/sdk';
import { expect, test } from 'vitest';
import { ServiceError } from '../../lib/domain/errors.ts';
import { readBrief } from '../../lib/trackers/linear/brief.ts';
import {
  answerOnTicket,
  claimTicket,
  fileTicket,
  linkPull,
  moveTicket,
  reactOnTicket,
  releaseClaim,
  sayOnTicket,
} from '../../lib/trackers/linear/writes.ts';
import { bench } from './bench.ts';

const PULL = { number: 7, url: 'https://example.com/acme/shop/pull/7' };

test('a comment or a ticket whose response is lost is there once, and holds no secret', async () => {
  const { site, linear, ticket, ada } = await bench();
  const issue = ticket('a');
  site.fault = ({ writes }) => (writes ? 'lost' : undefined);
  for (const _try of [1, 2]) {
    await sayOnTicket(linear, issue.id, 'parked', `The key is ${ada.key}`);
    expect((await fileTicket(linear, 'item 1', 'Follow\nup', ada.key)).label).toBe('ENG-2');
  }
  expect(issue.comments).toMatchObject([{ body: '🌙 The key is [redacted]' }]);
  expect(site.issues.slice(1)).toMatchObject([
    { title: 'Follow up', description: '🌙 [redacted]', state: { name: 'Todo' }, assignee: { name: 'Ada' } },
  ]);
});

test('a write that did not happen is a failure', async () => {
  const { site, linear, ticket } = await bench();
  site.fault = ({ writes }) => (writes ? 'outage' : undefined);
  await expect(sayOnTicket(linear, ticket('a').id, 'parked', 'Hello')).rejects.toMatchObject({ kind: 'temporary' });
});

test.each([
  ['a comment', ({ linear, issue }) => sayOnTicket(linear, issue.id, 'parked', 'Hello')],
  ['an answer', ({ linear, issue, comment }) => answerOnTicket(linear, issue.id, comment, 'Because')],
  ['a reaction', ({ linear, comment }) => reactOnTicket(linear, comment)],
  ['a move', ({ linear, issue }) => moveTicket(linear, issue.id, 'review')],
  ['a claim', ({ linear, issue }) => claimTicket(linear, issue.id, null)],
  ['a link', ({ linear, issue }) => linkPull(linear, issue.id, PULL)],
  ['a new ticket', ({ linear }) => fileTicket(linear, 'item 1', 'Follow up', 'Why')],
])('%s that is answered with "success: false" is a failure', async (_, write) => {
  const { site, linear, ticket, bob, probe } = await bench();
  const issue = ticket('a');
  site.addComment(issue, bob, '@orchestrator why?');
  const [comment] = (await probe()).unanswered;
  site.declines = () => true;
  await expect(write({ linear, issue, comment })).rejects.toThrow('success: false');
});

test("two answers at once to a reply are one, in the reply's thread", async () => {
  const { site, linear, ticket, bob, probe } = await bench();
  const issue = ticket('a');
  const parent = site.addComment(issue, bob, 'Slow');
  site.addComment(issue, bob, '@orchestrator why?', { parent });
  const [comment] = (await probe()).unanswered;
  await Promise.all([1, 2].map(() => answerOnTicket(linear, issue.id, comment!, 'Because')));
  expect(issue.comments.slice(2).map((one) => [one.body, one.parent?.id])).toEqual([['🌙 Because', parent.id]]);
  expect((await readBrief(linear, issue.id))?.unanswered).toMatchObject([{ body: 'Slow' }]);
});

test('seeing a comment twice leaves one reaction', async () => {
  const { site, linear, ticket, bob, probe } = await bench();
  const comment = site.addComment(ticket('a'), bob, '@orchestrator');
  const [unanswered] = (await probe()).unanswered;
  for (const _try of [1, 2]) await reactOnTicket(linear, unanswered!);
  expect(comment.reactions).toMatchObject([{ emoji: 'eyes' }]);
});

test('a claim that was cut short is found again, keeps its time, and gives way to the link', async () => {
  const { site, linear, ticket, probe } = await bench();
  const issue = ticket('a');
  site.fault = ({ name }) => (name === 'updateIssue' ? 'lost' : undefined);
  await expect(claimTicket(linear, issue.id, null)).rejects.toMatchObject({ kind: 'temporary' });
  site.fault = () => undefined;
  expect((await probe()).tickets).toMatchObject([{ claimed: true, columnKind: 'working' }]);
  const first = issue.attachments[0]!.createdAt;
  expect(await claimTicket(linear, issue.id, null)).toBe(first);
  for (const _try of [1, 2]) await linkPull(linear, issue.id, PULL);
  expect([site.attachmentsOf(issue).map(({ url }) => url), (await probe()).tickets]).toEqual([[PULL.url], []]);
});

test('a claim records the assignee, and releasing it removes only the claim, however often', async () => {
  const { site, linear, ticket, ada } = await bench();
  const issue = ticket('a');
  await linkPull(linear, issue.id, PULL);
  await claimTicket(linear, issue.id, ada.id);
  expect(issue.attachments[1]).toMatchObject({ title: linear.claim.title, metadata: { assignee: ada.id } });
  site.declines = () => true;
  await expect(releaseClaim(linear, issue.id)).rejects.toThrow('success: false');
  site.declines = () => false;
  for (const _try of [1, 2]) await releaseClaim(linear, issue.id);
  expect(issue.attachments.map(({ url }) => url)).toEqual([PULL.url]);
});

test("the link of Linear's own GitHub integration is left as it is", async () => {
  const { linear, ticket } = await bench();
  const issue = ticket('a');
  await claimTicket(linear, issue.id, null);
  issue.attachments.push({ ...issue.attachments[0]!, id: crypto.randomUUID(), url: PULL.url, title: 'Theirs' });
  await linkPull(linear, issue.id, PULL);
  expect(issue.attachments.map(({ title }) => title)).toEqual(['Theirs']);
});

test('a link that is refused, as when the integration wins the race, does not hold up the work', async () => {
  const { linear, ticket } = await bench();
  const issue = ticket('a');
  await claimTicket(linear, issue.id, null);
  const duplicate = new ServiceError('Linear', 'refused', 'An attachment with the same URL already exists.');
  const request = (query, variables) =>
    variables.input?.url === PULL.url ? Promise.reject(duplicate) : linear.api.request(query, variables);
  await linkPull({ ...linear, api: { request, sdk: new LinearSdk(request) } }, issue.id, PULL);
  expect((await readBrief(linear, issue.id))?.claimed).toBe(false);
});

test("a ticket moves within its own team's columns, and not at all in a team that is not ours", async () => {
  for (const [LO_TEAM_KEYS, column] of [
    [['DES'], 'In Review'],
    [[], 'Todo'],
  ]) {
    const { linear, ticket, otherTeam } = await bench({ LO_TEAM_KEYS });
    const issue = ticket('a', { team: otherTeam });
    await moveTicket(linear, issue.id, 'review');
    expect([issue.state.name, issue.state.team.key]).toEqual([column, 'DES']);
  }
});
