import { expect, test } from 'vitest';
import { Skipped } from '../../lib/domain/errors.ts';
import { conflictsAmong } from '../../lib/workspace/scratch-merges.ts';
import { fixture } from './fixture.ts';

test('a pull request whose branch went before this clone ever had it stops the search, and is no failure', async () => {
  const { clone } = await fixture();
  const pulls = [
    { pr: 1, branch: 'main', head: await clone.fetch() },
    { pr: 2, branch: 'deleted', head: 'a'.repeat(40) },
  ];
  const error = await conflictsAmong(clone, pulls).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(Skipped);
  expect(error.message).toMatch(/^#2 /);
});
