import { expect, test } from 'vitest';
import { DISK_FULL } from '../../lib/plan/disk.ts';
import { activityAfter, latestActivity, recordActivity } from '../../lib/store/activity.ts';
import {
  addSpend,
  addToInbox,
  beginJob,
  endJob,
  spendOf,
  spentToday,
  takeInbox,
  totalSpend,
} from '../../lib/store/jobs.ts';
import { readRecords, saveResult } from '../../lib/store/records.ts';
import { addMessage, addTask } from '../../lib/store/tasks.ts';
import { authorizeToken, createToken, revokeToken } from '../../lib/store/tokens.ts';
import { trialRecords } from '../../lib/store/trials.ts';
import { setSession, useWorktree, worktreeRows } from '../../lib/store/worktrees.ts';
import { TaskTracker } from '../../lib/trackers/tasks/tracker.ts';
import { scratch } from '../support/scratch.ts';
import { ME, open, review } from './fixture.ts';

test('a ticket has one worker at a time, whoever asks', () => {
  const dir = scratch();
  const [gate, tick] = [open(dir), open(dir)];
  expect([beginJob(gate, { id: 'a', job: review }, ME), beginJob(tick, { id: 'b', job: review }, ME)]).toEqual([
    true,
    false,
  ]);
  expect(beginJob(tick, { id: 'c', job: { ...review, key: 'ENG-2' } }, ME)).toBe(true);
  endJob(gate, { id: 'a', job: review }, 'done', null);
  expect(beginJob(tick, { id: 'b', job: review }, ME)).toBe(true);
});

test('a trial that fails or fills the disk has used an attempt, and one that gave way has not', () => {
  const store = open();
  const job = { kind: 'trial', base: 'base', pulls: [], digest: 'same' } as const;
  const ends = [
    ['failed', 'no git'],
    ['stopped', 'other work needs its slot'],
    ['stopped', `${DISK_FULL}: ENOSPC`],
  ] as const;
  for (const [outcome, error] of ends) {
    beginJob(store, { id: error, job }, ME);
    endJob(store, { id: error, job }, outcome, error);
  }
  expect(trialRecords(store).failures).toMatchObject({ digest: 'same', count: 2 });
});

test('a job ends once, and its result is kept until one is done', () => {
  const store = open();
  const end = (id, outcome) => {
    beginJob(store, { id, job: review }, ME);
    endJob(store, { id, job: review }, outcome, 'why');
    return readRecords(store)['ENG-1'];
  };
  saveResult(store, { id: 'a', job: review, value: {} });
  end('a', 'failed');
  end('a', 'cut');
  expect(end('b', 'stopped')).toMatchObject({ failures: 1, interruptions: 0, lastError: 'why', unfinished: review });
  expect(end('c', 'done')).toMatchObject({ failures: 0, lastError: null, unfinished: null });
});

test('spend adds up per ticket and per night', () => {
  const store = open();
  beginJob(store, { id: 'a', job: review }, ME);
  for (const usd of [0.5, 0.25]) addSpend(store, 'a', 'ENG-1', usd, { input: 10, output: 1 });
  expect(totalSpend(spendOf(store, ['ENG-1']))).toEqual({ costUsd: 0.75, inputTokens: 20, outputTokens: 2 });
  expect([spentToday(store), readRecords(store)['ENG-1']?.spentUsd]).toEqual([0.75, 0.75]);
});

test('what is handed in is taken once, in order', () => {
  const store = open();
  for (const text of ['stop', 'go on']) addToInbox(store, 'a', text);
  expect([takeInbox(store, 'b'), takeInbox(store, 'a'), takeInbox(store, 'a')]).toEqual([[], ['stop', 'go on'], []]);
});

test("activity is read by ticket, and a tool's output is not what a job is doing", () => {
  const store = open();
  beginJob(store, { id: 'a', job: review }, ME);
  recordActivity(store, 'a', { type: 'step', text: 'reading' });
  recordActivity(store, 'a', { type: 'tool-result', id: '1', text: 'ok', isError: false });
  recordActivity(store, 'other', { type: 'step', text: 'elsewhere' });
  expect([activityAfter(store, 0, 9, 'ENG-1').length, activityAfter(store, 0, 9).length]).toEqual([2, 3]);
  expect(latestActivity(store, 'a')?.activity).toEqual({ type: 'step', text: 'reading' });
});

test('using a worktree again keeps its session', () => {
  const store = open();
  useWorktree(store, 'eng-1', 'ENG-1', 'fix');
  setSession(store, 'eng-1', 'session', 2);
  useWorktree(store, 'eng-1', 'ENG-1', 'fix');
  expect(worktreeRows(store)).toMatchObject([{ session: 'session', sessionCost: 2 }]);
});

test('a message on a task is owed one answer, and a follow-up is filed once', async () => {
  const store = open();
  const tasks = new TaskTracker(store);
  const key = addTask(store, 'Fix $(the) ../cart');
  addMessage(store, key, 'Why?');
  const [comment] = (await tasks.probe({ openKeys: [] })).unanswered;
  for (const text of ['Because', 'Again']) await tasks.answer(comment, text);
  expect(await tasks.read(key)).toMatchObject({
    branch: expect.stringMatching(/^task\/\w{6}-fix-the-cart$/),
    unanswered: [],
    thread: [{ body: 'Why?' }, { body: 'Because' }],
  });
  expect(await tasks.file('item 1', 'More', 'Why')).toEqual(await tasks.file('item 1', 'More', 'Why'));
  expect((await tasks.probe({ openKeys: [] })).tickets).toHaveLength(2);
});

test('a token works until it expires or is revoked, and is not stored', () => {
  const store = open();
  const { id, token } = createToken(store, 'laptop', ['read'], null);
  expect(authorizeToken(store, token)).toEqual(['read']);
  expect(JSON.stringify(store.all('SELECT * FROM tokens'))).not.toContain(token);
  revokeToken(store, id);
  expect(authorizeToken(store, token)).toBeUndefined();
  expect(authorizeToken(store, createToken(store, 'old', ['*'], 1).token)).toBeUndefined();
});
