import type { Marker } from '../../lib/domain/pull.ts';
import type { Job } from '../../lib/plan/actions.ts';
import { folderOf } from '../../lib/plan/folder.ts';
import { historyOf } from '../../lib/plan/history.ts';
import { steering } from '../../lib/plan/pull-case.ts';
import { draft } from '../plan/worlds.ts';
import type { Night, SimPull, Writes } from './night.ts';

export function openDraft(night: Night, { key, label }: Job): SimPull {
  const number = night.pulls.length + 1;
  const { now, local } = night.world;
  const origin = { key, label, assignee: 'ada', since: now };
  const flags = { unfixed: false, conflicts: false, green: false, owed: false, halted: false, overruled: false };
  const pull: SimPull = {
    ...draft({ number, origin, head: night.id('commit'), createdAt: now, markers: [], checks: [] }),
    truth: { ...flags, announced: false, vouched: new Set(), looks: 0, pictured: 0, ciRepairs: 0 },
  };
  night.pulls.push(pull);
  local.worktrees.push({ folder: folderOf(pull.branch), key, kept: false });
  return pull;
}

/** A model's turn on a pull request as it stands now. It changes nothing, and gives the writes that follow. */
export function turn(night: Night, job: Job, pull: SimPull): Writes {
  const { truth, head: from } = pull;
  const { looks } = truth;
  const post = (facts: Marker) =>
    night.post(pull, { ...facts, visible: truth.looks > 0, reshoot: truth.looks > truth.pictured });
  const pushThenPost = (facts: Marker, effect: () => void): Writes => {
    const pushed = { from: undefined as string | undefined, head: '' };
    const push = () => {
      // Whatever a person pushed meanwhile is merged in, and nobody has reviewed that.
      pushed.from = pull.head === from ? from : undefined;
      pushed.head = night.push(pull);
      if (job.kind !== 'author' && pushed.from && truth.vouched.has(from)) truth.vouched.add(pushed.head);
      effect();
    };
    return [push, () => post({ ...facts, ...pushed })];
  };

  switch (job.kind) {
    case 'author':
      if (night.mishap(0.08)) return [() => post({ kind: 'blocked' })];
      return pushThenPost({ kind: 'work' }, () => Object.assign(truth, { owed: false, ciRepairs: 0 }));
    case 'fix':
      return pushThenPost({ kind: 'fix' }, () => Object.assign(truth, { unfixed: false }));
    case 'repair': {
      const mend = () => Object.assign(truth, job.cause === 'conflict' && { conflicts: false });
      const [push, announce] = pushThenPost({ kind: 'repair', cause: job.cause }, mend);
      const count = () => {
        announce!();
        if (job.cause === 'ci') truth.ciRepairs++;
      };
      return [push!, count];
    }
    case 'review': {
      const findings = night.below(2);
      const publish = () => {
        Object.assign(truth, { vouched: new Set([from]), unfixed: findings > 0 });
        post({ kind: 'review', head: from, findings });
      };
      return [publish];
    }
    case 'screenshot': {
      const failed = night.mishap(0.2);
      const publish = () => {
        if (!failed) truth.pictured = looks;
        night.post(pull, { kind: 'screenshot', head: from, failed });
      };
      return [publish];
    }
    default:
      return reply(night, pull);
  }
}

function reply(night: Night, pull: SimPull): Writes {
  const { key } = pull.origin;
  const { remote, policy } = night.world;
  const { draftToggles } = pull;
  const isChange = () => pull.state === 'open' && night.chance(0.3);
  const writes: Writes = pull.unanswered.map(({ id }) => {
    const owes = isChange();
    return () => night.post(pull, { kind: 'answer', acks: [id], owes, draftToggles });
  });
  const said = remote.unanswered.filter((note) => note.key === key);
  const onTicket = steering(pull, night.ticket(key), said, policy);
  const { halt, knownToggles } = historyOf(pull);
  const owes = isChange();
  if (onTicket.length > 0 && (owes || halt || draftToggles > knownToggles)) {
    writes.push(() => night.post(pull, { kind: 'resumed', owes, draftToggles }));
  }
  return [...writes, ...onTicket.map((note) => () => night.answerOnTicket(note))];
}
