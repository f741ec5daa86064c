import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readCommits } from '../../demo/github/git/commits.ts';
import { ruleset } from '../../demo/github/rules.ts';
import { bash } from '../../demo/model/moves.ts';
import { blocksOf, partOf } from '../../demo/script/reading.ts';
import { commit, done } from '../../demo/script/results.ts';
import { eventually, marksOn, type Night, night } from '../support/night.ts';
import { signingKey } from '../support/signing-key.ts';

const EMAIL = 'robin@example.com';
const description = { problem: 'No hours.', solution: 'A note.', testing: 'None.' };
const WORKFLOW = 'mkdir -p .github/workflows && echo "on: push" > .github/workflows/nightly.yml';

function setUpGit({ shell }: Night, keyFile?: string) {
  const signing = keyFile ? `signingkey = ${keyFile}\n[gpg]\nformat = ssh\n[commit]\ngpgsign = true\n` : '';
  writeFileSync(join(shell.HOME!, '.gitconfig'), `[user]\nname = Robin\nemail = ${EMAIL}\n${signing}`);
}

test('a strict repository gets signed, signed-off, conventional commits, a free branch and a title that passes', async () => {
  const told: string[] = [];
  let agentsEnvironment = '';
  const stage = await night({
    settings: { LO_CHECK_COMMAND: 'true' },
    lines(turn) {
      const [refusal = ''] = blocksOf(turn, 'refusal');
      if (refusal && turn.calls.length === 0) told.push(refusal);
      if (partOf(turn) === 'author') {
        agentsEnvironment ||= turn.calls[0]?.output ?? '';
        // The base moves, so that the title's repair has a merge to leave out.
        if (turn.calls.length === 0)
          github.commit({ branch: 'main', files: { 'new.txt': 'new' }, message: 'feat: new' });
        const result = done('Noted.', { description, title: 'docs: say when we are open' });
        return [bash(`env; echo 9-5 > hours.md; ${WORKFLOW}`), commit('Add hours'), result];
      }
      if (refusal.includes('Conventional')) return [commit('docs: add hours'), done('Reworded.')];
      if (refusal) return [bash('rm -r .github/workflows'), commit('docs: add hours'), done('Left the workflow out.')];
      if (partOf(turn) === 'ci') return [done('It needs a scope.', { title: 'docs(shop): say when we are open' })];
      if (partOf(turn) === 'conflict') return [bash('echo 8-6 > hours.md'), commit('Resolved'), done('Kept both.')];
    },
  });
  const { github, owner, ticket, start, ready, atRest, cli, shell, dir } = stage;
  const key = signingKey();
  setUpGit(stage, key.file);
  shell.SSH_AUTH_SOCK = join(dir, 'no-agent.sock');
  github.signingKeys.push({ email: EMAIL, publicKey: key.publicKey });
  const files = { '.commitlintrc.yml': 'extends: ["@commitlint/config-conventional"]', '.github/dco.yml': '{}' };
  github.commit({ branch: 'main', files, message: 'ci: lint commits' });
  github.commit({ branch: 'robin', files: { 'mine.txt': 'mine' }, message: 'By hand' });
  github.rulesets.push(ruleset([{ type: 'required_signatures' }]));
  owner.github.scopes = ['repo'];
  const titles: string[] = [];
  const checkTitle = (sha: string, title: string) => {
    titles.push(title);
    github.addCheck(sha, {
      name: 'title',
      conclusion: /^docs\(shop\): /.test(title) ? 'success' : 'failure',
      log: 'No scope in the title',
    });
  };
  github.ci = ({ sha, pull }) => {
    if (!pull) return;
    github.addCheck(sha, { name: 'test', conclusion: 'success' });
    checkTitle(sha, pull.title);
  };
  const issue = ticket('docs: note the opening hours');
  issue.branchName = 'robin/eng-1-hours';
  await start();

  const pull = await stage.opened(issue);
  await eventually(() => marksOn(pull).includes('repair'));
  await eventually(async () => (await cli('why', 'ENG-1')).stdout.includes('since the title was changed'));
  const pushed = () => readCommits(github, ['--reverse', pull.head, '--not', 'main']);
  expect([pull.branch, pushed().length, github.changedFiles(pull)]).toEqual(['robin-eng-1-hours', 2, ['hours.md']]);
  expect(titles).toEqual(['docs: note the opening hours (ENG-1)', 'docs: say when we are open (ENG-1)']);
  expect(told).toEqual([expect.stringContaining('- Add hours'), expect.stringContaining('without `workflow` scope')]);
  expect(pull.comments[0]?.body).toContain(`head:${pull.head}`);
  checkTitle(pull.head, pull.title);
  await ready(issue);
  expect(marksOn(pull)).toEqual(['work', 'review', 'repair', 'ready']);

  github.commit({ branch: 'main', files: { 'hours.md': '8-4\n' }, message: 'docs: hours' });
  await eventually(() => marksOn(pull).filter((kind) => kind === 'ready').length === 2);
  await atRest();
  const summary = pushed().map(({ message, verification }) => [
    message.split('\n')[0],
    message.split('\n').at(-1),
    verification,
  ]);
  const subjects = ['chore: start work', 'docs: add hours', 'chore: merge the latest changes'];
  expect(summary).toEqual(subjects.map((subject) => [subject, `Signed-off-by: Robin <${EMAIL}>`, 'valid']));
  expect(github.refusedPushes).toHaveLength(1);
  expect(agentsEnvironment).toMatch(/GNUPGHOME=.*lo-job-/);
  expect(agentsEnvironment).not.toMatch(/SSH_AUTH_SOCK|signing key/);
});

