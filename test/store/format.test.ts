import { readFileSync } from 'node:fs';
import Database from 'libsql';
import { expect, test } from 'vitest';
import { activityAfter } from '../../lib/store/activity.ts';
import { doneKeys } from '../../lib/store/done.ts';
import { modelPause } from '../../lib/store/facts.ts';
import { filedSince } from '../../lib/store/filed.ts';
import { runningJobs, takeInbox } from '../../lib/store/jobs.ts';
import { readRecords, savedResult } from '../../lib/store/records.ts';
import { type Store, storeFile } from '../../lib/store/store.ts';
import { authorizeToken } from '../../lib/store/tokens.ts';
import { worktreeRows } from '../../lib/store/worktrees.ts';
import { TaskTracker } from '../../lib/trackers/tasks/tracker.ts';
import { scratch } from '../support/scratch.ts';
import { ME, open, review } from './fixture.ts';

function openFormat1() {
  const dir = scratch();
  const file = new Database(storeFile(dir));
  file.exec(readFileSync(new URL('format-1.sql', import.meta.url), 'utf8'));
  file.close();
  return open(dir);
}

test('a store of format 1 opens whole', async () => {
  const store = openFormat1();
  expect(modelPause.read(store)).toEqual({ cause: 'usage', since: 1000, until: 2000 });
  expect(store.all('SELECT * FROM locks')).toEqual([{ name: 'gate', process: JSON.stringify(ME) }]);
  expect(doneKeys(store)).toEqual(['see:123']);
  expect(readRecords(store)).toMatchObject({
    'ENG-1': { failures: 2, interruptions: 1, hold: { kind: 'paused' }, unfinished: review },
  });
  expect(savedResult(store, 'ENG-1')).toEqual({ id: 'job-1', job: review, value: { findings: [] } });
  expect(worktreeRows(store)).toMatchObject([{ branch: 'ada/eng-1', kept: 1, session: 'session-1', sessionCost: 1.5 }]);
  expect(runningJobs(store)).toMatchObject([{ job: review, process: ME, costUsd: 1.5, outputTokens: 30 }]);
  expect(takeInbox(store, 'job-1')).toEqual(['Stop, wrong approach']);
  expect(activityAfter(store, 0, 9)).toMatchObject([{ activity: { text: 'reviewing' } }]);
  expect(await new TaskTracker(store).read('TASK-ABC123')).toMatchObject({
    title: 'Fix the cart',
    unanswered: [{ body: 'Why?' }],
  });
  expect(filedSince(store, 0)).toEqual([{ label: 'ENG-2', title: 'Follow up', url: null, pr: 1 }]);
  expect(authorizeToken(store, 'lo_pat_example')).toEqual(['read']);
});

test('it ends up with the tables of a new one, so no released step was edited', () => {
  const schema = (store: Store) =>
    store.all<{ sql: string }>('SELECT sql FROM sqlite_schema ORDER BY name').map(({ sql }) => sql?.replace(/\s/g, ''));
  expect(schema(openFormat1())).toEqual(schema(open()));
});
