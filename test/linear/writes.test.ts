import { LinearSdk } from '@linear/sdk';
import { expect, test } from 'vitest';
import { ServiceError } from '../../lib/domain/errors.ts';
import { LinearTracker } from '../../lib/trackers/linear/tracker.ts';
import { fixture } from './fixture.ts';

const PULL = { number: 7, url: 'https://example.com/acme/shop/pull/7' };

test('a comment or a ticket whose response is lost is there once, and holds no secret', async () => {
  const { site, tracker, ticket, ada } = await fixture();
  const issue = ticket('a');
  site.fault = ({ writes }) => (writes ? 'lost' : undefined);
  for (const _try of [1, 2]) {
    await tracker.say(issue.id, 'parked', `The key is ${ada.key}`);
    expect((await tracker.file('item 1', 'Follow\nup', ada.key)).label).toBe('ENG-2');
  }
  expect(issue.comments).toMatchObject([{ body: '🌙 The key is [redacted]' }]);
  expect(site.issues.slice(1)).toMatchObject([
    { title: 'Follow up', description: '🌙 [redacted]', state: { name: 'Todo' }, assignee: { name: 'Ada' } },
  ]);
});

test('a follow-up is related to its source once, and gets its priority and, within the team, its project', async () => {
  const { site, tracker, ticket, otherTeam } = await fixture();
  const source = ticket('Source', { priority: 2, project: 'Checkout' });
  const foreign = ticket('Foreign', { priority: 1, project: 'Logo', team: otherTeam });
  const file = async (key: string) => site.issue((await tracker.file(key, 'Follow up', 'Why', key)).label);

  const followUp = await file(source.id);
  expect([followUp.priority, followUp.project]).toEqual([2, source.project]);
  expect(source.relations.map(({ type, relatedIssue }) => [type, relatedIssue])).toEqual([['related', followUp]]);
  source.relations[0].type = 'blocks';
  await file(source.id);
  expect(source.relations.map(({ type }) => type)).toEqual(['blocks']);

  expect(await file(foreign.id)).toMatchObject({ priority: 1, project: null });
  expect((await file(crypto.randomUUID())).inverseRelations).toEqual([]);
});

test('a write that did not happen is a failure', async () => {
  const { site, tracker, ticket } = await fixture();
  site.fault = ({ writes }) => (writes ? 'outage' : undefined);
  await expect(tracker.say(ticket('a').id, 'parked', 'Hello')).rejects.toMatchObject({ kind: 'temporary' });
});

test.each([
  ['a comment', ({ tracker, issue }) => tracker.say(issue.id, 'parked', 'Hello')],
  ['an answer', ({ tracker, comment }) => tracker.answer(comment, 'Because')],
  ['a reaction', ({ tracker, comment }) => tracker.react(comment)],
  ['a move', ({ tracker, issue }) => tracker.move(issue.id, 'review')],
  ['a claim', ({ tracker, issue }) => tracker.claim({ key: issue.id })],
  ['a link', ({ tracker, issue }) => tracker.link({ key: issue.id, claim: {} }, PULL)],
  ['a new ticket', ({ tracker }) => tracker.file('item 1', 'Follow up', 'Why')],
])('%s that is answered with "success: false" is a failure', async (_, write) => {
  const { site, tracker, ticket, bob, probe } = await fixture();
  const issue = ticket('a');
  site.addComment(issue, bob, '@orchestrator why?');
  const [comment] = (await probe()).unanswered;
  site.declines = () => true;
  await expect(write({ tracker, issue, comment })).rejects.toThrow('success: false');
});

test("two answers at once to a reply are one, in the reply's thread", async () => {
  const { site, tracker, ticket, bob, probe } = await fixture();
  const issue = ticket('a');
  const parent = site.addComment(issue, bob, 'Slow');
  site.addComment(issue, bob, '@orchestrator why?', { parent });
  const [comment] = (await probe()).unanswered;
  await Promise.all([1, 2].map(() => tracker.answer(comment!, 'Because')));
  expect(issue.comments.slice(2).map((one) => [one.body, one.parent?.id])).toEqual([['🌙 Because', parent.id]]);
  expect((await tracker.read(issue.id))?.unanswered).toMatchObject([{ body: 'Slow' }]);
});

