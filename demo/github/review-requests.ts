import type { Pull, Reviewer, TimelineEvent, User } from './records.ts';
import { Refusal } from './refusal.ts';
import type { Site } from './site.ts';
import { now } from './time.ts';
import { requireWrite, restLogin } from './users.ts';

/** One name that cannot be asked refuses them all. Asking someone whose review is awaited notifies them again. */
export function requestReviews(site: Site, pull: Pull, actor: User, logins: string[], slugs: string[]): void {
  requireWrite(actor, 'request a review');
  const users = logins.map((login) => site.users.find((it) => restLogin(it).toLowerCase() === login.toLowerCase()));
  if (users.some((user) => user === pull.user)) {
    throw new Refusal(422, 'Review cannot be requested from pull request author.');
  }
  const reviewers = [...users, ...slugs.map((slug) => site.teams.find((team) => team.slug === slug))];
  if (reviewers.some((one) => !one || ('permission' in one && one.permission === 'none'))) {
    const reason = `One or more of the users or teams you specified is not a collaborator of the ${site.repo} repository.`;
    throw new Refusal(422, `Reviews may only be requested from collaborators. ${reason}`);
  }
  for (const reviewer of reviewers as Reviewer[]) record(pull, 'ReviewRequestedEvent', actor, reviewer);
}

/** When a draft is marked ready. */
export function requestCodeOwners(site: Site, pull: Pull, actor: User): void {
  const owners = site.codeOwners.filter((one) => one !== pull.user && !pull.requestedReviewers.includes(one));
  for (const owner of owners) record(pull, 'ReviewRequestedEvent', actor, owner);
}

export function removeReviewRequest(pull: Pull, actor: User, reviewer: Reviewer): void {
  requireWrite(actor, 'remove a review request');
  if (pull.requestedReviewers.includes(reviewer)) record(pull, 'ReviewRequestRemovedEvent', actor, reviewer);
}

/** A review ends the request for it, and leaves no event that says so. */
export function endReviewRequest(pull: Pull, reviewer: Reviewer | null): void {
  pull.requestedReviewers = pull.requestedReviewers.filter((one) => one !== reviewer);
}

function record(pull: Pull, type: TimelineEvent['type'], actor: User, reviewer: Reviewer): void {
  endReviewRequest(pull, reviewer);
  if (type === 'ReviewRequestedEvent') pull.requestedReviewers.push(reviewer);
  pull.updatedAt = now();
  pull.events.push({ type, actor, reviewer, createdAt: pull.updatedAt });
}
