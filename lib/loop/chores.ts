import type { Reaction, UnansweredComment } from '../domain/comment.ts';
import { ServiceError } from '../domain/errors.ts';
import type { Marker } from '../domain/marker.ts';
import { renderChecklist } from '../github/checklist.ts';
import { block, commentText, promptText } from '../jobs/shared/prompts.ts';
import type { Chore } from '../plan/actions.ts';
import { isOnTicket } from '../plan/comments.ts';
import { afterComment } from '../plan/records.ts';
import { afterRefusal, refusalOf, withoutRefusal } from '../plan/refused-chores.ts';
import { markDone } from '../store/done.ts';
import { readRecord, storesWithPark, updateRecord } from '../store/records.ts';
import { keepWorktree } from '../store/worktrees.ts';
import { paragraphs } from '../text/markdown.ts';
import { trackerOf } from '../trackers/tracker.ts';
import { answerDelegation, obeyStop, writePanel } from './agent-chores.ts';
import { askAboutEdit, dispute, giveUp, park, promote, redraft, release, waive } from './final-chores.ts';
import { notify } from './notify.ts';
import { askRepository, chooseRepository, linkCompanions } from './repository-chores.ts';
import { rerun } from './rerun.ts';
import { askReviews, closeDraft, resolveThreads, tellTicket } from './review-chores.ts';
import type { Services } from './services.ts';
import { splitTicket } from './split.ts';
import { askAboutRejection, restore, retarget, withdrawQuestion } from './stack-chores.ts';

/** `version` is the state of the chore's work, if it belongs to any. A refusal is recorded with it. */
export async function doChore(services: Services, chore: Chore, version?: string): Promise<void> {
  const { store, redact } = services;
  const record = (): void => {
    if (chore.once) markDone(store, chore.once);
  };
  if (refusalOf(chore, readRecord(store, chore.key)))
    updateRecord(store, chore.key, (one) => withoutRefusal(one, chore));
  // Nothing shows afterwards whether these two took place, so they are recorded first and happen at most once.
  if (chore.kind === 'see' || chore.kind === 'notify') record();
  try {
    await perform(services, chore);
  } catch (error) {
    if (version && error instanceof ServiceError && error.kind === 'refused') {
      updateRecord(store, chore.key, (one) => afterRefusal(one, chore, version, redact(error.message)));
    }
    throw error;
  }
  record();
}

async function perform(services: Services, chore: Chore): Promise<void> {
  const { config, runner, github, trackers } = services;
  switch (chore.kind) {
    case 'see':
      return see(services, chore.key, chore.comment);
    case 'acknowledge':
      return react(services, chore.comment, 'acknowledged');
    case 'hand-in': {
      const comment = block('comment', services.redact(commentText(chore.comment)));
      return runner.send(chore.jobId, paragraphs(promptText(config, 'hand-in'), comment));
    }
    case 'stop':
      return runner.stop(chore.jobId, chore.reason);
    case 'promote':
      return promote(services, chore);
    case 'rerun':
      return rerun(services, chore);
    case 'redraft':
      return redraft(services, chore);
    case 'park':
      return park(services, chore);
    case 'dispute':
      return dispute(services, chore);
    case 'waive':
      return waive(services, chore);
    case 'ask-about-edit':
      return askAboutEdit(services, chore);
    case 'resolve-threads':
      return resolveThreads(services, chore);
    case 'ask-reviews':
      return askReviews(services, chore);
    case 'tell-ticket':
      return tellTicket(services, chore);
    case 'tell-halt':
      return trackerOf(trackers, chore.key).say(chore.key, chore.occasion, chore.text);
    case 'close':
      return closeDraft(services, chore);
    case 'retarget':
      return retarget(services, chore);
    case 'restore':
      return restore(services, chore);
    case 'ask-about-rejection':
      return askAboutRejection(services, chore);
    case 'withdraw-question':
      return withdrawQuestion(services, chore);
    case 'split':
      return splitTicket(services, chore);
    case 'give-up':
      return giveUp(services, chore);
    case 'release':
      return release(services, chore);
    case 'describe':
      return github.editSections(chore.pr, () => renderChecklist(chore.checklist));
    case 'link-companions':
      return linkCompanions(services, chore);
    case 'ask-repository':
      return askRepository(services, chore);
    case 'choose-repository':
      return chooseRepository(services, chore);
    case 'resume':
      return resume(services, chore.key, chore.pr);
    case 'move-ticket':
      return trackerOf(trackers, chore.key).move(chore.key, chore.to);
    case 'notify':
      return notify(services, chore.alert);
    case 'clean':
      return chore.machine
        ? runner.clean?.(chore.machine, services.policy.repo, chore.folder)
        : clean(services, chore.folder);
    case 'obey-stop':
      return obeyStop(services, chore);
    case 'answer-delegation':
      return answerDelegation(services, chore);
    case 'open-panel':
    case 'update-panel':
      return writePanel(services, chore);
  }
}

/** `key` is whoever will answer. For the desk, the comment's own ticket gets a fresh start too. */
async function see(services: Services, key: string, comment: UnansweredComment): Promise<void> {
  const ticketKey = isOnTicket(comment) ? comment.key : key;
  for (const one of new Set([key, ticketKey])) {
    updateRecord(services.store, one, (record) => afterComment(record, comment));
  }
  // Without a pull request, a ticket's part in another repository never gets the comment that its park asks for.
  for (const store of isOnTicket(comment) ? storesWithPark(services.store, ticketKey) : []) {
    updateRecord(store, ticketKey, (record) => afterComment(record, comment));
  }
  await react(services, comment, 'seen');
}

function react({ github, trackers }: Services, comment: UnansweredComment, reaction: Reaction): Promise<void> {
  return isOnTicket(comment)
    ? trackerOf(trackers, comment.key).react(comment, reaction)
    : github.react(comment, reaction);
}

async function resume({ github, store }: Services, key: string, pr: number): Promise<void> {
  const { markers, draftToggles } = (await github.read(pr)).pull;
  const last = markers.at(-1);
  const isRepeat =
    last?.kind === 'resumed' && last.job === `resume-${markers.length - 1}` && last.draftToggles === draftToggles;
  const marker: Marker = { kind: 'resumed', job: `resume-${markers.length}`, draftToggles, retries: true };
  if (!isRepeat) await github.postMarker(pr, marker, '**Trying again**, as the operator asked.');
  updateRecord(store, key, () => ({ retry: false }));
}

async function clean({ workspace, store }: Services, folder: string): Promise<void> {
  let isRemoved = false;
  try {
    isRemoved = await workspace.remove(folder);
  } finally {
    // One that git cannot read may hold work too.
    if (!isRemoved) keepWorktree(store, folder);
  }
}
