import type { Comment, UnansweredComment } from '../domain/comment.ts';
import type { Pull } from '../domain/pull.ts';
import { digest, sliced } from '../text/format.ts';
import { shownChecklist } from './checklist.ts';
import { CHECKS, type CheckedCommit, readChecks } from './checks.ts';
import { graphql } from './client.ts';
import { type Connection, fullName, restRepo } from './connection.ts';
import { type RawComment, readConversation, toComment } from './conversation.ts';
import { withFormat1Details } from './format-1.ts';
import { type Actor, isOpenedByUs } from './logins.ts';
import { readOrigin } from './markers.ts';
import { allPages, PAGE_INFO, type Page } from './pages.ts';
import { type ProtectedRef, REQUIRED_CHECKS, requiredChecksOf } from './required-checks.ts';
import { whyNotSteer } from './steerers.ts';

export const REDO_LABEL = 'invalid';
export const SUBMITTED = 'states: [COMMENTED, APPROVED, CHANGES_REQUESTED, DISMISSED]';
const MERGEABLE: Record<string, Pull['mergeable']> = { MERGEABLE: 'yes', CONFLICTING: 'no' };

/** The lines just above a line comment, which is what it is about. */
const HUNK_LINES = 6;

const COMMENT = 'id fullDatabaseId body url createdAt lastEditedAt author { __typename login }';
const EVENTS = `itemTypes: [READY_FOR_REVIEW_EVENT, CONVERT_TO_DRAFT_EVENT, LABELED_EVENT, REOPENED_EVENT, BASE_REF_CHANGED_EVENT,
  AUTOMATIC_BASE_CHANGE_SUCCEEDED_EVENT, BASE_REF_DELETED_EVENT, REMOVED_FROM_MERGE_QUEUE_EVENT]`;
const TOGGLES = ['ReadyForReviewEvent', 'ConvertToDraftEvent'];

const QUERY = `query Thread($owner: String!, $repo: String!, $number: Int!,
  $commentsAfter: String, $reviewsAfter: String, $eventsAfter: String, $checksAfter: String) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) {
    id number url title body state isDraft isCrossRepository createdAt closedAt author { __typename login }
    baseRefName headRefName headRefOid mergeable isInMergeQueue additions deletions changedFiles
    baseRef { ${REQUIRED_CHECKS} } mergeCommit { oid }
    labels(first: 100) { nodes { name } } commits(last: 20) { nodes { commit { oid } } }
    comments(first: 100, after: $commentsAfter) { ${PAGE_INFO} nodes { ${COMMENT} } }
    reviews(first: 100, after: $reviewsAfter, ${SUBMITTED}) { ${PAGE_INFO} nodes { ${COMMENT} submittedAt state } }
    events: timelineItems(first: 100, after: $eventsAfter, ${EVENTS}) { ${PAGE_INFO} nodes {
      ... on LabeledEvent { id createdAt author: actor { __typename login } label { name } }
      ... on ReadyForReviewEvent { createdAt author: actor { __typename login } }
      ... on BaseRefChangedEvent { createdAt }
      ... on AutomaticBaseChangeSucceededEvent { createdAt }
      ... on BaseRefDeletedEvent { createdAt }
      ... on RemovedFromMergeQueueEvent { createdAt reason }
      __typename
    } }
    headRef { target { oid ... on Commit { ${CHECKS} } } }
  } }
}`;

interface CommentNode {
  id: string;
  fullDatabaseId: string;
  body: string;
  url: string;
  createdAt: string;
  submittedAt?: string;
  lastEditedAt?: string | null;
  state?: string;
  author: { __typename: string; login: string } | null;
}

type EventNode = Pick<CommentNode, 'id' | 'createdAt' | 'author'> & {
  __typename: string;
  label?: { name: string };
  reason?: string | null;
};

export interface HeadNode {
  headRefOid: string;
  headRef: { target: { oid: string } } | null;
}

/** A pull request learns of a push some time after its branch does: mostly in seconds, sometimes in hours. */
export const headOf = ({ headRef, headRefOid }: HeadNode): string => headRef?.target.oid ?? headRefOid;

/** Until the pull request knows of a push, its `mergeable` describes the previous commit. */
export function mergeableOf(node: HeadNode & { mergeable: string }): Pull['mergeable'] {
  return (headOf(node) === node.headRefOid && MERGEABLE[node.mergeable]) || 'unknown';
}

