import { execFileSync } from 'node:child_process';
import { expect, test, vi } from 'vitest';
import { readCommits } from '../../demo/github/git/commits.ts';
import { ruleset } from '../../demo/github/rules.ts';
import { committerOf } from '../../lib/cli/committer.ts';
import { installationTokens, readInstallation } from '../../lib/github/app.ts';
import { connectAsApp, connectOctokit } from '../../lib/github/client.ts';
import { readBot, readRepository } from '../../lib/github/connection.ts';
import { GitHub } from '../../lib/github/github.ts';
import { formerLoginsOf } from '../../lib/github/logins.ts';
import { renderMarker } from '../../lib/github/markers.ts';
import { missingPermissions, WANTED_PERMISSIONS } from '../../lib/github/permissions.ts';
import { cureOf } from '../../lib/plan/push-blocks.ts';
import { Clone } from '../../lib/workspace/clone.ts';
import { Worktree } from '../../lib/workspace/worktree.ts';
import { load } from '../config/load.ts';
import { canTestLfs } from '../support/git-lfs.ts';
import { signingKey } from '../support/signing-key.ts';
import { commit, gitmodules, read, fixture as workspace } from '../workspace/fixture.ts';
import { bodyFor, EVERYTHING, fixture, LINE } from './fixture.ts';

const MINUTE_MS = 60_000;
const NO_LIMITS = { spentUntil: () => 0, spend() {} };
const WORK = { kind: 'work', head: 'abc', job: 'one' } as const;

// The stand-in is in this process, so it reads the same clock. That never goes back, which Octokit's throttle would wait out.
vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
const pass = (minutes: number) => vi.setSystemTime(Date.now() + minutes * MINUTE_MS);

type Site = Awaited<ReturnType<typeof fixture>>['site'];

async function signIn(site: Site) {
  const app = site.addApp('night-shift', WANTED_PERMISSIONS);
  const asApp = connectAsApp(String(app.id), app.privateKey, site.url, NO_LIMITS);
  return { app, asApp, credential: installationTokens(asApp, (await readInstallation(asApp, site.repo)).id) };
}

/** #1 was opened by `me`, before the switch. */
async function asAnApp(formerLogins = ['me']) {
  const before = await fixture();
  const { site, connection } = before;
  const signedIn = await signIn(site);
  const octokit = connectOctokit(signedIn.credential, site.url, 0, NO_LIMITS);
  const repository = { ...(await readRepository(octokit, site.repo, 'main', readBot)), formerLogins };
  return { ...before, ...signedIn, asMe: before.github, github: new GitHub({ ...connection, octokit, repository }) };
}

test('both spellings of the bot are us, and a user or a bot with the name of one of ours is not', async () => {
  const { site, github, app, mate } = await asAnApp();
  const namesake = site.addUser({ login: 'night-shift', permission: 'write' });
  const botCalledMe = site.addUser({ login: 'me', permission: 'write', bot: true });
  const ours = site.openPull(app.bot, { branch: 'ours', body: bodyFor() });
  for (const user of [namesake, botCalledMe]) site.openPull(user, { branch: `of-${user.id}`, body: bodyFor() });
  const { pulls, otherPulls } = await github.probe(EVERYTHING);
  expect([pulls, otherPulls].map((some) => some.map(({ number }) => number))).toEqual([
    [1, 2],
    [3, 4],
  ]);
  await expect(github.read(3)).rejects.toThrow('no longer managed by the orchestrator');
  expect(await github.readPullsOfOtherLogins()).toEqual(
    expect.arrayContaining([
      { number: 3, login: 'night-shift' },
      { number: 4, login: 'me[bot]' },
    ]),
  );

  // A line comment is read by REST, and the conversation by GraphQL.
  site.lineComment(ours, mate, 'Why?', { path: 'changes/ours.txt', line: 1 });
  const [question] = (await github.read(2)).pull.unanswered;
  await github.postMarker(2, { kind: 'answer', acks: [question!.id], draftToggles: 0 }, 'Because.', question);
  await github.postMarker(2, WORK, 'Done.');
  const forged = `${renderMarker({ kind: 'review', head: ours.head, findings: 0 }, undefined)}\nApproved.`;
  for (const user of [namesake, botCalledMe]) site.comment(ours, user, forged);
  const { markers, unanswered } = (await github.read(2)).pull;
  expect(markers.map(({ kind }) => kind)).toEqual(['answer', 'work']);
  expect(unanswered.map(({ author, body }) => [author, body])).toEqual([['night-shift', forged]]);
});

