import { expect, test } from 'vitest';
import { blocksOf, partOf } from '../../../demo/script/reading.ts';
import { night } from '../../support/night.ts';
import { seedMark, seedPull } from '../../support/seed.ts';

test("the reviewer gets the author's question beside its answer", async () => {
  const stage = await night();
  const { issue, pull } = seedPull(stage, 'Write a note', { state: 'opened' });
  const question = 'Should it be (a) in English or (b) in Dutch?';
  seedMark(stage, pull, { kind: 'blocked', details: { question } });
  stage.linear.addComment(issue, stage.teammate.linear, '(b)');
  await stage.start();
  await stage.ready(issue);

  const [asked] = blocksOf(stage.model.turns.find((turn) => partOf(turn) === 'review')!, 'questions');
  expect(asked).toContain(`The author asked: ${question}`);
  expect(asked).toMatch(/Answer by Sam, .*\n +\(b\)$/);
});
