import { expect, test } from 'vitest';
import { runNight } from './run.ts';

const NIGHTS = 2_000;

test(`${NIGHTS} random nights keep every promise and come to rest`, () => {
  const happened = new Set<string>();
  for (let seed = 1; seed <= NIGHTS; seed++) runNight(seed, happened);

  const jobs = ['author', 'review', 'fix', 'repair', 'screenshot', 'reply', 'desk'];
  const chores = ['see', 'hand-in', 'stop', 'promote', 'redraft', 'describe', 'park', 'resume', 'move-ticket'];
  expect(happened).toEqual(new Set([...jobs, ...chores, 'notify', 'clean']));
});
