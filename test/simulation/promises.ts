import assert from 'node:assert';
import { folderOf } from '../../lib/plan/folder.ts';
import type { Plan } from '../../lib/plan/plan.ts';
import type { Night, SimPull } from './night.ts';

function checkPromotion(night: Night, { truth, head, unanswered, origin }: SimPull): void {
  assert(truth.vouched.has(head), 'promoted a commit that no review covers');
  assert(!truth.unfixed, 'promoted before the fix pass');
  assert(truth.pictured === truth.looks, 'promoted without current pictures');
  assert(!truth.conflicts, 'promoted with a conflict');
  assert(truth.green, 'promoted without green CI');
  assert(!truth.owed, 'promoted with a change owed');
  assert(!truth.halted, 'promoted while blocked or parked');
  assert(unanswered.length === 0, 'promoted with a comment unanswered');
  assert(!night.workers.some(({ job }) => job.key === origin.key), 'promoted under a running agent');
}

/** What must hold for every plan, before it is carried out. */
export function checkPlan(night: Night, { jobs, chores }: Plan): void {
  const { unreadable, policy } = night.world;
  assert(!unreadable || jobs.length + chores.length === 0, 'acted on a world that could not be read');
  const keys = [...night.workers.map(({ job }) => job.key), ...jobs.map(({ key }) => key)];
  assert(new Set(keys).size === keys.length, 'two workers on one ticket');
  assert(keys.length <= policy.maxAgents, 'more workers than slots');

  for (const { key, pr, kind } of [...jobs, ...chores]) {
    const pull = kind === 'author' ? night.openPull(key) : night.pull(pr);
    assert(!pull?.unreadable, 'acted on a pull request that could not be read');
    if (kind === 'promote') checkPromotion(night, pull!);
    if (kind === 'promote' || kind === 'redraft') assert(!pull!.truth.overruled, "undid a person's own move");
    if (kind === 'redraft') {
      const { owed, conflicts, green } = pull!.truth;
      assert(owed || conflicts || !green || pull!.markers.some(({ owes }) => owes), 'a sound one went back to draft');
    }
  }
  for (const job of jobs) {
    const isForgiven = chores.some(({ kind, key }) => kind === 'see' && key === job.key);
    assert((night.failedInARow.get(job.key) ?? 0) < 3 || isForgiven, 'a fourth attempt');
    if (job.kind === 'repair' && job.cause === 'ci' && !night.results.has(job.key)) {
      assert(night.pull(job.pr)!.truth.ciRepairs < 3, 'a fourth repair');
    }
    if (job.kind !== 'desk' && job.kind !== 'reply') assert(!night.isWithdrawn(job.key), 'worked a cancelled ticket');
  }
  for (const chore of chores) {
    if (chore.kind !== 'clean') continue;
    const { number, state } = night.pulls.find(({ branch }) => folderOf(branch) === chore.folder)!;
    const isBusy = night.workers.some(({ job }) => job.key === chore.key) || jobs.some(({ pr }) => pr === number);
    assert(!isBusy && (state !== 'open' || night.isWithdrawn(chore.key)), 'removed a worktree that is in use');
  }
}

/** What must hold once the chores are done. */
export function checkWorkers(night: Night): void {
  if (night.world.unreadable) return;
  for (const { job, startedAt, stopping } of night.workers) {
    if (job.kind === 'reply' || job.kind === 'desk' || stopping) continue;
    const opened = night.pulls.find(({ origin, createdAt }) => origin.key === job.key && createdAt > startedAt);
    assert(((night.pull(job.pr) ?? opened)?.state ?? 'open') === 'open', 'an agent works on a closed pull request');
  }
}

export function checkMorning(night: Night): void {
  for (const [id, isExcused] of night.asked) {
    const answers = night.answers.get(id) ?? 0;
    assert(answers === 1 || (answers === 0 && isExcused()), `a comment got ${answers} answers`);
  }
  for (const { key, columnKind, claimed } of night.world.remote.tickets) {
    if (columnKind === 'cancelled' || columnKind === 'done') continue;
    const pull = night.openPull(key);
    if (!pull) {
      assert(night.record(key).hold || !(columnKind === 'ready' || claimed), 'a ticket was stranded');
    } else if (!pull.truth.halted && !pull.truth.overruled) {
      assert(!pull.truth.owed, 'a promised change was neither pushed nor parked');
      assert(!pull.isDraft, 'a draft was left with nothing to say why');
      assert(pull.truth.green && !pull.truth.conflicts, 'a broken pull request was left ready');
    }
  }
}
