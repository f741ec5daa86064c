import { lineCommentsSeenBy, reviewState, reviewsSeenBy } from '../comments.ts';
import { askMergeable, fileChanges, linesChanged } from '../diff.ts';
import { pullKey, pullNodeId, pullUrl } from '../identifiers.ts';
import type { Pull, TimelineEvent, User } from '../records.ts';
import { notImplemented } from '../refusal.ts';
import type { Site } from '../site.ts';
import { inSeconds } from '../time.ts';
import { actorView, commentView, reviewView, threadView } from './comments.ts';
import { branchView, commitView, rollupView } from './commit.ts';
import { connection, type Paging, type View } from './connection.ts';

const ITEM_TYPES: Record<string, TimelineEvent['type']> = {
  READY_FOR_REVIEW_EVENT: 'ReadyForReviewEvent',
  CONVERT_TO_DRAFT_EVENT: 'ConvertToDraftEvent',
  REOPENED_EVENT: 'ReopenedEvent',
  LABELED_EVENT: 'LabeledEvent',
  UNLABELED_EVENT: 'UnlabeledEvent',
  BASE_REF_CHANGED_EVENT: 'BaseRefChangedEvent',
  BASE_REF_DELETED_EVENT: 'BaseRefDeletedEvent',
  AUTOMATIC_BASE_CHANGE_SUCCEEDED_EVENT: 'AutomaticBaseChangeSucceededEvent',
  REMOVED_FROM_MERGE_QUEUE_EVENT: 'RemovedFromMergeQueueEvent',
};

export function pullView(site: Site, viewer: User, pull: Pull): View {
  const scope = { site, viewer, pull };
  return {
    __typename: 'PullRequest',
    id: pullNodeId(site, pull),
    number: pull.number,
    repository: { databaseId: site.id, nameWithOwner: site.repo },
    url: pullUrl(site, pull),
    title: pull.title,
    body: pull.body,
    state: pull.state.toUpperCase(),
    isDraft: pull.isDraft,
    isCrossRepository: pull.fork !== null,
    author: actorView(pull.user),
    createdAt: inSeconds(pull.createdAt),
    updatedAt: inSeconds(pull.updatedAt),
    closedAt: inSeconds(pull.closedAt),
    mergedAt: pull.state === 'merged' ? inSeconds(pull.closedAt) : null,
    mergeCommit: () => (pull.mergeCommit ? commitView(site, pull.mergeCommit) : null),
    headRefName: pull.branch,
    headRefOid: pull.staleHead ?? pull.head,
    headRef: () => (pull.fork ? null : branchView(site, viewer, pull.branch)),
    baseRefName: pull.base,
    baseRef: () => branchView(site, viewer, pull.base),
    isInMergeQueue: pull.isInMergeQueue === true,
    mergeable() {
      const mergeable = askMergeable(site, pull);
      if (mergeable === null) return 'UNKNOWN';
      return mergeable ? 'MERGEABLE' : 'CONFLICTING';
    },
    additions: () => linesChanged(site, pull, 'additions'),
    deletions: () => linesChanged(site, pull, 'deletions'),
    changedFiles: () => fileChanges(site, pull).length,
    files: (paging: Paging) => connection(fileChanges(site, pull), paging, (change) => ({ ...change })),
    labels: (paging: Paging) => connection(pull.labels, paging, (name) => ({ name })),
    comments: (paging: Paging) => connection(pull.comments, paging, (it) => commentView(scope, 'comment', it)),
    reviews(args: Paging & { states?: string[] | null }) {
      const reviews = reviewsSeenBy(pull, viewer).filter((it) => args.states?.includes(reviewState(it)) ?? true);
      return connection(reviews, args, (review) => reviewView(scope, review));
    },
    reviewThreads(paging: Paging) {
      const firsts = lineCommentsSeenBy(pull, viewer).filter((comment) => !comment.replyTo);
      return connection(firsts, paging, (first) => threadView(scope, first));
    },
    commits: (paging: Paging) => connection(commitsOf(site, pull), paging, (it) => ({ commit: commitView(site, it) })),
    statusCheckRollup: () => rollupView(site, pull.staleHead ?? pull.head),
    timelineItems: (args: Paging & { itemTypes?: string[] | null }) => timelineView(site, pull, args.itemTypes, args),
  };
}

function commitsOf(site: Site, pull: Pull): string[] {
  return site.repository.history.commitsBetween(pull.baseHead, pull.head);
}

function timelineView(site: Site, pull: Pull, itemTypes: string[] | null | undefined, paging: Paging): View {
  const types = itemTypes?.map((itemType) => ITEM_TYPES[itemType]);
  if (!types || types.includes(undefined)) {
    throw notImplemented(`timelineItems with other itemTypes than ${Object.keys(ITEM_TYPES).join(', ')}`);
  }
  const events = pull.events.filter((event) => types.includes(event.type));
  const submitted = pull.reviews.filter((review) => review.submittedAt);
  return {
    ...connection(events, paging, (event) => ({
      __typename: event.type,
      id: `E_${pullKey(site, pull)}_${pull.events.indexOf(event)}`,
      createdAt: inSeconds(event.createdAt),
      actor: actorView(event.actor),
      label: { name: event.label },
      reason: event.reason ?? null,
    })),
    filteredCount: events.length,
    // As on GitHub, this counts the whole timeline, whatever `itemTypes` says.
    totalCount: pull.events.length + pull.comments.length + submitted.length + commitsOf(site, pull).length,
  };
}
