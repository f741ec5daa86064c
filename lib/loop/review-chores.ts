// What a colleague does around a review. Each chore reads its pull request again, and finds its own earlier try.

import { ServiceError } from '../domain/errors.ts';
import { EVIDENCE_NAMES, type Evidence } from '../plan/evidence.ts';
import { READY_NOTE, whomToAsk } from '../plan/handover.ts';
import { count, shortSha } from '../text/format.ts';
import { bullets, paragraphs, plain, prose } from '../text/markdown.ts';
import { trackerOf } from '../trackers/tracker.ts';
import { type ChoreOf, confirmOnPull } from './final-chores.ts';
import type { Services } from './services.ts';

/** Each thread gets a fresh reading. Its note comes last, as that is what says that the thread is done with. */
export async function resolveThreads(services: Services, planned: ChoreOf<'resolve-threads'>): Promise<void> {
  const { github } = services;
  for (const { id } of planned.threads) {
    const [{ threads, pr }, { head }] = await confirmOnPull(services, planned, planned.pr);
    const thread = threads.find((one) => one.id === id);
    if (!thread) continue;
    await github.resolveThread(pr, thread);
    const marker = { kind: 'resolved', job: `resolve-${thread.latest[0]}`, comments: thread.latest } as const;
    const text = `**Fixed**, as of ${shortSha(head)}. A fresh session has approved the change.`;
    await github.postMarker(pr, marker, text, { place: 'line', thread: id, url: thread.url });
  }
}

/** A name that GitHub refuses is reported, and keeps nobody else from being asked. */
export async function askReviews(services: Services, planned: ChoreOf<'ask-reviews'>): Promise<void> {
  const { github, trackers } = services;
  const [{ key, pr, wanted }] = await confirmOnPull(services, planned, planned.pr);
  const account = wanted.asksOwner ? await trackerOf(trackers, key).assigneeOnGitHub(key) : null;
  const owner = account === null ? null : await github.loginOf(account);
  const refusals: string[] = [];
  for (const reviewer of whomToAsk(wanted, owner, await github.readReviewRequests(pr))) {
    try {
      await github.requestReview(pr, reviewer);
    } catch (error) {
      if (!(error instanceof ServiceError && error.kind === 'refused')) throw error;
      refusals.push(`${reviewer} (${error.message.replace('GitHub: ', '')})`);
    }
  }
  if (refusals.length > 0)
    throw new ServiceError('GitHub', 'refused', `could not request a review from ${refusals.join(', ')}`);
}

export async function tellTicket(services: Services, planned: ChoreOf<'tell-ticket'>): Promise<void> {
  const [{ key, solution, evidence, occasion }, { url, head, size }] = await confirmOnPull(
    services,
    planned,
    planned.pr,
  );
  const seen = Object.entries(evidence)
    .filter(([, { state }]) => state !== 'not-needed')
    .map(
      ([name, { state, text }]) =>
        `${state === 'passed' ? '✓' : '⚠️'} ${EVIDENCE_NAMES[name as keyof Evidence]}: ${text}`,
    );
  const text = paragraphs(
    `${READY_NOTE} ${url}`,
    solution && `The author says: ${prose(solution)}`,
    `Results on ${shortSha(head)} (${count(size.files, 'file')}, +${size.added} −${size.removed}):`,
    bullets(seen),
  );
  await trackerOf(services.trackers, key).say(key, occasion, text);
}

/** The note comes first, as nothing would come back to a closed pull request. */
export async function closeDraft(services: Services, planned: ChoreOf<'close'>): Promise<void> {
  const { github } = services;
  const [{ pr, reason }] = await confirmOnPull(services, planned, planned.pr);
  const text = paragraphs(
    `**Closing this empty draft:** ${plain(reason)}.`,
    'To continue after all, reopen this and move the ticket back. If you only move it to the ready column, the work starts over.',
  );
  await github.postMarker(pr, { kind: 'closed', job: 'close' }, text);
  await confirmOnPull(services, planned, pr);
  await github.close(pr);
}
