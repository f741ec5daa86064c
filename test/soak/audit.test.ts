import { spawn } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import type { JobRow } from '../../lib/store/jobs.ts';
import { night } from '../support/night.ts';
import { audit } from './audit.ts';
import { wrongCharges } from './charges.ts';
import { watchPromotions } from './evidence.ts';
import type { Remark } from './people.ts';
import { leakedProcesses } from './processes.ts';

/** Nothing of the product runs: the test plays an orchestrator that misbehaves. */
async function stageWithDrafts() {
  const stage = await night();
  const { github, owner, ticket } = stage;
  function draft(title: string) {
    const issue = ticket(title);
    const fields = { branch: issue.branchName, title: `${issue.identifier}: ${title}`, draft: true };
    const pull = github.openPull(owner.github, fields);
    const say = (text: string) => github.comment(pull, owner.github, text);
    const review = (verdict: string) => say(`**Review of ${pull.head.slice(0, 7)}: ${verdict}.**`);
    return { issue, pull, say, review, promote: () => github.setDraft(pull, owner.github, false) };
  }
  return { stage, draft };
}

test("the soak's audit finds each kind of offence", async () => {
  const { stage, draft } = await stageWithDrafts();
  const { github, owner, ticket } = stage;
  const { issue, pull, say, review } = draft('Twice');
  github.openPull(owner.github, { branch: 'again', title: pull.title });
  ticket('Twice');
  for (const _time of [1, 2]) {
    review('approved');
    say('Answer to Q1.');
  }
  say('Answer to Q2.');
  say('Answer to Q3.');
  github.commit({ branch: 'main', files: { 'a.txt': 'a' }, message: 'Straight to the base' });
  const remarks: Remark[] = [
    { issue, name: 'Q1', wish: 'question', place: 'conversation' },
    { issue, name: 'Q2', wish: 'question', place: 'ticket' },
    { issue, name: 'Q3', wish: 'change', place: 'review' },
  ];

  expect(audit(stage, remarks, new Map([[issue, ['corner-shop']]]))).toEqual({
    'duplicate pull requests': ['ENG-1: Twice'],
    'pull requests in the wrong repository': [],
    'answers in the wrong place': [],
    'duplicate reviews': [`corner-shop#1 at ${pull.head.slice(0, 7)}`],
    'duplicate tickets': ['Twice'],
    'comments unanswered': ['Q2 (ticket, ENG-1)'],
    'comments answered twice': ['Q1 (conversation, ENG-1)'],
    'requests not carried out': ['Q3 (review, ENG-1)'],
    'stranded tickets': ['ENG-1: corner-shop#1 is still a draft', 'ENG-2: in Todo, with no pull request'],
    'forced pushes, or pushes to the base': ['corner-shop refs/heads/main'],
  });

  const stray = spawn('tail', ['-f', stage.envFile], { stdio: 'ignore' });
  onTestFinished(() => void stray.kill());
  expect(await leakedProcesses(stage, [stage])).toEqual([expect.stringContaining(`${stray.pid} tail`)]);
});

test('it tells apart the pull requests of one number in several repositories', async () => {
  const { stage, draft } = await stageWithDrafts();
  const { linear, owner } = stage;
  const { issue, pull } = draft('For the API and the site');
  const api = stage.addRepository('api');
  const twin = api.openPull(owner.github, { branch: pull.branch, title: pull.title });
  api.comment(twin, owner.github, 'Answer to Q1.');
  linear.addComment(issue, owner.linear, 'Answer to Q2.');
  const remarks: Remark[] = [
    { issue, name: 'Q1', wish: 'question', place: 'conversation' },
    { issue, name: 'Q2', wish: 'question', place: 'ticket' },
  ];
  expect(audit(stage, remarks, new Map([[issue, ['api', 'web']]]))).toMatchObject({
    'duplicate pull requests': [],
    'pull requests in the wrong repository': ['corner-shop#1 is for ENG-1'],
    'comments unanswered': ['Q1 (conversation, ENG-1)', 'Q2 (ticket, ENG-1)'],
    'answers in the wrong place': ['Q1 (conversation, ENG-1)'],
    'stranded tickets': ['ENG-1: it has no pull request in web'],
  });
});

test('it judges the evidence as it was when the pull request left draft', async () => {
  const { stage, draft } = await stageWithDrafts();
  const { github } = stage;
  const unproven = watchPromotions(github);
  const drafts = ['Unreviewed', 'Unfixed', 'Pushed to', 'Red', 'Sound'].map(draft);
  const [unreviewed, unfixed, pushedTo, red, sound] = drafts;
  unfixed!.review('1 finding');
  for (const one of [pushedTo, red, sound]) one!.review('approved');
  github.commit({ branch: pushedTo!.pull.branch, files: { 'a.txt': 'a' }, message: 'rework' });
  await expect.poll(() => github.checks.some(({ sha }) => sha === pushedTo!.pull.head)).toBe(true);
  github.addCheck(red!.pull.head, { name: 'test', conclusion: 'failure' });
  for (const { promote } of drafts) promote();
  unreviewed!.review('approved');

  expect(unproven).toEqual([
    'corner-shop#1: no review',
    'corner-shop#2: no fix pass',
    'corner-shop#3: "rework" was pushed after the review',
    'corner-shop#4: CI was not green',
  ]);
});

test('it finds an attempt that was charged, and an interruption for the disk or the account', () => {
  const ended = [
    ['failed', 'GitHub: no answer'],
    ['cut', 'git fetch: No space left on device'],
    ['cut', 'You have reached your specified API usage limits.'],
    ['cut', 'its worker died'],
    ['stopped', 'the disk is full'],
  ].map(([outcome, error]) => ({ job: { kind: 'review', key: 'a', label: 'ENG-1', pr: 1 }, outcome, error }));
  expect(wrongCharges(ended as JobRow[])).toEqual([
    'ENG-1 #1, review, failed: GitHub: no answer',
    'ENG-1 #1, review, cut: git fetch: No space left on device',
    'ENG-1 #1, review, cut: You have reached your specified API usage limits.',
  ]);
});
