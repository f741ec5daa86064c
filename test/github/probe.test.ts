import { expect, test } from 'vitest';
import { readRepository } from '../../lib/github/connection.ts';
import { GitHub } from '../../lib/github/github.ts';
import { bodyFor, EVERYTHING, fixture, LONG_AGO } from './fixture.ts';

test('each instance has only its own pull requests', async () => {
  const { site, connection, me, mate } = await fixture({ tag: 'jan' });
  site.openPulls(me, [
    { branch: 'janets', body: bodyFor('janet') },
    { branch: 'untagged', body: bodyFor() },
    { branch: 'dark', title: 'dark mode 🌙', body: 'As in 🌙 lo:jan opened by' },
    { branch: 'forked', body: bodyFor('jan'), fork: true },
    { branch: 'eng-9-shell', body: 'Summary\r\n🌙 lo:jan opened by the night shift' },
  ]);
  site.openPull(mate, { branch: 'copied', body: bodyFor('jan') });
  const labels = async (tag) =>
    (await new GitHub({ ...connection, tag }).probe(EVERYTHING)).pulls.map((one) => one.branch);
  expect(await labels('jan')).toEqual(['fix', 'eng-9-shell']);
  expect([await labels('janet'), await labels(undefined)]).toEqual([['janets'], ['untagged']]);
});

test('an idle probe of 50 pull requests is one request, and a change reads only that one', async () => {
  const { site, github, me, pull } = await fixture();
  site.openPulls(
    me,
    Array.from({ length: 49 }, (_, n) => ({ branch: `t${n}`, body: bodyFor() })),
  );
  for (const one of site.pulls) one.updatedAt = LONG_AGO;
  let last = await github.probe(EVERYTHING);
  const requests = async () => {
    site.requests.length = 0;
    last = await github.probe(EVERYTHING, last);
    return site.requests.map(({ name }) => name);
  };
  expect([await requests(), last.pulls.length]).toEqual([['Probe'], 50]);
  const check = site.addCheck(pull.head, { name: 'test', status: 'in_progress' });
  expect(await requests()).toEqual(['Probe', 'Thread']);
  Object.assign(check, { status: 'completed', conclusion: 'failure' });
  expect(await requests()).toEqual(['Probe', 'Thread']);
  expect(last.pulls[0]).toMatchObject({ checks: [{ state: 'failed' }], mergeable: 'yes' });
});

test('while nothing changes, neither does the reading, so there is nothing to save', async () => {
  let clock = 0;
  const { github, pull } = await fixture();
  const probe = (last?) => github.probe({ ...EVERYTHING, since: ++clock }, last);
  pull.updatedAt = LONG_AGO;
  const settled = await probe(await probe());
  expect(JSON.stringify(await probe(settled))).toBe(JSON.stringify(settled));
});

test('a comment on a merged pull request is found behind 105 newer ones, and is not forgotten', async () => {
  const { site, github, me, mate, pull } = await fixture();
  site.setDraft(pull, me, false);
  site.merge(pull, mate);
  site.comment(pull, mate, 'One more thing');
  pull.updatedAt = LONG_AGO;
  const others = Array.from({ length: 105 }, (_, n) => ({ branch: `t${n}` }));
  for (const other of site.openPulls(mate, others)) site.closePull(other, mate);
  const { pulls } = await github.probe(EVERYTHING, await github.probe(EVERYTHING));
  expect(pulls).toMatchObject([{ state: 'merged', unanswered: [{ body: 'One more thing' }] }]);
});

test("GitHub is not made to work out whether other people's pull requests merge", async () => {
  const { site, github, mate } = await fixture();
  const theirs = site.openPull(mate, { branch: 'eng-2-theirs' });
  expect((await github.probe(EVERYTHING)).otherPulls).toMatchObject([{ branch: 'eng-2-theirs' }]);
  expect(theirs.mergeabilityAskedFor).toBeNull();
});

test('a pull request that GitHub deleted does not hide the others', async () => {
  const { site, github, me } = await fixture();
  site.openPull(me, { branch: 'next', body: bodyFor() });
  const first = await github.probe(EVERYTHING);
  site.pulls.shift();
  expect((await github.probe(EVERYTHING, first)).pulls.map(({ unreadable }) => unreadable !== null)).toEqual([
    true,
    false,
  ]);
});

test("while a pull request lags behind a push, the head is the branch's, with none of the old one's evidence", async () => {
  const { site, github, pull } = await fixture();
  site.addCheck(pull.head, { name: 'test' });
  pull.updatedAt = LONG_AGO;
  let last = await github.probe(EVERYTHING);
  const probe = async () => {
    last = await github.probe(EVERYTHING, last);
    return last.pulls[0];
  };
  pull.staleHead = pull.head;
  const head = site.commit({ branch: 'fix', files: { 'b.txt': 'more' }, message: 'More' });
  pull.updatedAt = LONG_AGO;
  for (const _again of [1, 2]) expect(await probe()).toMatchObject({ head, checks: [], mergeable: 'unknown' });
  expect(await github.setDraft(last.pulls[0]!, false)).toEqual({ head });
  pull.staleHead = undefined;
  expect(await probe()).toMatchObject({ head, mergeable: 'yes' });
});

test('a pull request that cannot be read is stale, never gone, and is read again', async () => {
  const { site, github, mate, pull } = await fixture();
  const first = await github.probe(EVERYTHING);
  site.comment(pull, mate, 'Why?');
  site.fault = ({ name }) => (name === 'Thread' ? 'outage' : undefined);
  const stale = await github.probe(EVERYTHING, first);
  expect(stale.pulls).toMatchObject([{ unreadable: 'GitHub: HTTP 502' }]);
  await expect(github.probe(EVERYTHING)).rejects.toMatchObject({ kind: 'temporary' });
  site.fault = () => undefined;
  expect((await github.probe(EVERYTHING, stale)).pulls).toMatchObject([
    { unreadable: null, unanswered: { length: 1 } },
  ]);
});

test("the last tenth of a rate limit is left to the user's own tools", async () => {
  const { site, connection, github, me, read } = await fixture();
  me.quota.graphql = 499;
  await read();
  site.requests.length = 0;
  await expect(github.probe(EVERYTHING)).rejects.toThrow('waiting for its rate limit to reset at');
  await expect(connection.octokit.rest.users.getAuthenticated()).rejects.toThrow(
    'waiting for its rate limit to reset at',
  );
  expect(site.requests).toEqual([]);
});

test.each(['graphql', 'core'] as const)('a spent %s limit is not asked again before its reset', async (limit) => {
  const { site, connection, me, read } = await fixture();
  const ask = limit === 'core' ? () => connection.octokit.rest.users.getAuthenticated() : read;
  me.quota[limit] = 0;
  site.requests.length = 0;
  await expect(ask()).rejects.toMatchObject({ kind: 'temporary' });
  await expect(ask()).rejects.toMatchObject({ kind: 'temporary' });
  expect(site.requests).toHaveLength(1);
});

test("without LO_BASE, the base is the repository's default branch", async () => {
  expect((await fixture()).github.repository.base).toBe('main');
});

test('a wrong repository or base says which setting to mend', async () => {
  const { octokit } = (await fixture()).connection;
  await expect(readRepository(octokit, 'acme/shoop', undefined)).rejects.toThrow('Check LO_GITHUB_REPO');
  await expect(readRepository(octokit, 'acme/shop', 'master')).rejects.toThrow('Its default branch is: main');
});