interface PullNode {
  id: string;
  number: number;
  url: string;
  title: string;
  body: string;
  state: 'OPEN' | 'MERGED' | 'CLOSED';
  isDraft: boolean;
  isCrossRepository: boolean;
  createdAt: string;
  closedAt: string | null;
  author: Actor | null;
  baseRefName: string;
  baseRef: ProtectedRef | null;
  mergeCommit: { oid: string } | null;
  isInMergeQueue: boolean;
  headRefName: string;
  headRefOid: string;
  mergeable: string;
  additions: number;
  deletions: number;
  changedFiles: number;
  labels: { nodes: { name: string }[] };
  commits: { nodes: { commit: { oid: string } }[] };
  comments: Page<CommentNode>;
  reviews: Page<CommentNode>;
  events: Page<EventNode>;
  headRef: { target: CheckedCommit & { oid: string } } | null;
}

/** A pull request with all of its text. */
export interface Thread {
  pull: Pull;
  body: string;
  comments: Comment[];
}

/** A pull request as it stands now, or null if it is not ours. */
export async function readThread(github: Connection, number: number): Promise<Thread | null> {
  let isForbidden = false;
  const read = async (after: object = {}): Promise<PullNode> => {
    const answer = await graphql<{ repository: { pullRequest: PullNode } }>(github.octokit, QUERY, {
      ...restRepo(github),
      number,
      ...after,
    });
    isForbidden ||= answer.checksForbidden;
    return answer.data.repository.pullRequest;
  };
  const node = await read();
  const { title, body, headRefName: branch } = node;
  const head = node.state === 'OPEN' ? headOf(node) : node.headRefOid;
  const origin = isOpenedByUs(github.repository, node) ? readOrigin({ number, title, body, branch }, github.tag) : null;
  if (!origin) return null;

  const list = <T>(cursor: string, of: (pull: PullNode) => Page<T> | undefined): Promise<T[]> =>
    allPages(of(node), async (after) => of(await read({ [cursor]: after })));
  const comments = await list('commentsAfter', (pull) => pull.comments);
  const reviews = await list('reviewsAfter', (pull) => pull.reviews);
  const events = await list('eventsAfter', (pull) => pull.events);
  const commitOf = (pull: PullNode): CheckedCommit | undefined =>
    !isForbidden && pull.headRef?.target.oid === head ? pull.headRef.target : undefined;
  const checks = await readChecks(commitOf(node), async (checksAfter) => commitOf(await read({ checksAfter })));
  const conversation = await readConversation(github, [
    ...comments.map((one) => toRawComment(one, 'conversation')),
    ...reviews.map((one) => toRawComment(one, 'review')),
    ...(await lineComments(github, number, reviews)),
    ...redoLabel(node, events),
  ]);

  const last = (...types: string[]): EventNode | undefined =>
    events.findLast(({ __typename }) => types.includes(__typename));
  const readied = last('ReadyForReviewEvent');
  const retargeted = last('BaseRefChangedEvent', 'AutomaticBaseChangeSucceededEvent');
  const deletions = events.filter(({ __typename }) => __typename === 'BaseRefDeletedEvent');
  const dequeued = last('RemovedFromMergeQueueEvent');
  // A plain comment leaves a person's earlier verdict as it is.
  const verdicts = new Map(reviews.filter(({ state }) => state !== 'COMMENTED').map((one) => [one.author?.login, one]));
  const requests = [...verdicts.values()].filter(({ state }) => state === 'CHANGES_REQUESTED');
  const pull: Pull = {
    repo: fullName(github.repository),
    number,
    title,
    origin,
    branch,
    head,
    base: node.baseRefName,
    baseChangedAt: retargeted && Date.parse(retargeted.createdAt),
    baseDeletions: deletions.length > 0 ? deletions.map(({ createdAt }) => Date.parse(createdAt)) : undefined,
    mergeCommit: node.mergeCommit?.oid,
    markers: withFormat1Details(conversation.markers, body),
    unanswered: conversation.unanswered,
    skipped: conversation.skipped,
    approvals: await wordlessApprovals(github, reviews),
    botFindings: conversation.botFindings,
    threads: conversation.threads,
    nodeId: node.id,
    url: node.url,
    state: node.state.toLowerCase() as Pull['state'],
    isDraft: node.isDraft,
    draftToggles: events.filter(({ __typename }) => TOGGLES.includes(__typename)).length,
    markedReady: (await bySteerers(github, readied ? [readied] : []))[0] ?? null,
    changeRequests: await bySteerers(github, requests),
    headSeenAt: Date.now(),
    commits: node.commits.nodes.map(({ commit }) => commit.oid),
    createdAt: Date.parse(node.createdAt),
    closedAt: node.state !== 'OPEN' && node.closedAt ? Date.parse(node.closedAt) : null,
    wasReopened: last('ReopenedEvent') !== undefined,
    mergeable: mergeableOf(node),
    checks: isForbidden ? 'forbidden' : checks,
    requiredChecks: requiredChecksOf(node.baseRef),
    isQueued: node.isInMergeQueue,
    dequeued: dequeued && { reason: dequeued.reason ?? 'no reason given', at: Date.parse(dequeued.createdAt) },
    size: { files: node.changedFiles, added: node.additions, removed: node.deletions },
    checklist: shownChecklist(body),
    unreadable: null,
  };
  return { pull, body, comments: conversation.comments };
}

