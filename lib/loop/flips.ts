// The chores that move a pull request out of draft and back. Each reads it again first.

import type { Marker, Pull } from '../domain/pull.ts';
import { ownThread, postMarker, setDraft } from '../github/writes.ts';
import type { Services } from '../jobs/services.ts';
import { readTicket } from '../jobs/tickets.ts';
import type { Chore } from '../plan/actions.ts';
import { assess } from '../plan/evidence.ts';
import { nextStep } from '../plan/next-step.ts';
import { steering, withdrawn } from '../plan/pull-case.ts';
import { shortSha } from '../text/format.ts';
import { plain } from '../text/markdown.ts';

/** The pull request as it stands now, and the chore that the rules ask for if nothing else needs attention first. */
async function lookAgain(services: Services, pr: number): Promise<{ pull: Pull; chore: Chore | undefined }> {
  const { github, policy } = services;
  const { pull } = await ownThread(github, pr);
  const ticket = (await readTicket(services, pull.origin.key)) ?? undefined;
  const notes = [...pull.unanswered, ...steering(pull, ticket, ticket?.unanswered ?? [], policy)];
  const isAtRest = pull.state === 'open' && notes.length === 0 && !withdrawn(pull, ticket, policy);
  const { chores } = nextStep({ ...assess(pull, policy, Date.now()), pull, policy, baseChecks: [] });
  return { pull, chore: isAtRest ? chores?.[0] : undefined };
}

/** Posted before the flip, so that a crash in between cannot make it look like a person's. */
function announce({ github }: Services, pull: Pull, facts: Marker, text: string): Promise<void> {
  const { number, draftToggles, head } = pull;
  return postMarker(
    github,
    number,
    { ...facts, draftToggles, head, job: `${facts.kind}-${draftToggles}-${head}` },
    text,
  );
}

export async function promote(services: Services, pr: number): Promise<void> {
  const first = await lookAgain(services, pr);
  if (first.chore?.kind !== 'promote') return;
  const text = `**Ready for review.** All five pieces of evidence hold on ${shortSha(first.pull.head)}.`;
  await announce(services, first.pull, { kind: 'ready' }, text);
  const { pull, chore } = await lookAgain(services, pr);
  if (chore?.kind !== 'promote' || pull.head !== first.pull.head) return;
  const { head } = await setDraft(services.github, pull, false);
  if (head === pull.head) return;
  // GitHub cannot make the flip depend on a commit, so a push in that instant is caught afterwards.
  const pushedTo = { ...pull, head, draftToggles: pull.draftToggles + 1 };
  await backToDraft(services, pushedTo, 'change', `${shortSha(head)} was pushed while it was being promoted`);
}

export async function redraft(services: Services, pr: number): Promise<void> {
  const { pull, chore } = await lookAgain(services, pr);
  if (chore?.kind === 'redraft') await backToDraft(services, pull, chore.cause, chore.reason);
}

async function backToDraft(services: Services, pull: Pull, cause: Marker['cause'], reason: string): Promise<void> {
  await announce(services, pull, { kind: 'draft', cause }, `**Back to draft:** ${plain(reason)}.`);
  await setDraft(services.github, pull, true);
}
