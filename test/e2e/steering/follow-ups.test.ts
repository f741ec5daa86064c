import { expect, test } from 'vitest';
import { commentsOf } from '../../../demo/script/reading.ts';
import { answered } from '../../../demo/script/results.ts';
import { eventually } from '../../support/night.ts';
import { seedPull } from '../../support/seed.ts';
import { night } from './night.ts';
import { answersIn, oursOn, turnsOf } from './reading.ts';

const ANSWERS = {
  'Sort these too, orchestrator.': { answer: 'I will.', action: 'change', title: 'Sort the notes' },
  'Why was this closed?': { answer: 'Sam closed it.', action: 'none' },
  'Start over, in plain words.': { answer: 'I will.', action: 'change' },
  'Thanks. Make tickets for 2, with ISO dates, and 4.': {
    answer: 'Gladly.',
    action: 'ticket',
    items: [2, 4],
    briefs: [{ item: 2, text: 'Use ISO dates.' }],
  },
  'Do 2 and 9.': { answer: 'Gladly.', action: 'ticket', items: [2, 9] },
};

test('work that is asked for on a merged pull request, or by number, becomes one ticket each for the loop', async () => {
  const stage = await night({
    // The new tickets wait behind the one open pull request, so that they can be seen in the queue.
    settings: { LO_MAX_OPEN_PRS: '1', LO_TRIGGER: 'orchestrator' },
    lines: (turn) => answered(...commentsOf(turn).map((text) => ANSWERS[text])),
  });
  const { github, linear, model, teammate, owner, json } = stage;
  const merged = seedPull(stage, 'Write a note');
  const closed = seedPull(stage, 'Write another');
  const open = seedPull(stage, 'Write a third', {
    suggestions: ['Link them.', 'Date them.', 'Tag them.', 'Age them.'],
  });
  linear.updateIssue(closed.issue, { description: 'About the opening hours.', priority: 2 });
  github.merge(merged.pull, teammate.github, 'squash');
  github.closePull(closed.pull, teammate.github);
  github.comment(merged.pull, teammate.github, 'Sort these too, orchestrator.');
  github.comment(closed.pull, teammate.github, 'Why was this closed?');
  github.comment(open.pull, teammate.github, 'Thanks. Make tickets for 2, with ISO dates, and 4.');
  await stage.start();
  await eventually(() => [merged, closed, open].every(({ pull }) => answersIn(pull.comments).length === 1));
  github.comment(open.pull, teammate.github, 'Do 2 and 9.');
  github.comment(closed.pull, teammate.github, 'Start over, in plain words.');
  await eventually(() => [closed, open].every(({ pull }) => answersIn(pull.comments).length === 2));
  await stage.atRest();

  const filed = linear.issues.slice(3).toSorted((a, b) => a.title.localeCompare(b.title));
  const [age, date, sort, again] = filed;
  expect(filed.map(({ title, state, assignee }) => [title, state.name, assignee])).toEqual(
    ['Age them.', 'Date them.', 'Sort the notes', 'Write another'].map((title) => [title, 'Todo', owner.linear]),
  );
  expect(sort.description).toMatch(/for this on \[pull request #1\]\(\S+\/pull\/1\):\n\n> Sort these too/);
  expect(date.description).toMatch(/item 2 of \[pull request #3\]\S+:\n\n> Date them\.\n\nUse ISO dates\.$/);
  expect(age.description).toMatch(/item 4 of \[pull request #3\]\S+:\n\n> Age them\.$/);
  expect(again.description).toMatch(/closed without merging.*> Start over.*> Why was.*\n\nAbout the opening hours\.$/s);
  expect([again.priority, again.inverseRelations]).toMatchObject([
    2,
    [{ type: 'related', issue: { id: closed.issue.id } }],
  ]);
  expect(answersIn(merged.pull.comments)[0]).toContain(`Filed as [${sort.identifier}]`);
  expect(answersIn(closed.pull.comments)[0]).toBe('> Why was this closed?\n\n@sam: Sam closed it.');
  const [first, second] = answersIn(open.pull.comments);
  expect(first).toContain(`Item 4 is filed as [${age.identifier}]`);
  expect(second).toContain(`Item 2 is filed as [${date.identifier}]`);
  expect(second).toContain('There is no item 9');
  expect(open.pull.isDraft).toBe(false);

  const queued = (await json('status')).items.filter(({ stage }) => stage === 'queued');
  expect(queued.map(({ title }) => title).sort()).toEqual(filed.map(({ title }) => title));

  // The trigger word in a ticket that we wrote calls nobody, even once the ticket is out of the queue.
  linear.updateIssue(sort, { state: 'Backlog' });
  await stage.atRest();
  expect([oursOn(sort), turnsOf(model, 'desk')]).toEqual([[], []]);
});
