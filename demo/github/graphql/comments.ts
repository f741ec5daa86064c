import { lineCommentsSeenBy, reviewState } from '../comments.ts';
import { type CommentKind, commentNodeId, commentUrl, threadNodeId } from '../identifiers.ts';
import type { Comment, LineComment, Pull, Review, User } from '../records.ts';
import type { Site } from '../site.ts';
import { inSeconds } from '../time.ts';
import { connection, type Paging, type View } from './connection.ts';

interface Scope {
  site: Site;
  viewer: User;
  pull: Pull;
}

export function actorView(user: User | null): View | null {
  return user && { __typename: user.bot ? 'Bot' : 'User', login: user.login };
}

export function commentView({ site, viewer, pull }: Scope, kind: CommentKind, comment: Comment): View {
  return {
    id: commentNodeId(site, kind, pull, comment),
    fullDatabaseId: String(comment.id),
    url: commentUrl(site, kind, pull, comment),
    body: comment.body,
    createdAt: inSeconds(comment.createdAt),
    updatedAt: inSeconds(comment.updatedAt),
    lastEditedAt: comment.updatedAt === comment.createdAt ? null : inSeconds(comment.updatedAt),
    author: actorView(comment.user),
    viewerDidAuthor: comment.user === viewer,
  };
}

export function reviewView(scope: Scope, review: Review): View {
  return {
    ...commentView(scope, 'review', review),
    state: reviewState(review),
    submittedAt: inSeconds(review.submittedAt),
    comments: (paging: Paging) => lineComments(scope, paging, (comment) => comment.review === review),
  };
}

export function threadView(scope: Scope, first: LineComment): View {
  return {
    id: threadNodeId(scope.site, scope.pull, first),
    isResolved: first.resolvedBy !== undefined,
    resolvedBy: actorView(first.resolvedBy ?? null),
    path: first.path,
    line: first.line,
    isOutdated: first.line === null,
    comments: (paging: Paging) => lineComments(scope, paging, (comment) => (comment.replyTo ?? comment) === first),
  };
}

function lineComments(scope: Scope, paging: Paging, belongs: (comment: LineComment) => boolean): View {
  const comments = lineCommentsSeenBy(scope.pull, scope.viewer).filter(belongs);
  return connection(comments, paging, (comment) => lineCommentView(scope, comment));
}

function lineCommentView(scope: Scope, comment: LineComment): View {
  const { path, line, originalLine, diffHunk, review, replyTo } = comment;
  return {
    ...commentView(scope, 'lineComment', comment),
    state: review.submittedAt ? 'SUBMITTED' : 'PENDING',
    path,
    line,
    originalLine,
    diffHunk,
    replyTo: () => replyTo && lineCommentView(scope, replyTo),
    pullRequestReview: () => reviewView(scope, review),
  };
}
