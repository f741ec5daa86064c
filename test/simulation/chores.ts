import { isOnPull, type TicketComment } from '../../lib/domain/comment.ts';
import { FRESH_RECORD } from '../../lib/domain/world.ts';
import type { Chore } from '../../lib/plan/actions.ts';
import { checklistDigest } from '../../lib/plan/evidence.ts';
import type { Night, SimPull } from './night.ts';

function announceThenFlip(night: Night, pull: SimPull, chore: Chore): void {
  const cause = chore.kind === 'redraft' ? chore.cause : undefined;
  night.post(pull, { kind: cause ? 'draft' : 'ready', cause, head: pull.head, draftToggles: pull.draftToggles });
  pull.truth.announced = true;
  if (!night.mishap(0.1)) night.flip(pull);
}

export function doChore(night: Night, chore: Chore): void {
  const { local, now } = night.world;
  const pull = night.pull(chore.pr)!;
  if (chore.once) local.done.push(chore.once);
  switch (chore.kind) {
    case 'see':
      night.forgive(chore.key);
      night.record((chore.note as TicketComment).key ?? chore.key).hold = null;
      break;
    case 'stop':
      night.workers.find(({ id }) => id === chore.jobId)!.stopping = true;
      break;
    case 'promote':
    case 'redraft':
      announceThenFlip(night, pull, chore);
      break;
    case 'describe':
      pull.checklist = checklistDigest(chore.checklist);
      break;
    case 'park': {
      for (const note of chore.notes) if (!isOnPull(note)) night.answerOnTicket(note);
      if (pull) night.post(pull, { kind: 'parked', acks: chore.notes.filter(isOnPull).map(({ id }) => id) });
      const hold = pull || chore.key === 'desk' ? null : ({ kind: 'parked', at: now } as const);
      local.records[chore.key] = { ...FRESH_RECORD, hold };
      night.forgive(chore.key);
      night.dropResult(chore.key);
      break;
    }
    case 'resume':
      night.post(pull, { kind: 'resumed', draftToggles: pull.draftToggles });
      night.record(chore.key).retry = false;
      break;
    case 'move-ticket':
      night.ticket(chore.key).columnKind = chore.to;
      break;
    case 'clean':
      local.worktrees = local.worktrees.filter(({ folder }) => folder !== chore.folder);
      break;
  }
}
