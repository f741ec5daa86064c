import { expect, test } from 'vitest';
import { connectLinear } from '../../lib/trackers/linear/client.ts';
import { fixture, minutesAgo } from './fixture.ts';

test('an idle probe of a board of 5,000 tickets is one request, and finds the oldest', async () => {
  const { ticket, bob, verdicts, requests } = await fixture();
  ticket('oldest', { createdAt: minutesAgo(1e6) });
  for (let n = 1; n < 5_000; n++) ticket(`t${n}`, n % 2 ? { state: 'Backlog' } : { assignee: bob });
  expect((await verdicts()).oldest).toBeNull();
  expect(requests()).toEqual(['Probe']);
});

test('tickets to take are read past the first page', async () => {
  const { ticket, verdicts } = await fixture();
  for (let n = 0; n < 260; n++) ticket(`t${n}`);
  expect(Object.values(await verdicts())).toEqual(Array(260).fill(null));
});

test("only the team's own ready column is taken from, and the rest of it says why not", async () => {
  const { ticket, bob, otherTeam, verdicts } = await fixture();
  ticket('ours');
  ticket("Bob's", { assignee: bob });
  ticket("nobody's", { assignee: null });
  ticket('a column of the same type', { state: 'Todo later' });
  ticket('backlog', { state: 'Backlog' });
  ticket('archived', { archived: true });
  ticket("another team's Todo", { team: otherTeam });
  expect(await verdicts()).toEqual({
    ours: null,
    "Bob's": 'assigned to Bob, who is not in LO_TIER1 or LO_TIER2',
    "nobody's": 'unassigned, and LO_ALLOW_UNASSIGNED is off',
  });
});

test("allowing the backlog and the unassigned opens neither another column nor another team's backlog", async () => {
  const { ticket, otherTeam, verdicts } = await fixture({}, { allowBacklog: true, allowUnassigned: true });
  ticket('backlog', { state: 'Backlog' });
  ticket("nobody's", { assignee: null });
  ticket('done', { state: 'Done' });
  ticket("another team's backlog", { team: otherTeam, state: 'Backlog' });
  expect(await verdicts()).toEqual({ backlog: null, "nobody's": null });
});

test('a ticket waits for its open blockers only, and not for what it blocks', async () => {
  const { site, tracker, ticket, verdicts } = await fixture();
  const first = ticket('first');
  const second = ticket('second', { blockedBy: [first, ticket('done', { state: 'Done' })] });
  expect(await verdicts()).toEqual({ first: null, second: 'blocked by ENG-1' });
  expect((await tracker.read(second.id))?.blockedBy).toEqual(['ENG-1']);
  site.updateIssue(first, { state: 'Done' });
  expect(await verdicts()).toEqual({ second: null });
});

test("an open pull request's ticket is followed into the archive", async () => {
  const { ticket, verdicts } = await fixture();
  const { id } = ticket('dropped', { state: 'In Progress', archived: true });
  expect(await verdicts({ openKeys: [id] })).toEqual({ dropped: 'the ticket is archived' });
});

test.each(['outage', 'lost', 'rate-limit'] as const)(
  '%s on a later page is an error, not a short board',
  async (fault) => {
    const { site, ticket, probe } = await fixture();
    for (let n = 0; n < 251; n++) ticket(`t${n}`);
    site.fault = () => (site.requests.length > 1 ? fault : undefined);
    await expect(probe()).rejects.toMatchObject({ service: 'Linear', kind: 'temporary' });
  },
);

test('a key that was revoked is named', async () => {
  const { ada, probe } = await fixture();
  ada.active = false;
  await expect(probe()).rejects.toMatchObject({
    kind: 'unauthorised',
    message: expect.stringContaining('LINEAR_API_KEY'),
  });
});

test("an error page that is not Linear's own answer may pass", async () => {
  const { site, ada } = await fixture();
  const api = connectLinear(ada.key, `${site.url}/elsewhere`, { spentUntil: () => 0, spend() {} });
  await expect(api.request('{ viewer { id } }')).rejects.toMatchObject({
    kind: 'temporary',
    message: 'Linear: HTTP 404',
  });
});

test.each([
  ['the last tenth of the requests', { requestsRemaining: 249 }],
  ['the last tenth of the points', { pointsRemaining: 299_999 }],
  ['a spent limit', { requestsRemaining: 0 }],
])('%s is left alone for a minute, although its reset is an hour away', async (_, left) => {
  const { site, limits, probe, requests } = await fixture();
  Object.assign(site.rateLimit, left, { resetsInMs: 3_600_000 });
  for (const _ of [1, 2]) await expect(probe()).rejects.toThrow('waiting for its rate limit to reset at');
  expect(requests()).toEqual([]);
  expect(limits.get('linear')).toBeGreaterThan(minutesAgo(-0.5));
  expect(limits.get('linear')).toBeLessThanOrEqual(minutesAgo(-1));
});