test('seeing a comment twice leaves one reaction', async () => {
  const { site, tracker, ticket, bob, probe } = await fixture();
  const comment = site.addComment(ticket('a'), bob, '@orchestrator');
  const [unanswered] = (await probe()).unanswered;
  for (const _try of [1, 2]) await tracker.react(unanswered!);
  expect(comment.reactions).toMatchObject([{ emoji: 'eyes' }]);
});

test('a claim that was cut short is found again, keeps its time, and gives way to the link', async () => {
  const { site, tracker, ticket, probe } = await fixture();
  const issue = ticket('a');
  site.fault = ({ name }) => (name === 'updateIssue' ? 'lost' : undefined);
  await expect(tracker.claim({ key: issue.id })).rejects.toMatchObject({ kind: 'temporary' });
  site.fault = () => undefined;
  expect((await probe()).tickets).toMatchObject([{ claim: { assignee: null }, columnKind: 'working' }]);
  const first = issue.attachments[0]!.createdAt;
  expect(await tracker.claim({ key: issue.id })).toBe(first);
  for (const _try of [1, 2]) await tracker.link({ key: issue.id, claim: {} }, PULL);
  expect([site.attachmentsOf(issue).map(({ url }) => url), (await probe()).tickets]).toEqual([[PULL.url], []]);
});

test('a claim records the assignee, and releasing it removes only the claim, however often', async () => {
  const { site, linear, tracker, ticket, ada } = await fixture();
  const issue = ticket('a');
  await tracker.link({ key: issue.id, claim: {} }, PULL);
  await tracker.claim({ key: issue.id, assignee: ada });
  expect(issue.attachments[1]).toMatchObject({ title: linear.claim.title, metadata: { assignee: ada.id } });
  site.declines = () => true;
  await expect(tracker.release(issue.id)).rejects.toThrow('success: false');
  site.declines = () => false;
  for (const _try of [1, 2]) await tracker.release(issue.id);
  expect(issue.attachments.map(({ url }) => url)).toEqual([PULL.url]);
});

test("the link of Linear's own GitHub integration is left as it is", async () => {
  const { tracker, ticket } = await fixture();
  const issue = ticket('a');
  await tracker.claim({ key: issue.id });
  issue.attachments.push({ ...issue.attachments[0]!, id: crypto.randomUUID(), url: PULL.url, title: 'Theirs' });
  await tracker.link({ key: issue.id, claim: {} }, PULL);
  expect(issue.attachments.map(({ title }) => title)).toEqual(['Theirs']);
});

test('a link that is refused, as when the integration wins the race, does not hold up the work', async () => {
  const { linear, tracker, ticket } = await fixture();
  const issue = ticket('a');
  await tracker.claim({ key: issue.id });
  const duplicate = new ServiceError('Linear', 'refused', 'An attachment with the same URL already exists.');
  const request = (query, variables) =>
    variables.input?.url === PULL.url ? Promise.reject(duplicate) : linear.api.request(query, variables);
  await new LinearTracker({ ...linear, api: { request, sdk: new LinearSdk(request) } }).link(
    { key: issue.id, claim: {} },
    PULL,
  );
  expect((await tracker.read(issue.id))?.claim).toBeNull();
});

test("a ticket moves within its own team's columns, and not at all in a team that is not ours", async () => {
  for (const [LO_TEAM_KEYS, column] of [
    [['DES'], 'In Review'],
    [[], 'Todo'],
  ]) {
    const { tracker, ticket, otherTeam } = await fixture({ LO_TEAM_KEYS });
    const issue = ticket('a', { team: otherTeam });
    await tracker.move(issue.id, 'review');
    expect([issue.state.name, issue.state.team.key]).toEqual([column, 'DES']);
  }
});

test.each([{ state: 'Done' }, { archived: true }])('a claim on a ticket with %j is still found', async (more) => {
  const { site, tracker, ticket, probe } = await fixture();
  const issue = ticket('a');
  await tracker.claim({ key: issue.id });
  if (more.archived) issue.archivedAt = Date.now();
  else site.updateIssue(issue, more);
  expect((await probe()).tickets).toMatchObject([{ claim: {}, archived: Boolean(more.archived) }]);
});
