import { expect, test } from 'vitest';
import { ruleset } from '../../demo/github/rules.ts';
import { PushRefused } from '../../lib/domain/errors.ts';
import { cureOf } from '../../lib/plan/push-blocks.ts';
import { refusalIn } from '../../lib/workspace/refusal.ts';
import { commit, fixture } from './fixture.ts';

test("each refusal is sent once, keeps GitHub's words, and has its cure", async () => {
  const { github, open, personPushes } = await fixture();
  personPushes('fix', { 'b.txt': 'first' });
  const pull = github.openPull(github.users[0]!, { branch: 'fix' });
  const worktree = await open();
  commit(worktree, { '.github/workflows/nightly.yml': 'on: push', 'key.txt': 'made-up-secret' });
  commit(worktree, { 'key.txt': '' });
  const everywhere = (rule) => () => github.rulesets.push(ruleset([rule], ['~ALL']));
  const pattern = { parameters: { operator: 'starts_with', pattern: 'x' } };
  const cases = [
    [
      () => github.users[0]!.scopes.pop(),
      /workflow `.github\/workflows\/nightly.yml` without `workflow` scope/,
      'work',
    ],
    [() => github.protectedSecrets.push('made-up-secret'), /GH013.*PUSH PROTECTION.*key.txt:1/s, 'work'],
    [() => Object.assign(github, { largestFileBytes: 10 }), /File key.txt is.*GH001/s, 'work'],
    [everywhere({ type: 'commit_message_pattern', ...pattern }), /GH013.*Commit message must/s, 'work'],
    [everywhere({ type: 'committer_email_pattern', ...pattern }), /GH013.*Committer email/s, 'person'],
    [everywhere({ type: 'update' }), /GH013.*Cannot update/s, 'person'],
    [
      () => Object.assign(github.protections, { fix: { required_signatures: { enabled: true } } }),
      /GH006.*signatures/s,
      'person',
    ],
    [() => Object.assign(pull, { isInMergeQueue: true }), /GH006.*merge queue/s, 'wait'],
  ] as const;
  for (const [arrange, words, cure] of cases) {
    Object.assign(github, {
      rulesets: [],
      protections: {},
      protectedSecrets: [],
      refusedPushes: [],
      largestFileBytes: 1e9,
    });
    github.users[0]!.scopes = ['repo', 'workflow'];
    arrange();
    const { reason } = await worktree.push('fix').catch((error) => error);
    expect([reason, cureOf(reason), github.refusedPushes.length]).toEqual([expect.stringMatching(words), cure, 1]);
  }
  pull.isInMergeQueue = false;
  expect(await worktree.push('fix')).toBe(github.tip('fix'));
});

test('a branch in the way is a refusal, either way round, and no outage', async () => {
  const { clone, personPushes } = await fixture();
  for (const branch of ['robin', 'sam/eng-7']) personPushes(branch, { 'b.txt': 'theirs' });
  const first = await clone.emptyCommit(await clone.fetch(), { message: 'Start', isSigned: false });
  for (const branch of ['robin/eng-7', 'sam']) {
    const error = await clone.push(first, branch).catch((thrown) => thrown);
    expect([error instanceof PushRefused, cureOf(error.reason)]).toEqual([true, 'name']);
  }
  expect(await clone.branches()).toEqual(['main', 'robin', 'sam/eng-7']);
});

test("a fault of GitHub's own, or a race, is no refusal", () => {
  const rejected = (why: string) => `!\ta:refs/heads/fix\t[remote rejected] (${why})\n`;
  expect(refusalIn(rejected('Internal Server Error'), '')).toBeNull();
  expect(
    refusalIn(rejected('failed to update ref'), "remote: error: cannot lock ref 'refs/heads/fix': is at a"),
  ).toBeNull();
});