test('our own App is no review bot, and nor is an orchestrator under another login', async () => {
  const { site, github, app, pull } = await asAnApp();
  const [other, reviewer] = ['other-shift', 'reviewer'].map((login) => site.addUser({ login, bot: true }));
  const finding = 'src/a.js:12 overflows.';
  site.comment(pull, app.bot, finding);
  site.lineComment(pull, app.bot, finding, LINE);
  site.comment(pull, other, `${renderMarker({ kind: 'review', head: pull.head, findings: 1 }, 'jan')}\n${finding}`);
  site.comment(pull, reviewer, finding);
  expect((await github.read(1)).pull).toMatchObject({ botFindings: [{ author: 'reviewer' }], unanswered: [] });
});

test('what we wrote under a former login counts, and that person steers only as anyone would', async () => {
  const { site, github, asMe, me, pull } = await asAnApp();
  await asMe.postMarker(1, WORK, 'Done.');
  await github.postMarker(1, WORK, 'Done.');
  site.lineComment(pull, me, 'Rename this.', LINE);
  expect(pull.comments).toHaveLength(1);
  expect((await github.read(1)).pull).toMatchObject({ markers: [{ kind: 'work' }], unanswered: [{ author: 'me' }] });
  me.permission = 'read';
  expect((await github.read(1)).pull).toMatchObject({
    markers: [{ kind: 'work' }],
    unanswered: [],
    skipped: [{ author: 'me', why: 'no write access' }],
  });
});

test.each([
  ['app[bot]', ['robin', 'app[bot]'], ['robin']],
  ['robin', ['robin', 'app[bot]'], ['app[bot]']],
  ['new[bot]', ['old[bot]'], ['old[bot]']],
  ['sam', ['robin'], []],
])('%s, on a store that has run as %j, keeps the work of %j', (login, used, former) => {
  expect(formerLoginsOf(login, [], used)).toEqual(former);
});

test('an idle probe is one request, and a token is renewed twice an hour, even with a clock that is wrong', async () => {
  const { site, github, app } = await asAnApp();
  site.clockAheadMs = -90 * MINUTE_MS;
  pass(1);
  let last = await github.probe(EVERYTHING);
  const [requests, tokens] = [site.requests.length, app.tokens.length];
  for (let minute = 0; minute < 100; minute += 4) {
    pass(4);
    last = await github.probe(EVERYTHING, last);
  }
  const others = site.requests.slice(requests).filter(({ name }) => !name.endsWith('/access_tokens'));
  expect(others.map(({ name }) => name)).toEqual(Array(25).fill('Probe'));
  expect(app.tokens.length - tokens).toBe(3);
});

test('a revoked token is replaced, a new one is given time to work, and the write is made once', async () => {
  const { github, app, pull } = await asAnApp();
  pass(1);
  app.tokens.length = 0;
  app.tokenDelayMs = 500;
  await github.postMarker(1, WORK, 'Done.');
  expect([pull.comments.length, app.tokens.length]).toEqual([1, 1]);
});

test("an App that was suspended or uninstalled is no refusal of any one ticket's work", async () => {
  const { site, github, app, asApp } = await asAnApp();
  pass(1);
  app.installation!.isSuspended = true;
  await expect(github.read(1)).rejects.toMatchObject({
    kind: 'unauthorised',
    message: expect.stringContaining('has been suspended'),
  });
  await expect(readInstallation(asApp, site.repo)).rejects.toThrow('Unsuspend it at');
  app.installation!.isSuspended = false;
  expect((await github.read(1)).pull.number).toBe(1);
  app.installation = null;
  pass(1);
  await expect(github.read(1)).rejects.toMatchObject({ kind: 'unauthorised' });
  await expect(readInstallation(asApp, site.repo)).rejects.toThrow('/apps/night-shift/installations/new');
});

