import assert from 'node:assert';
import type { Job } from '../../lib/plan/actions.ts';
import { type Outcome, tally } from '../../lib/plan/outcome.ts';
import { openDraft, turn } from './jobs.ts';
import type { Night, Worker } from './night.ts';

function* carryOut(night: Night, job: Job): Generator<void, 'done' | 'failed' | 'cut'> {
  if (job.kind === 'desk') {
    yield;
    if (night.hopeless.has(job.note.key)) return 'failed';
    night.answerOnTicket(job.note);
    return 'done';
  }
  const ticket = night.ticket(job.key);
  const isResumed = JSON.stringify(night.record(job.key).unfinished) === JSON.stringify(job);
  let writes = isResumed ? night.results.get(job.key) : undefined;
  if (!writes) {
    let pull = night.pull(job.pr);
    if (!pull) {
      Object.assign(ticket, { columnKind: 'working', claimed: true });
      yield;
      assert(!night.openPull(job.key), 'a second pull request was opened for one ticket');
      pull = openDraft(night, job);
      yield;
    }
    if (job.kind === 'author') ticket.claimed = false;
    writes = turn(night, job, pull);
    assert(writes.length > 0, 'a reply was started with nothing to answer');
    yield;
    if (night.hopeless.has(job.key) || night.mishap(0.1)) return 'failed';
    night.saveResult(job, writes);
  }
  while (writes.length > 0) {
    yield;
    writes.shift()!();
  }
  yield;
  return 'done';
}

export function startWorker(night: Night, job: Job): void {
  const steps = carryOut(night, job);
  night.workers.push({ id: night.id('job'), job, steps, startedAt: night.world.now, rssBytes: 0, stopping: false });
  steps.next();
}

export function endWorker(night: Night, worker: Worker, outcome: Outcome): void {
  const { key, kind } = worker.job;
  night.diary.push(`${key} ${kind} ends ${outcome}`);
  night.workers.splice(night.workers.indexOf(worker), 1);
  Object.assign(night.record(key), tally(night.record(key), outcome, outcome, night.world.now));
  if (outcome === 'failed') night.failedInARow.set(key, (night.failedInARow.get(key) ?? 0) + 1);
  if (outcome !== 'done') return;
  night.failedInARow.delete(key);
  night.dropResult(key);
}

export function letWorkersWork(night: Night): void {
  for (const worker of [...night.workers]) {
    let outcome: Outcome | undefined = worker.stopping ? 'stopped' : undefined;
    while (!outcome && !night.mishap(0.12)) {
      if (night.world.unreadable || night.mishap(0.03)) outcome = 'cut';
      else outcome = worker.steps.next().value || undefined;
    }
    if (outcome) endWorker(night, worker, outcome);
  }
}
