import { existsSync, readdirSync } from 'node:fs';
import { layoutOf, tagPrefix } from '../config/layout.ts';
import { FRESH_RECORD, type Local, type RunningJob } from '../domain/world.ts';
import { liveHolder } from '../jobs/exclusively.ts';
import { isAlive } from '../machine/identity.ts';
import { taggedProcesses } from '../machine/tagged.ts';
import { HOUR_MS } from '../plan/reply-cap.ts';
import { doneKeys, modelPause, quota, userPause } from '../store/facts.ts';
import { jobsSince, runningJobs, spentToday } from '../store/jobs.ts';
import { lockNames } from '../store/locks.ts';
import { readRecords } from '../store/records.ts';
import type { Store } from '../store/store.ts';
import { worktreeRows } from '../store/worktrees.ts';

const ATTACH = 'attach:';

export const attachLock = (key: string): string => ATTACH + key;

export async function readLocal(stateDir: string, store: Store): Promise<Local> {
  // Jobs before records: a job that ends in between then still counts as running, and is not started again.
  const running = await readRunning(stateDir, store);
  const records = readRecords(store);
  for (const lock of lockNames(store).filter((name) => name.startsWith(ATTACH) && liveHolder(store, name))) {
    const key = lock.slice(ATTACH.length);
    records[key] = { ...(records[key] ?? FRESH_RECORD), hold: { kind: 'attached', at: Date.now() } };
  }
  return {
    running,
    records,
    done: doneKeys(store),
    worktrees: readWorktrees(stateDir, store),
    paused: userPause.read(store) ?? false,
    pause: modelPause.read(store) ?? null,
    quota: quota.read(store) ?? null,
    spentTodayUsd: spentToday(store),
    repliedOn: readReplies(store),
  };
}

function readReplies(store: Store): string[] {
  return jobsSince(store, Date.now() - HOUR_MS).flatMap(({ job, outcome }) => {
    if (outcome !== 'done') return [];
    if (job.kind === 'desk') return [job.note.key];
    return job.kind === 'reply' ? [job.key] : [];
  });
}

async function readRunning(stateDir: string, store: Store): Promise<RunningJob[]> {
  const jobs = runningJobs(store).filter(({ process }) => isAlive(process));
  const prefix = tagPrefix(stateDir);
  const processes = jobs.length > 0 ? await taggedProcesses(prefix) : [];
  return jobs.map(({ id, job, startedAt, stop }) => {
    const own = processes.filter(({ tag }) => tag === prefix + id);
    return { id, job, startedAt, stopping: stop !== null, rssBytes: own.reduce((sum, one) => sum + one.rssBytes, 0) };
  });
}

function readWorktrees(stateDir: string, store: Store): Local['worktrees'] {
  const dir = layoutOf(stateDir).worktrees;
  const entries = existsSync(dir) ? readdirSync(dir, { withFileTypes: true }) : [];
  const rows = new Map(worktreeRows(store).map((row) => [row.folder, row]));
  return entries
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => ({ folder: name, key: rows.get(name)?.key ?? null, kept: Boolean(rows.get(name)?.kept) }));
}
