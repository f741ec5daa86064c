import { expect, test } from 'vitest';
import { result } from '../../../demo/model/moves.ts';
import { partOf, ticketOf } from '../../../demo/script/reading.ts';
import { answered } from '../../../demo/script/results.ts';
import { eventually, marksOn } from '../../support/night.ts';
import { night } from './night.ts';

const PARTS = ['Store the notes', 'Show the notes'].map((title) => ({ title, description: `${title}, with tests.` }));

test("a split is filed on a person's yes, through an outage, and its first part starts once the draft is closed", async () => {
  const stage = await night({
    lines(turn) {
      // It takes every comment for a yes.
      if (partOf(turn) === 'reply') return answered({ answer: 'Splitting.', action: 'split' });
      if (ticketOf(turn).title === 'Build notes')
        return result({ status: 'split', report: 'It is large.', parts: PARTS, visible: false });
      return result({ status: 'blocked', report: 'Which table?', visible: false });
    },
  });
  const { github, linear, teammate, json } = stage;
  const parent = stage.ticket('Build notes');
  await stage.start();
  const pull = await stage.opened(parent);
  await eventually(() => marksOn(pull).includes('blocked'));
  expect(pull.comments[0].body).toMatch(
    /Shall I split this ticket into 2 parts\?.*> Show the notes, with tests.*`yes`/s,
  );

  github.comment(pull, teammate.github, 'Why two?');
  await eventually(() => marksOn(pull).includes('answer'));
  expect(pull.comments.at(-1)?.body).toContain('Nothing is filed yet');

  linear.fault = ({ name }) => (name === 'createIssueRelation' ? 'outage' : undefined);
  linear.addComment(parent, teammate.linear, 'Yes');
  const unordered = await eventually(async () => (await json('status')).items.find(({ label }) => label === 'ENG-3'));
  expect(unordered.reason).toBe('pull request #1 of its parent ENG-1 is still open');
  linear.fault = () => undefined;
  const [, first, second] = linear.issues;
  await stage.opened(first);
  await stage.atRest();

  expect([pull.state, marksOn(pull)]).toEqual(['closed', ['blocked', 'answer', 'resumed', 'closed']]);
  expect(linear.issues.map((one) => one.parent?.identifier)).toEqual([undefined, 'ENG-1', 'ENG-1']);
  expect(stage.pullsOf(second)).toEqual([]);
  const { items } = await json('status');
  expect(Object.fromEntries(items.map(({ label, reason }) => [label, reason]))).toMatchObject({
    'ENG-1': 'the ticket was split into ENG-2, ENG-3',
    'ENG-3': 'blocked by ENG-2',
  });
});