/** Who did each of these and when, leaving out those who may not steer. */
async function bySteerers(github: Connection, nodes: (CommentNode | EventNode)[]): Promise<Pull['changeRequests']> {
  const kept = [];
  for (const node of nodes) {
    const { author, createdAt } = toRawComment(node as CommentNode, 'review');
    if (!author || (await whyNotSteer(github, author))) continue;
    kept.push({ by: author.login, at: createdAt, ...(author.isBot && { isBot: author.isBot }) });
  }
  return kept;
}

async function wordlessApprovals(github: Connection, reviews: CommentNode[]): Promise<UnansweredComment[]> {
  const kept = [];
  for (const review of reviews.filter(({ state, body }) => state === 'APPROVED' && body.trim() === '')) {
    const raw = toRawComment({ ...review, body: '' }, 'review');
    if (!(await whyNotSteer(github, raw.author))) kept.push(toComment(raw));
  }
  return kept;
}

function toRawComment(node: CommentNode, place: RawComment['place']): RawComment {
  const author = node.author && { login: node.author.login, isBot: node.author.__typename === 'Bot' };
  const createdAt = Date.parse(node.submittedAt ?? node.createdAt);
  return {
    place,
    author,
    createdAt,
    number: node.fullDatabaseId,
    body: node.body,
    url: node.url,
    target: node.id,
    thread: null,
    editedAt: node.lastEditedAt ? Date.parse(node.lastEditedAt) : null,
    review: place === 'review' ? node.fullDatabaseId : undefined,
  };
}

/** A line comment counts from when its review was submitted: its own time is that of the draft. */
async function lineComments(github: Connection, number: number, reviews: CommentNode[]): Promise<RawComment[]> {
  if (reviews.length === 0) return [];
  const { octokit } = github;
  const submitted = new Map(reviews.map((review) => [review.fullDatabaseId, review.submittedAt]));
  const comments = await octokit.paginate(octokit.rest.pulls.listReviewComments, {
    ...restRepo(github),
    pull_number: number,
    per_page: 100,
  });
  return comments.flatMap((comment): RawComment[] => {
    const submittedAt = submitted.get(String(comment.pull_request_review_id));
    if (!submittedAt) return [];
    const hunk = sliced(comment.diff_hunk.split('\n').slice(-HUNK_LINES).join('\n'), -1_000);
    return [
      {
        place: 'line',
        number: String(comment.id),
        author: comment.user && { login: comment.user.login, isBot: comment.user.type === 'Bot' },
        body: comment.body,
        path: comment.path,
        line: comment.line ?? comment.original_line,
        context: `On ${comment.path}, line ${comment.line ?? comment.original_line}:\n${hunk}`,
        createdAt: Date.parse(submittedAt),
        url: comment.html_url,
        target: comment.node_id,
        thread: String(comment.in_reply_to_id ?? comment.id),
        editedAt: Date.parse(comment.updated_at),
        review: String(comment.pull_request_review_id),
      },
    ];
  });
}

/** The redo label counts as a comment by whoever added it last. */
function redoLabel(pull: PullNode, events: EventNode[]): RawComment[] {
  const isRedo = (label?: { name: string }): boolean => label?.name.toLowerCase() === REDO_LABEL;
  const event = pull.labels.nodes.some(isRedo) ? events.findLast(({ label }) => isRedo(label)) : undefined;
  if (!event || pull.state !== 'OPEN') return [];
  const body = `I labelled this "${REDO_LABEL}": redo it.`;
  return [toRawComment({ ...event, id: pull.id, fullDatabaseId: digest(event.id), url: pull.url, body }, 'label')];
}