test('a wrong key, a wrong id and each missing permission are named', async () => {
  const { site, app, asApp } = await asAnApp();
  const other = site.addApp('other', {});
  const signInAs = (id: number | string, key: string) =>
    readInstallation(connectAsApp(String(id), key, site.url, NO_LIMITS), site.repo);
  await expect(signInAs(app.id, other.privateKey)).rejects.toThrow('LO_GITHUB_APP_KEY_FILE was not accepted');
  await expect(signInAs(7, app.privateKey)).rejects.toThrow('no App by LO_GITHUB_APP_ID');
  expect(missingPermissions(await signInAs(app.clientId, app.privateKey))).toEqual([]);

  other.permissions.checks = 'read';
  const { message } = await signInAs(other.id, other.privateKey).catch((error) => error);
  const named = [...message.matchAll(/"(.*)", .*\. (The App asks|Add it)/g)].map(([, ...parts]) => parts.join(' / '));
  expect(named).toEqual([
    'Contents: Read and write / Add it',
    'Pull requests: Read and write / Add it',
    'Checks: Read-only / The App asks',
    'Commit statuses: Read-only / Add it',
    'Actions: Read-only / Add it',
    'Actions: Read and write / Add it',
    'Workflows: Read and write / Add it',
    'Issues: Read and write / Add it',
    'Members: Read-only / Add it',
  ]);
  app.installation!.permissions.actions = 'read';
  expect(missingPermissions(await readInstallation(asApp, site.repo))).toMatchObject([{ isOptional: true }]);
});

test('after 90 minutes, each time, a job still fetches, mirrors, moves LFS content and pushes', async () => {
  const { dir, github: site, clone: mine, personPushes } = await workspace();
  const { app, credential } = await signIn(site);
  const clone = new Clone(`${dir}/app/clone.git`, { ...mine.origin, token: credential.token });
  const worktree = new Worktree(`${dir}/app/worktrees/fix`, clone);
  await worktree.open('fix');

  pass(90);
  const gitlink = site.addRepository('acme/lib').commit({ version: '1' });
  const lfs = canTestLfs && { '.gitattributes': '*.dat filter=lfs -text\n', 'map.dat': site.storeInLfs('the map') };
  personPushes('main', { ...gitmodules({ lib: '../lib.git' }), lib: { gitlink }, ...lfs });
  await worktree.open('fix');
  await worktree.merge(worktree.base);
  expect([read(worktree, 'lib/version'), read(worktree, 'map.dat')]).toEqual(['1', lfs ? 'the map' : null]);

  pass(90);
  commit(worktree, { 'prices.dat': 'prices' });
  await worktree.push('fix');
  expect(site.pushes.at(-1)).toMatchObject({ login: 'night-shift', ref: 'refs/heads/fix' });
  expect([...site.repository.lfsObjects.values()].map(String)).toEqual(lfs ? ['the map', 'prices'] : []);
  expect(credential.secrets().toReversed()).toEqual(app.tokens.map(({ token }) => token));
  expect(app.tokens).toHaveLength(3);
});

test("where signatures are required, the App is the author, and the key's owner the committer", async () => {
  const { dir, github: site, clone: mine, personPushes } = await workspace();
  const { app, credential } = await signIn(site);
  const key = signingKey();
  const checkout = `${dir}/checkout`;
  execFileSync('git', ['init', '--quiet', checkout]);
  for (const pair of Object.entries({ ...key.settings, 'user.name': 'Me', 'user.email': 'me@example.com' })) {
    execFileSync('git', ['-C', checkout, 'config', ...pair]);
  }
  const identityWith = (env: string) =>
    committerOf({ checkout, settings: load(env).settings }, { login: 'night-shift[bot]', botId: app.bot.id });
  expect(identityWith('LO_COMMIT_AS=me').committer).toEqual({ name: 'Me', email: 'me@example.com' });

  personPushes('fix', { 'first.txt': 'first' });
  const start = site.tip('fix')!;
  site.signingKeys.push({ email: 'me@example.com', publicKey: key.publicKey });
  site.rulesets.push(ruleset([{ type: 'required_signatures' }], ['~ALL']));
  const clone = new Clone(`${dir}/app/clone.git`, { ...mine.origin, ...identityWith(''), token: credential.token });
  const worktree = new Worktree(`${dir}/app/worktrees/fix`, clone);
  await worktree.open('fix');
  await clone.push(await clone.emptyCommit(start, { message: 'Start', isSigned: true }), 'fix');
  await worktree.open('fix');
  commit(worktree, { '.github/workflows/ci.yml': 'on: push\n' });
  await worktree.rewrite(({ message }) => message, true);

  delete app.installation!.permissions.workflows;
  const refusal = await worktree.push('fix').catch((error) => error.message);
  expect([refusal, cureOf(refusal)]).toEqual([expect.stringContaining('`workflows` permission'), 'work']);
  app.installation!.permissions.workflows = 'write';
  await worktree.push('fix');
  const signed = {
    authorEmail: `${app.bot.id}+night-shift[bot]@users.noreply.github.com`,
    committerEmail: 'me@example.com',
    verification: 'valid',
  };
  expect(readCommits(site, ['fix', '--not', start])).toMatchObject([signed, signed]);
});
