import { expect, test } from 'vitest';
import { load } from '../config/load.ts';
import { runNight } from './run.ts';

const NIGHTS = 250;

test(`${NIGHTS} random nights keep every promise and come to rest`, async () => {
  const config = load('LO_UI_PATHS=*.css\nLO_NOTIFY_COMMAND=true');
  const happened = new Set<string>();
  for (let seed = 1; seed <= NIGHTS; seed++) await runNight(seed, config, happened);

  const jobs = [
    'author',
    'review',
    'recheck',
    'check',
    'fix',
    'advice',
    'repair',
    'screenshot',
    'reply',
    'desk',
    'propose-rules',
    'trial',
  ];
  const finalChores = ['promote', 'redraft', 'park', 'give-up', 'release', 'dispute', 'waive', 'ask-about-edit'];
  const chores = ['see', 'hand-in', 'stop', 'describe', 'rerun', 'resume', 'move-ticket', 'notify', 'clean'];
  const manners = ['acknowledge', 'resolve-threads', 'ask-reviews', 'tell-ticket', 'tell-halt', 'close'];
  const stacks = ['retarget', 'restore', 'ask-about-rejection'];
  expect(happened).toEqual(new Set([...manners, ...stacks, ...jobs, ...finalChores, ...chores]));
}, 600_000);
