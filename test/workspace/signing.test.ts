import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readCommits } from '../../demo/github/git/commits.ts';
import { ruleset } from '../../demo/github/rules.ts';
import { signingKey } from '../support/signing-key.ts';
import { commit, fixture, git } from './fixture.ts';

const asItIs = ({ message }) => message;

test("the agent's commits, and the merge of a push that came between, are signed, and a person's are not touched", async () => {
  const { github, clone, open, personPushes } = await fixture();
  const { settings, publicKey } = signingKey();
  clone.origin.signing = settings;
  github.signingKeys.push({ email: 'me@example.com', publicKey });
  github.rulesets.push(ruleset([{ type: 'required_signatures' }], ['~ALL']));
  personPushes('fix', { 'first.txt': 'first' });
  const worktree = await open();
  commit(worktree, { 'a.txt': 'two\n' });
  git(
    worktree,
    'commit',
    '--allow-empty',
    '--author=Ada <ada@example.com>',
    '--date=2020-01-01T00:00+02:00',
    '-m',
    'Ünï\n\nBody',
  );
  const shape = () => git(worktree, 'log', '-2', '--format=%T %an %ae %aI %B');
  const [before, head] = [shape(), await worktree.head()];
  await expect(worktree.push('fix')).rejects.toThrow('verified signatures');

  const sign = () => worktree.rewrite(asItIs, true);
  expect((await sign()).get(head)).toBe(await worktree.head());
  expect([shape(), await worktree.uncommitted()]).toEqual([before, []]);
  const theirs = personPushes('fix', { 'theirs.txt': 'theirs' });
  await worktree.push('fix', sign);
  const ours = readCommits(github, ['fix', '--not', theirs]);
  expect(ours.map(({ verification }) => verification)).toEqual(['valid', 'valid', 'valid']);
  await worktree.open('fix');
  expect([(await sign()).size, github.pushes.filter(({ forced }) => forced)]).toEqual([0, []]);
});

test('a key with a passphrase fails at once and moves nothing, and is not used unless a rule asks', async () => {
  const { clone, open } = await fixture();
  clone.origin.signing = signingKey('a passphrase').settings;
  vi.stubEnv('SSH_AUTH_SOCK', '');
  onTestFinished(() => void vi.unstubAllEnvs());
  const worktree = await open();
  commit(worktree, { 'a.txt': 'two\n' });
  const head = await worktree.head();
  expect(await clone.trySigning()).toMatch(/signing fails.*ssh-add/);
  await expect(worktree.rewrite(asItIs, true)).rejects.toThrow('signing fails');
  await worktree.rewrite(asItIs, false);
  expect(await worktree.push('fix')).toBe(head);
});

test.skipIf(spawnSync('gpg', ['--version']).error)('a gpg key signs too', async () => {
  // Not in the scratch folder, whose path is too long for gpg-agent's socket.
  const home = mkdtempSync('/tmp/gpg-');
  vi.stubEnv('GNUPGHOME', home);
  onTestFinished(() => {
    spawnSync('gpgconf', ['--homedir', home, '--kill', 'gpg-agent']);
    vi.unstubAllEnvs();
    rmSync(home, { recursive: true, force: true });
  });
  const { clone } = await fixture();
  const base = await clone.fetch();
  expect(await clone.trySigning()).toMatch(/signing fails.*Set user.signingkey/);
  execFileSync('gpg', ['--batch', '--passphrase', '', '--quick-gen-key', 'Me <me@example.com>', 'ed25519'], {
    stdio: 'pipe',
  });
  const signed = await clone.emptyCommit(base, { message: 'Start', isSigned: true });
  expect(await clone.git.run(['log', '-1', '--format=%G?', signed])).toBe('G');
});
