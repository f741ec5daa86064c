import { startPullCi } from './ci.ts';
import type { Pull, TimelineEvent, User } from './records.ts';
import { checkLength, found, Refusal } from './refusal.ts';
import { requestCodeOwners } from './review-requests.ts';
import { ownerOf, type Site } from './site.ts';
import { now } from './time.ts';
import { requireWrite } from './users.ts';

export type NewPull = Pick<Pull, 'branch' | 'fork' | 'base' | 'title' | 'body' | 'isDraft'>;
type Branches = Pick<Pull, 'branch' | 'fork' | 'base'>;

const LONGEST_TITLE = 256;

export function findPull(site: Site, number: number): Pull {
  const pull = site.pulls.find((each) => each.number === number);
  return found(pull, `Could not resolve to a PullRequest with the number of ${number}.`);
}

export function headRef({ branch, fork }: Pick<Pull, 'branch' | 'fork'>): string {
  return fork ? `refs/forks/${fork}/${branch}` : `refs/heads/${branch}`;
}

export function headLabel(site: Site, { branch, fork }: Branches): string {
  return `${fork ?? ownerOf(site)}:${branch}`;
}

/** The caller starts CI, so that many can be opened before any is tried for conflicts. */
export function createPull(site: Site, user: User, fields: NewPull): Pull {
  if (!fields.fork) requireWrite(user, 'open a pull request from a branch of this repository');
  checkText(fields);
  const createdAt = now();
  const pull: Pull = {
    ...fields,
    ...tipsToOpen(site, fields),
    number: (site.pulls.at(-1)?.number ?? 0) + 1,
    user,
    state: 'open',
    mergeabilityAskedFor: null,
    createdAt,
    updatedAt: createdAt,
    closedAt: null,
    labels: [],
    comments: [],
    reviews: [],
    requestedReviewers: [],
    lineComments: [],
    events: [],
  };
  site.pulls.push(pull);
  return pull;
}

export function edit(pull: Pull, user: User, { title = pull.title, body = pull.body }: Partial<NewPull>): void {
  requireControl(pull, user);
  checkText({ title, body });
  if (title !== pull.title || body !== pull.body) Object.assign(pull, { title, body, updatedAt: now() });
}

export function setDraft(site: Site, pull: Pull, user: User, isDraft: boolean): void {
  requireControl(pull, user);
  if (pull.state !== 'open') throw new Refusal(422, 'The pull request is closed');
  if (pull.isDraft === isDraft) return;
  pull.isDraft = isDraft;
  record(pull, { type: isDraft ? 'ConvertToDraftEvent' : 'ReadyForReviewEvent', actor: user });
  if (isDraft) return;
  requestCodeOwners(site, pull, user);
  startPullCi(site, pull);
}

/** It starts no CI: the checks that ran against the old base stay as they are. */
export function setBase(site: Site, pull: Pull, user: User, base: string): void {
  requireControl(pull, user);
  if (pull.base === base) return;
  if (pull.state !== 'open') throw new Refusal(422, 'Cannot change the base branch of a closed pull request.');
  Object.assign(pull, tipsToOpen(site, { ...pull, base }), { base });
  record(pull, { type: 'BaseRefChangedEvent', actor: user });
}

/** The queue's own checks run on another commit, so the pull request's stay green. */
export function ejectFromQueue(pull: Pull, reason: string): void {
  pull.isInMergeQueue = false;
  record(pull, { type: 'RemovedFromMergeQueueEvent', actor: null, reason });
}

export function setState(site: Site, pull: Pull, user: User, state: 'open' | 'closed'): void {
  requireControl(pull, user);
  if (pull.state === 'merged') throw new Refusal(422, 'state cannot be changed. The pull request has been merged.');
  if (pull.state === state) return;
  if (state === 'closed') {
    finish(pull, state);
  } else {
    Object.assign(pull, tipsToOpen(site, pull), { state, closedAt: null });
    record(pull, { type: 'ReopenedEvent', actor: user });
    startPullCi(site, pull);
  }
}

export function finish(pull: Pull, state: 'closed' | 'merged'): void {
  pull.state = state;
  pull.isInMergeQueue = false;
  pull.closedAt = pull.updatedAt = now();
}

export function addLabel(pull: Pull, user: User, label: string): void {
  requireWrite(user, 'add labels');
  if (pull.labels.includes(label)) return;
  pull.labels.push(label);
  record(pull, { type: 'LabeledEvent', actor: user, label });
}

export function removeLabel(pull: Pull, user: User, label: string): void {
  requireWrite(user, 'remove labels');
  if (!pull.labels.includes(label)) throw new Refusal(404, 'Label does not exist');
  pull.labels = pull.labels.filter((each) => each !== label);
  record(pull, { type: 'UnlabeledEvent', actor: user, label });
}

export function record(pull: Pull, event: Omit<TimelineEvent, 'createdAt'>): void {
  pull.updatedAt = now();
  pull.events.push({ ...event, createdAt: pull.updatedAt });
}

function requireControl(pull: Pull, user: User): void {
  if (pull.user !== user) requireWrite(user, "change somebody else's pull request");
}

function checkText({ title, body }: Pick<Pull, 'title' | 'body'>): void {
  if (!title.trim()) throw new Refusal(422, "title can't be blank");
  if ([...title].length > LONGEST_TITLE) {
    throw new Refusal(422, `title is too long (maximum is ${LONGEST_TITLE} characters)`);
  }
  checkLength(body);
}

function tipsToOpen(site: Site, branches: Branches): Pick<Pull, 'head' | 'baseHead'> {
  const { repository } = site;
  const { branch, base, fork } = branches;
  const head = repository.refs.get(headRef(branches));
  const baseHead = repository.tip(base);
  if (!head) throw new Refusal(422, `head is invalid: there is no branch ${branch}`);
  if (!baseHead) throw new Refusal(422, `base is invalid: there is no branch ${base}`);
  if (repository.history.contains(baseHead, head)) throw new Refusal(422, `No commits between ${base} and ${branch}`);
  if (!repository.history.mergeBase(baseHead, head)) {
    throw new Refusal(422, `The ${branch} branch has no history in common with ${base}`);
  }
  if (site.pulls.some((it) => it.state === 'open' && it.branch === branch && it.base === base && it.fork === fork)) {
    throw new Refusal(422, `A pull request already exists for ${headLabel(site, branches)}.`);
  }
  return { head, baseHead };
}
