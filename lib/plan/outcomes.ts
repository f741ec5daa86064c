// How a pull request ended, by what GitHub and its ticket show.

import type { Comment, UnansweredComment } from '../domain/comment.ts';
import type { PostedMarker } from '../domain/marker.ts';
import type { Pull } from '../domain/pull.ts';
import type { ClosedPull, Commit } from '../domain/stats.ts';
import { historyOf, pushesOf } from './history.ts';
import { isPleasantry } from './pleasantries.ts';
import { isTaskKey } from './queue.ts';
import { splitInto } from './splits.ts';

type Said = Comment & Pick<UnansweredComment, 'ownWords'>;

const HALTS: Partial<Record<PostedMarker['kind'], string>> = {
  blocked: 'blocked on a question',
  disputed: 'in dispute',
  parked: 'parked',
  finding: 'answered without a change',
};

/** `commits` are all of its commits, oldest first. `comments` are those on it and on its ticket. */
export function outcomeOf(pull: Pull & { closedAt: number }, commits: Commit[], comments: Said[]): ClosedPull {
  const { number, origin, url, createdAt, closedAt } = pull;
  // GitHub's times are whole seconds, so the second in which it closed counts as open.
  const wasOpen = ({ createdAt }: { createdAt: number }): boolean => createdAt < closedAt + 1_000;
  const atClose = { ...pull, markers: pull.markers.filter(wasOpen) };
  const rework = whyReworked(atClose, commits, comments);
  const isMerged = pull.state === 'merged';
  return {
    ...{ pr: number, key: origin.key, label: origin.label, url, createdAt, closedAt },
    outcome: !isMerged ? 'closed' : rework ? 'reworked' : 'untouched',
    reason: isMerged ? rework : whereItStopped(atClose),
    comments: comments.filter((one) => !one.isOurs && one.createdAt >= origin.since - 1_000 && wasOpen(one)).length,
    readyAt: atClose.markers.find(({ kind }) => kind === 'ready')?.createdAt ?? null,
  };
}

/** Our own review, fix pass, repairs and fixes for bots are part of the first attempt, and so is an answer to the author's question. */
function whyReworked(pull: Pull, commits: Commit[], comments: Said[]): string | null {
  if (hasPersonsWork(pull, commits)) return 'a person pushed to it';
  const versions = pull.markers.filter(({ kind }) => kind === 'work').length;
  const isChanged = versions > 1 || pushesOf(pull).some((push) => wasSteered(push, comments));
  if (!isChanged) return null;
  return `changed after a comment${isTaskKey(pull.origin.key) ? '' : ' or an edit of the ticket'}`;
}

/**
 * Whether a person's comment reached the agent during a fix or a repair. Such a push has no `from`, but nor has one that
 * follows a question which was answered long before. So the comment must be later than our last word before the push.
 */
function wasSteered(push: ReturnType<typeof pushesOf>[number], comments: Said[]): boolean {
  if ((push.kind !== 'fix' && push.kind !== 'repair') || push.from) return false;
  const before = comments.filter(({ id, createdAt }) => id !== push.id && createdAt <= push.createdAt);
  const lastWord = Math.max(0, ...before.flatMap(({ isOurs, createdAt }) => (isOurs ? createdAt : [])));
  return before.some(
    ({ isOurs, createdAt, body, ownWords = body }) => !isOurs && createdAt >= lastWord && !isPleasantry(ownWords),
  );
}

/** Commits cannot be told apart by their author, which is often the same person. So our markers name ours. */
function hasPersonsWork(pull: Pull, commits: Commit[]): boolean {
  const { markers, head } = pull;
  const parentsOf = new Map(commits.map(({ sha, parents }) => [sha, parents]));
  const pushes = pushesOf(pull);
  // After a squash of the layer below, a layer's commits start with that one's.
  const start = pull.origin.below?.commit;
  const first = start ? commits.find(({ parents }) => parents[0] === start) : commits[0];
  const opening = commits.length > 1 ? first?.sha : undefined;
  const ours = new Set([opening, ...pushes.map((push) => push.head)]);

  const wasRewritten = pushes.some((push) => !parentsOf.has(push.head));
  // A push that races with a person's merges their commits in. A merge of the base has one parent outside the branch.
  const updates = pushes.flatMap((push) => (push.kind === 'repair' && push.cause === 'stack' ? push.head : []));
  const wasJoined = commits
    .slice(start && first ? commits.indexOf(first) : 0)
    .filter(({ sha }) => !updates.includes(sha))
    .some(({ parents }) => parents.length > 1 && parents.every((sha) => parentsOf.has(sha)));
  /** Looks back from a commit to the last one that we pushed. "Update branch" only merges the base, and is no work. */
  const addsWork = (sha: string | undefined): boolean => {
    const parents = sha === undefined || ours.has(sha) ? undefined : parentsOf.get(sha);
    return parents !== undefined && (parents.length === 1 || addsWork(parents[0]));
  };
  const seenAsHead = [
    head,
    ...pushes.map(({ from }) => from),
    ...markers.map((one) => ('head' in one ? one.head : undefined)),
  ];
  return wasRewritten || wasJoined || seenAsHead.some(addsWork);
}

function whereItStopped(pull: Pull): string {
  const { halt, worked } = historyOf(pull);
  if (splitInto(pull)) return 'split into sub-issues';
  if (!pull.isDraft) return 'ready';
  return (halt && HALTS[halt.kind]) ?? (worked ? 'in draft' : 'before any code');
}
