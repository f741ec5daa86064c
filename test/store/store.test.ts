import { readdirSync, rmSync, statSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { identify } from '../../lib/machine/identity.ts';
import { activityAfter, recordActivity } from '../../lib/store/activity.ts';
import { doneKeys, markDone, pruneDone } from '../../lib/store/done.ts';
import { beginJob, endJob, jobsSince } from '../../lib/store/jobs.ts';
import { liveHolder, releaseLock, takeLock, thisProcess } from '../../lib/store/locks.ts';
import { ACTIVITY_KEPT, HISTORY_MS, prune } from '../../lib/store/prune.ts';
import { readRecords, updateRecord } from '../../lib/store/records.ts';
import { Store, storeFile } from '../../lib/store/store.ts';
import { keepWorktree, useWorktree, worktreeRows } from '../../lib/store/worktrees.ts';
import { scratch } from '../support/scratch.ts';
import { ME, open, review } from './fixture.ts';

test('a lock names its holder, passes on when that has died, and is released only by it', () => {
  const dir = scratch();
  const [first, second] = [open(dir), open(dir)];
  const plant = (holder) => first.run("INSERT OR REPLACE INTO locks VALUES ('gate', ?)", JSON.stringify(holder));
  const parent = identify(process.ppid);
  plant(parent);
  releaseLock(second, 'gate');
  expect(takeLock(second, 'gate')).toEqual(parent);

  // The pid is in use, but by a later process.
  plant({ ...parent, started: 'earlier' });
  expect(takeLock(second, 'gate')).toBeUndefined();
  expect(liveHolder(first, 'gate')).toEqual(thisProcess);
  releaseLock(second, 'gate');
  expect(liveHolder(first, 'gate')).toBeUndefined();
});

test('a store that is deleted, folder and all, is made anew and followed by everyone', () => {
  const dir = scratch();
  const [gate, worker] = [open(dir), open(dir)];
  worker.onReplaced = () => beginJob(worker, { id: 'a', job: review }, ME);
  markDone(gate, 'before');
  rmSync(dir, { recursive: true });
  markDone(gate, 'after');
  expect(doneKeys(worker)).toEqual(['after']);
  expect(beginJob(gate, { id: 'b', job: review }, ME)).toBe(false);
});

test('a transaction that throws leaves nothing', () => {
  const store = open();
  const work = () => {
    markDone(store, 'half');
    throw new Error('cut short');
  };
  expect(() => store.transaction(work)).toThrow('cut short');
  expect(doneKeys(store)).toEqual([]);
});

test('only its owner can read it, and looking makes none', () => {
  const dir = scratch();
  expect(doneKeys(Store.peek(dir))).toEqual([]);
  expect(readdirSync(dir)).toEqual([]);
  open(dir);
  expect(statSync(storeFile(dir)).mode & 0o777).toBe(0o600);
});

test('pruning forgets old history, and keeps what is running, held or unpushed', () => {
  const store = open();
  const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() - HISTORY_MS - 1_000);
  onTestFinished(() => clock.mockRestore());
  for (const key of ['old', 'old, but needed']) markDone(store, key);
  beginJob(store, { id: 'ended', job: review }, ME);
  endJob(store, { id: 'ended', job: review }, 'done', null);
  beginJob(store, { id: 'running', job: review }, ME);
  updateRecord(store, 'held', () => ({ lastEndedAt: Date.now(), hold: { kind: 'paused', at: 1 } }));
  useWorktree(store, 'gone', 'ENG-1', 'a');
  keepWorktree(store, 'unpushed');
  clock.mockRestore();
  markDone(store, 'new');

  prune(store);
  pruneDone(store, ['old, but needed']);
  expect(doneKeys(store).sort()).toEqual(['new', 'old, but needed']);
  expect(jobsSince(store, 0).map(({ id }) => id)).toEqual(['running']);
  expect(Object.keys(readRecords(store))).toEqual(['held']);
  expect(worktreeRows(store).map(({ folder }) => folder)).toEqual(['unpushed']);
});

test('pruning caps the activity', () => {
  const store = open();
  for (const text of ['oldest', 'kept']) recordActivity(store, 'a', { type: 'step', text });
  store.run(`INSERT INTO activity VALUES (?, 'a', 0, '{}')`, ACTIVITY_KEPT + 1);
  prune(store);
  expect(activityAfter(store, 0, 10).map(({ id }) => id)).toEqual([2, ACTIVITY_KEPT + 1]);
});
