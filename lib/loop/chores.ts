import { isOnPull, type TicketComment, type UnansweredComment } from '../domain/comment.ts';
import { renderChecklist } from '../github/body.ts';
import { editSections, reactOnPull } from '../github/writes.ts';
import { block, promptText, spoken } from '../jobs/prompts.ts';
import type { Services } from '../jobs/services.ts';
import { worktreeAt } from '../jobs/workplace.ts';
import type { Chore } from '../plan/actions.ts';
import { CLEAN_SLATE } from '../plan/outcome.ts';
import { markDone } from '../store/facts.ts';
import { askToStop, handIn } from '../store/jobs.ts';
import { updateRecord } from '../store/records.ts';
import { keepWorktree } from '../store/worktrees.ts';
import { paragraphs } from '../text/markdown.ts';
import { moveTicket, reactOnTicket } from '../trackers/linear/writes.ts';
import { promote, redraft } from './flips.ts';
import { notify } from './notify.ts';
import { park, resume } from './park.ts';

export async function doChore(services: Services, chore: Chore): Promise<void> {
  const record = (): void => {
    if (chore.once) markDone(services.store, chore.once);
  };
  // Neither a reset of the attempts nor an alert can be looked for afterwards, so these happen at most once.
  if (chore.kind === 'see' || chore.kind === 'notify') record();
  await perform(services, chore);
  record();
}

// What needs git or a shell is loaded when it is needed, so that an idle gate stays small.
async function perform(services: Services, chore: Chore): Promise<void> {
  const { config, store, github, linear } = services;
  switch (chore.kind) {
    case 'see':
      return see(services, chore.key, chore.note);
    case 'hand-in': {
      const comment = block('comment', services.redact(spoken(chore.note)));
      return handIn(store, chore.jobId, paragraphs(promptText(config, 'hand-in'), comment));
    }
    case 'stop':
      return askToStop(store, chore.jobId, chore.reason);
    case 'promote':
      return promote(services, chore.pr);
    case 'redraft':
      return redraft(services, chore.pr);
    case 'describe':
      return editSections(github, chore.pr, () => renderChecklist(chore.checklist));
    case 'park':
      return park(services, chore);
    case 'resume':
      return resume(services, chore.key, chore.pr);
    case 'move-ticket':
      return linear ? moveTicket(linear, chore.key, chore.to) : undefined;
    case 'notify':
      return notify(services, chore.alert);
    case 'clean':
      return clean(services, chore.folder);
  }
}

/** A person has spoken, which gives the ticket a fresh start. */
async function see({ store, github, linear }: Services, key: string, note: UnansweredComment): Promise<void> {
  for (const one of new Set([key, (note as TicketComment).key ?? key])) {
    updateRecord(store, one, ({ hold }) => {
      const isLifted = hold && ['parked', 'cancelled'].includes(hold.kind) && note.createdAt > hold.at - CLOCK_SLACK_MS;
      return { ...CLEAN_SLATE, hold: isLifted ? null : hold };
    });
  }
  if (isOnPull(note)) await reactOnPull(github, note);
  else if (linear && note.place !== 'chat') await reactOnTicket(linear, note);
}

/** GitHub's times are cut to whole seconds, and its clock is not ours. */
const CLOCK_SLACK_MS = 2_000;

async function clean(services: Services, folder: string): Promise<void> {
  let isRemoved = false;
  try {
    isRemoved = await worktreeAt(services, folder).remove();
  } finally {
    // One that git cannot read may hold work too.
    if (!isRemoved) keepWorktree(services.store, folder);
  }
}
