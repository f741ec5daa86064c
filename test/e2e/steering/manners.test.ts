import { expect, test } from 'vitest';
import { pullUrl } from '../../../demo/github/identifiers.ts';
import { commentsOf, partOf } from '../../../demo/script/reading.ts';
import { answered } from '../../../demo/script/results.ts';
import { eventually, marksOn } from '../../support/night.ts';
import { seedPull } from '../../support/seed.ts';
import { night } from './night.ts';
import { oursOn, turnsOf } from './reading.ts';

const askedOn = ({ events }) =>
  events.filter(({ type }) => type === 'ReviewRequestedEvent').map(({ reviewer }) => reviewer.login ?? reviewer.slug);
const reactionsOn = ({ reactions }) => reactions.map(({ content, emoji }) => content ?? emoji);

test('a round of review: people are asked, a fixed thread is resolved, and thanks cost no turn', async () => {
  const answerTo = (text: string) =>
    text.includes('rename') ? { answer: 'I will.', action: 'change' } : { answer: 'It is needed.', action: 'none' };
  const stage = await night({
    lines: (turn) => (partOf(turn) === 'reply' ? answered(...commentsOf(turn).map(answerTo)) : undefined),
  });
  const { github, linear, model, teammate, owner, json } = stage;
  const kim = github.addUser({ login: 'kim', permission: 'write' });
  stage.configure({ LO_TIER1: 'me, Sam' });
  const issue = stage.ticket('Write a note', { assignee: teammate.linear });
  const earlier = seedPull(stage, 'Ready before the upgrade');
  github.codeOwners.push({ slug: 'shop' });
  const earlierApproval = github.review(earlier.pull, kim, { state: 'APPROVED' });
  // Each of these takes effect, and its response is lost.
  const lost = new Set(['POST /repos/:owner/:repo/pulls/:number/requested_reviewers', 'Resolve']);
  github.fault = ({ name }) => (lost.delete(name) ? 'lost' : undefined);
  await stage.start();
  const pull = await stage.ready(issue);
  await eventually(() => oursOn(issue).length > 0 && askedOn(pull).length > 1);
  expect(oursOn(issue)[0].body).toMatch(
    new RegExp(
      `${pullUrl(github, pull)}\n\nThe author says: .+\n\nResults on ${pull.head.slice(0, 7)}.+✓ review: .+⚠️ checks: not run`,
      's',
    ),
  );

  const line = { path: `notes/${issue.identifier}.md`, line: 1 };
  const comments = ['LGTM, but rename it', 'Drop this line'].map((body) => ({ ...line, body }));
  github.review(pull, kim, { state: 'CHANGES_REQUESTED', comments });
  const [fixed, disputed] = pull.lineComments;
  await eventually(() => askedOn(pull).includes('kim'));
  expect([fixed.resolvedBy, disputed.resolvedBy]).toEqual([owner.github, undefined]);

  const turns = turnsOf(model).length;
  fixed.resolvedBy = undefined;
  const thanks = [
    github.lineComment(pull, kim, '👍', { replyTo: disputed }),
    github.review(pull, kim, { state: 'APPROVED' }),
    github.review(pull, teammate.github, { state: 'APPROVED', body: 'LGTM, thanks!' }),
    linear.addComment(issue, teammate.linear, 'Thanks'),
  ];
  await eventually(() => thanks.every(({ reactions }) => reactions.length > 0));
  await stage.atRest();

  expect(thanks.flatMap(reactionsOn)).toEqual(['THUMBS_UP', 'THUMBS_UP', 'THUMBS_UP', '+1']);
  expect(turnsOf(model)).toHaveLength(turns);
  expect(lost.size).toBe(0);
  expect(fixed.resolvedBy).toBeUndefined();
  expect(pull.lineComments.filter(({ body }) => body.includes('**Fixed**'))).toMatchObject([{ replyTo: fixed }]);
  expect(askedOn(pull)).toEqual(['shop', 'sam', 'kim']);
  expect(oursOn(issue)).toHaveLength(1);
  expect([askedOn(earlier.pull), oursOn(earlier.issue), earlierApproval.reactions]).toEqual([[], [], []]);
  expect((await json('status')).items.flatMap(({ objections, refused }) => [...objections, ...refused])).toEqual([]);
});

test("a listed reviewer whom GitHub refuses holds up no other, and a cancelled ticket's empty draft is closed once", async () => {
  const stage = await night({ settings: { LO_REVIEWERS: 'robin, nobody, @Sam, example/design, other/design' } });
  const { github, linear, teammate, json } = stage;
  github.teams.push({ slug: 'design' });
  const { pull } = seedPull(stage, 'Write a note', { state: 'reviewed' });
  const empty = seedPull(stage, 'Never mind', { state: 'opened', isEmpty: true });
  linear.updateIssue(empty.issue, { state: 'Canceled' });
  await stage.start();
  await eventually(() => empty.pull.state === 'closed');
  github.reopenPull(empty.pull, teammate.github);
  await eventually(() => askedOn(pull).length === 2);
  await stage.atRest();

  expect(askedOn(pull)).toEqual(['sam', 'design']);
  expect((await json('status')).items.flatMap(({ refused }) => refused)).toEqual([
    expect.stringMatching(
      /could not request a review from nobody \(.*only be requested from collaborators.*other\/design \(only a team of/,
    ),
  ]);
  expect([empty.pull.state, ...marksOn(empty.pull)]).toEqual(['open', 'closed']);
});
