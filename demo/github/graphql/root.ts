import { lineCommentsSeenBy, reviewsSeenBy } from '../comments.ts';
import { commentNodeId, pullNodeId, threadNodeId } from '../identifiers.ts';
import { findPull, setDraft } from '../pulls.ts';
import { HOURLY_LIMIT } from '../quota.ts';
import type { Comment, Pull, User } from '../records.ts';
import { archived, found, notImplemented, Refusal } from '../refusal.ts';
import { type Shared, type Site, siteNamed, sitesSeenBy } from '../site.ts';
import { inSeconds, sortedByTime } from '../time.ts';
import { mayWrite, requireWrite, restLogin } from '../users.ts';
import { actorView, threadView } from './comments.ts';
import { branchView } from './commit.ts';
import { connection, type Paging, type View } from './connection.ts';
import { pullView } from './pull.ts';

interface PullFilter extends Paging {
  states?: string[] | null;
  headRefName?: string | null;
  baseRefName?: string | null;
  orderBy?: { field: string; direction: 'ASC' | 'DESC' } | null;
}

interface Input<Fields> {
  input: Fields & { clientMutationId?: string };
}

/** A pull request, and the repository that it is in. */
interface Located {
  site: Site;
  pull: Pull;
}

/** The fields of both Query and Mutation. */
export function rootView(host: Shared, viewer: User, cost: number): View {
  const resetAt = inSeconds(new Date(viewer.quota.resetAt).toISOString());
  const sites = sitesSeenBy(host, viewer);
  const pulls = sites.flatMap((site) => site.pulls.map((pull) => ({ site, pull })));

  function node(id: string): View {
    const { site, pull } = pullWithId(pulls, id);
    return pullView(site, viewer, pull);
  }

  function changeDraft({ input }: Input<{ pullRequestId: string }>, isDraft: boolean): View {
    const { site, pull } = writable(pullWithId(pulls, input.pullRequestId));
    setDraft(site, pull, viewer, isDraft);
    return { clientMutationId: input.clientMutationId ?? null, pullRequest: node(input.pullRequestId) };
  }

  function changeResolved({ input }: Input<{ threadId: string }>, isResolved: boolean): View {
    const threads = pulls.flatMap((it) => lineCommentsSeenBy(it.pull, viewer).map((first) => ({ ...it, first })));
    const thread = found(
      threads.find(({ site, pull, first }) => !first.replyTo && threadNodeId(site, pull, first) === input.threadId),
      `Could not resolve to a PullRequestReviewThread with the global id of '${input.threadId}'.`,
    );
    const { site, pull, first } = writable(thread);
    requireWrite(viewer, 'resolve a conversation');
    first.resolvedBy = isResolved ? (first.resolvedBy ?? viewer) : undefined;
    return { clientMutationId: input.clientMutationId ?? null, thread: threadView({ site, viewer, pull }, first) };
  }

  return {
    // Only here does GraphQL spell a bot's login as REST does.
    viewer: { ...actorView(viewer), login: restLogin(viewer), databaseId: viewer.id },
    rateLimit: { cost, limit: HOURLY_LIMIT, remaining: viewer.quota.graphql, resetAt },
    node: ({ id }: { id: string }) => node(id),
    nodes: ({ ids }: { ids: string[] }) => ids.map((id) => orRefusal(() => node(id))),
    repository({ owner, name }: { owner: string; name: string }) {
      const site = siteNamed(sites, `${owner}/${name}`);
      if (site) return repositoryView(site, viewer);
      throw new Refusal(404, `Could not resolve to a Repository with the name '${owner}/${name}'.`);
    },
    markPullRequestReadyForReview: (args: Input<{ pullRequestId: string }>) => changeDraft(args, false),
    convertPullRequestToDraft: (args: Input<{ pullRequestId: string }>) => changeDraft(args, true),
    resolveReviewThread: (args: Input<{ threadId: string }>) => changeResolved(args, true),
    unresolveReviewThread: (args: Input<{ threadId: string }>) => changeResolved(args, false),
    addReaction({ input: { subjectId, content, clientMutationId } }: Input<{ subjectId: string; content: string }>) {
      const { reactions } = writable(commentWithId(pulls, viewer, subjectId)).comment;
      const { login } = viewer;
      if (!reactions.some((it) => it.login === login && it.content === content)) reactions.push({ content, login });
      return { clientMutationId: clientMutationId ?? null, reaction: { content } };
    },
  };
}

/** One entry of a list fails by itself. */
function orRefusal(view: () => View): View | Refusal {
  try {
    return view();
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

function repositoryView(site: Site, viewer: User): View {
  return {
    databaseId: site.id,
    nameWithOwner: site.repo,
    url: `${site.url}/${site.repo}`,
    viewerPermission: mayWrite(viewer) ? viewer.permission.toUpperCase() : 'READ',
    defaultBranchRef: branchView(site, viewer, site.base),
    ref: ({ qualifiedName }: { qualifiedName: string }) =>
      branchView(site, viewer, qualifiedName.replace(/^refs\/heads\//, '')),
    pullRequest: ({ number }: { number: number }) => pullView(site, viewer, findPull(site, number)),
    pullRequests: (args: PullFilter) => connection(selectPulls(site, args), args, (it) => pullView(site, viewer, it)),
  };
}

function selectPulls(site: Site, { states, headRefName, baseRefName, orderBy }: PullFilter): Pull[] {
  if (orderBy?.field === 'COMMENTS') throw notImplemented('ordering by COMMENTS');
  const pulls = site.pulls
    .filter((pull) => !states || states.includes(pull.state.toUpperCase()))
    .filter((pull) => (!headRefName || pull.branch === headRefName) && (!baseRefName || pull.base === baseRefName));
  const time = orderBy?.field === 'UPDATED_AT' ? 'updatedAt' : 'createdAt';
  return sortedByTime(pulls, (pull) => pull[time], orderBy?.direction === 'DESC');
}

function writable<T extends Located>(located: T): T {
  if (located.site.isArchived) throw archived();
  return located;
}

function pullWithId(pulls: Located[], id: string): Located {
  const located = pulls.find(({ site, pull }) => pullNodeId(site, pull) === id);
  return found(located, `Could not resolve to a PullRequest with the global id of '${id}'.`);
}

function commentWithId(pulls: Located[], viewer: User, id: string): Located & { comment: Comment } {
  for (const { site, pull } of pulls) {
    const comment =
      pull.comments.find((each) => commentNodeId(site, 'comment', pull, each) === id) ??
      reviewsSeenBy(pull, viewer).find((each) => commentNodeId(site, 'review', pull, each) === id) ??
      lineCommentsSeenBy(pull, viewer).find((each) => commentNodeId(site, 'lineComment', pull, each) === id);
    if (comment) return { site, pull, comment };
  }
  throw new Refusal(404, `Could not resolve to a node with the global id of '${id}'.`);
}
