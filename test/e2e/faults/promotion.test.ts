import { expect, test } from 'vitest';
import { bash, steps } from '../../../demo/model/moves.ts';
import { partOf } from '../../../demo/script/reading.ts';
import { answered, commit, done } from '../../../demo/script/results.ts';
import { eventually, marksOn, night } from '../../support/night.ts';
import { DAY_MS, reviewedDraft } from './drafts.ts';

const PROMOTIONS = /#1: (mark(ed)? ready for review|promoted)$/gm;
const BUSY = 'sleep 0.5';

test.each([
  ['is running', { status: 'in_progress' }],
  ['was cancelled', { conclusion: 'cancelled' }],
] as const)('a check that %s is not green because a later run of it was skipped', async (_, state) => {
  const stage = await night();
  const { github, json } = stage;
  const { pull } = reviewedDraft(stage);
  const lint = github.addCheck(pull.head, { name: 'lint', ...state });
  github.addCheck(pull.head, { name: 'lint', conclusion: 'skipped' });

  const { items } = await json('status');
  expect(items[0].evidence.ci).toMatchObject({ holds: false, text: expect.stringContaining('lint') });
  await json('tick');
  expect(pull.isDraft).toBe(true);

  Object.assign(lint, { status: 'completed', conclusion: 'success' });
  await json('tick');
  expect(pull.isDraft).toBe(false);
});

test.each([
  ['a fix pass', 'fix', { responses: [{ id: 1, outcome: 'fixed', reason: 'Rewritten.' }] }],
  ['a repair', 'ci', {}],
])('a rework that a comment brings about during %s is reviewed', async (_, part, more) => {
  const stage = await night({
    lines(turn) {
      if (partOf(turn) === 'reply') return answered({ answer: 'I have done so already.', action: 'none' });
      if (partOf(turn) !== part) return;
      if (turn.handedIn.length === 0) return bash(BUSY);
      return steps({ ...turn, calls: turn.calls.filter(({ input }) => input.command !== BUSY) }, [
        bash('git rm -qr changes && echo "note: yes" > note.yaml'),
        commit('Start over in YAML'),
        done('Started over in YAML, as asked.', more),
      ]);
    },
  });
  const { github, model, teammate } = stage;
  const { issue, pull } = reviewedDraft(stage, { findings: part === 'fix' ? 1 : 0 });
  if (part === 'ci') github.addCheck(pull.head, { name: 'lint', conclusion: 'failure', log: 'No semicolon' });
  await stage.start();
  await eventually(() => model.turns.length > 0);
  github.comment(pull, teammate.github, 'I have changed my mind. Throw this away, and use YAML.');
  await stage.ready(issue);

  expect(github.changedFiles(pull)).toEqual(['note.yaml']);
  const reviews = pull.comments.filter(({ body }) => /^<!-- 🌙[^>]* kind:review /.test(body));
  expect(reviews, `ready after: ${marksOn(pull)}`).toHaveLength(2);
  expect(reviews[1].body).toContain(`head:${pull.head}`);
});

test("a ticket's comment from before LO_FEEDBACK_SINCE does not keep its pull request in draft", async () => {
  const stage = await night({ settings: { LO_FEEDBACK_SINCE: new Date(Date.now() - DAY_MS).toISOString() } });
  const { linear, model, teammate, log } = stage;
  const { issue, pull } = reviewedDraft(stage, { claimedAt: Date.now() - 3 * DAY_MS });
  linear.addComment(issue, teammate.linear, 'Is this still needed?', { createdAt: Date.now() - 2 * DAY_MS });
  await stage.json('tick');

  expect(pull.isDraft).toBe(false);
  expect(log().match(PROMOTIONS)).toHaveLength(1);
  expect(model.turns).toEqual([]);
});

test('the log reports no promotion that was called off at the last moment', async () => {
  const stage = await night();
  const { github, log } = stage;
  const { pull } = reviewedDraft(stage);
  expect((await stage.json('gate')).chores).toContainEqual(expect.objectContaining({ kind: 'promote' }));
  // By its first write, the tick has its plan.
  github.fault = ({ writes }) => void (writes && github.addCheck(pull.head, { name: 'lint', status: 'queued' }));
  await stage.cli('tick');

  expect(pull.isDraft).toBe(true);
  expect(log().match(PROMOTIONS)).toBeNull();
});

test('a comment that the probe missed stops the promotion, and the next probe has it answered', async () => {
  const stage = await night();
  const { linear, teammate, json } = stage;
  const { issue, pull } = reviewedDraft(stage, { claimedAt: Date.now() - DAY_MS });
  const lint = stage.github.addCheck(pull.head, { name: 'lint', status: 'in_progress' });
  linear.addComment(issue, null, 'Deployed.', { bot: true });
  await json('tick');
  // It shows up long after a later one, so it is behind the probe's cursor.
  linear.addComment(issue, teammate.linear, 'Why so?', { createdAt: Date.now() - DAY_MS / 2 });
  Object.assign(lint, { status: 'completed', conclusion: 'success' });

  expect((await json('tick')).actions).toContainEqual(
    expect.objectContaining({ kind: 'promote', error: null, skipped: 'answer 1 comment' }),
  );
  expect([pull.isDraft, (await json('gate')).jobs]).toMatchObject([true, [{ kind: 'reply' }]]);
});
