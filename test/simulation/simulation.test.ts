import { expect, test } from 'vitest';
import { load, loadFiles } from '../config/load.ts';
import { filesOf } from './repositories.ts';
import { runNight } from './run.ts';

const NIGHTS = 150;
/** Few nights take a ticket away between its claim and its pull request. This one does. */
const NIGHT_WITH_RELEASE = 383;
const NIGHTS_OF_SEVERAL = 50;

test(`${NIGHTS} random nights keep every promise and come to rest`, async () => {
  const config = load('LO_UI_PATHS=*.css\nLO_NOTIFY_COMMAND=true');
  const happened = new Set<string>();
  for (let seed = 1; seed <= NIGHTS; seed++) await runNight(seed, config, happened);
  await runNight(NIGHT_WITH_RELEASE, config, happened);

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
});

test(`so do ${NIGHTS_OF_SEVERAL} nights on three repositories and two teams`, async () => {
  const configs = ['', 'shop'].map((byDefault) => loadFiles(filesOf(byDefault)));
  const happened = new Set<string>();
  for (let seed = 1; seed <= NIGHTS_OF_SEVERAL; seed++) await runNight(seed, configs[seed % 2], happened);

  const rules = ['label', 'line', 'two labels', 'two lines', 'parent', 'project', 'team', 'default', 'answer'];
  const actions = ['ask-repository', 'choose-repository', 'link-companions', 'desk', 'reply', 'release', 'move-ticket'];
  expect([...happened]).toEqual(expect.arrayContaining([...actions, ...rules.map((rule) => `by ${rule}`)]));
});
