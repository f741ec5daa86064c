import type { Local, RunningJob } from '../domain/world.ts';
import { HOUR_MS } from '../plan/comments.ts';
import { FRESH_RECORD } from '../plan/records.ts';
import { tallyCorrections } from './corrections.ts';
import { doneKeys } from './done.ts';
import { modelPause, pushBlocks, quota, userPause } from './facts.ts';
import { type JobRow, jobsSince, runningJobs, spentToday } from './jobs.ts';
import { heldLocks } from './locks.ts';
import { panelRecords } from './panels.ts';
import { readRecords } from './records.ts';
import type { Store } from './store.ts';
import { trialRecords } from './trials.ts';
import { worktreeRows } from './worktrees.ts';

const ATTACH = 'attach:';

export const attachLock = (store: Store, key: string): string => store.scoped(ATTACH + key);

/**
 * The store's part of one repository's world. A probe passes the running jobs and the worktree folders that its runner found.
 * Jobs are read before records: one that ends in between then still counts as running, and is not started again.
 */
export function readLocal(store: Store, running = unendedJobs(store), folders: string[] = []): Local {
  const records = readRecords(store);
  for (const lock of heldLocks(store).filter((name) => name.startsWith(attachLock(store, '')))) {
    const key = lock.slice(attachLock(store, '').length);
    records[key] = { ...(records[key] ?? FRESH_RECORD), hold: { kind: 'attached', at: Date.now() } };
  }
  const rows = new Map(worktreeRows(store).map((row) => [row.folder, row]));
  return {
    running: running.filter(({ scope = '' }) => scope === store.scope),
    records,
    done: doneKeys(store),
    worktrees: folders.map((folder) => {
      return { folder, key: rows.get(folder)?.key ?? null, kept: Boolean(rows.get(folder)?.kept) };
    }),
    paused: userPause.read(store) ?? false,
    pause: modelPause.read(store) ?? null,
    quota: quota.read(store) ?? null,
    pushBlocks: pushBlocks.read(store) ?? {},
    spentTodayUsd: spentToday(store),
    repliedOn: readReplies(store),
    corrections: tallyCorrections(store),
    panels: panelRecords.read(store),
    trials: trialRecords(store),
  };
}

export function toRunningJob({ id, job, scope, machine, startedAt, stop }: JobRow, rssBytes = 0): RunningJob {
  return { id, job, scope, machine: machine ?? undefined, startedAt, rssBytes, stopping: stop !== null };
}

function unendedJobs(store: Store): RunningJob[] {
  return runningJobs(store).map((row) => toRunningJob(row));
}

function readReplies(store: Store): string[] {
  return jobsSince(store, Date.now() - HOUR_MS).flatMap(({ job, outcome, scope }) => {
    if (outcome !== 'done' || scope !== store.scope) return [];
    if (job.kind === 'desk') return [job.comment.key];
    return job.kind === 'reply' ? [job.key] : [];
  });
}