test('what would refuse every ticket claims none, and a push that was refused is not sent again', async () => {
  const stage = await night({
    settings: { LO_SCREENSHOTS: 'off', LO_NOTIFY_COMMAND: 'cat >> alerts' },
    lines(turn) {
      // It commits the same again, whatever it is told.
      if (partOf(turn) === 'refused') return [commit('Add it after all'), done('Done.')];
      if (partOf(turn) === 'author') return [bash(WORKFLOW), commit('Add a workflow'), done('Added.', { description })];
    },
  });
  const { github, linear, model, owner, ticket, cli, json, start, dir } = stage;
  setUpGit(stage, signingKey('a passphrase').file);
  const parameters = { operator: 'starts_with', pattern: 'story/' } as const;
  github.rulesets.push(
    ruleset([{ type: 'required_signatures' }, { type: 'branch_name_pattern', parameters }], ['~ALL']),
  );
  owner.github.scopes = ['repo'];
  const [issue] = [ticket('Build every night', { priority: 1 }), ticket('Another')];
  expect(await cli('doctor')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/✗ Rules +commits must be signed.*ssh-add/),
  });

  const allWaitFor = (text: string) =>
    eventually(async () => (await json('gate')).items.filter(({ reason }) => reason.includes(text)).length === 2);
  await start();
  await allWaitFor('signing fails');
  await eventually(() => stage.log().includes('alert'));
  await json('stop');
  expect([...linear.requests, ...github.requests].filter(({ writes }) => writes)).toEqual([]);
  expect([model.requests, readFileSync(join(dir, 'alerts'), 'utf8').match(/"event"/g)?.length]).toEqual([[], 1]);

  const key = signingKey();
  setUpGit(stage, key.file);
  github.signingKeys.push({ email: EMAIL, publicKey: key.publicKey });
  stage.configure({ LO_MAX_OPEN_PRS: '1' });
  expect((await cli('doctor')).stdout).toMatch(/✓ Rules .*story\/eng-0-example \(renamed.*each commit is signed/);
  await start();
  const pull = await stage.opened(issue!);
  await eventually(() => marksOn(pull).includes('blocked'));
  expect([pull.branch, github.refusedPushes.length]).toEqual(['story/eng-1-build-every-night', 1]);
  expect(pull.comments.at(-1)?.body).toContain('`.github/workflows/nightly.yml` without `workflow` scope');
});
