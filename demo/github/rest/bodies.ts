import type { components } from '@octokit/openapi-types';
import { reviewState } from '../comments.ts';
import { type CommentKind, commentNodeId, commentUrl, pullNodeId, pullUrl } from '../identifiers.ts';
import { headLabel } from '../pulls.ts';
import type { Comment, LineComment, Pull, Review, User } from '../records.ts';
import { ownerOf, type Site } from '../site.ts';
import { inSeconds } from '../time.ts';
import { restLogin } from '../users.ts';

type Some<T> = T extends object ? { [Key in keyof T]?: Some<T[Key]> } : T;

/** Some of the fields of an official schema, and no others. */
export type Body<Name extends keyof components['schemas']> = Some<components['schemas'][Name]>;

export function userBody(user: User): Body<'simple-user'> {
  return { id: user.id, login: restLogin(user), type: user.bot ? 'Bot' : 'User' };
}

export function labelBodies(pull: Pull): Pick<Body<'label'>, 'name'>[] {
  return pull.labels.map((name) => ({ name }));
}

/** As in a list, which says nothing of mergeability. */
export function pullBody(site: Site, pull: Pull): Body<'pull-request-simple'> {
  const headRepo = site.repo.replace(/^[^/]+/, pull.fork ?? ownerOf(site));
  return {
    id: pull.number,
    node_id: pullNodeId(site, pull),
    number: pull.number,
    url: apiUrl(site, 'pulls', pull),
    html_url: pullUrl(site, pull),
    state: pull.state === 'open' ? 'open' : 'closed',
    draft: pull.isDraft,
    title: pull.title,
    body: pull.body || null,
    user: pull.user && userBody(pull.user),
    labels: labelBodies(pull),
    requested_reviewers: pull.requestedReviewers.filter((one) => 'login' in one).map(userBody),
    requested_teams: pull.requestedReviewers.filter((one) => 'slug' in one),
    created_at: inSeconds(pull.createdAt),
    updated_at: inSeconds(pull.updatedAt),
    closed_at: inSeconds(pull.closedAt),
    merged_at: pull.state === 'merged' ? inSeconds(pull.closedAt) : null,
    merge_commit_sha: pull.mergeCommit ?? null,
    head: { ref: pull.branch, sha: pull.head, label: headLabel(site, pull), repo: { full_name: headRepo } },
    base: { ref: pull.base, sha: pull.baseHead, repo: { full_name: site.repo } },
  };
}

export function commentBody(site: Site, pull: Pull, comment: Comment): Body<'issue-comment'> {
  return { ...shared(site, 'comment', pull, comment), ...times(comment), issue_url: apiUrl(site, 'issues', pull) };
}

export function reviewBody(site: Site, pull: Pull, review: Review): Body<'pull-request-review'> {
  return {
    ...shared(site, 'review', pull, review),
    state: reviewState(review),
    commit_id: review.commit,
    submitted_at: inSeconds(review.submittedAt) ?? undefined,
  };
}

export function lineCommentBody(site: Site, pull: Pull, comment: LineComment): Body<'pull-request-review-comment'> {
  return {
    ...shared(site, 'lineComment', pull, comment),
    ...times(comment),
    ...(comment.user?.loginOnLines && { user: { ...userBody(comment.user), login: comment.user.loginOnLines } }),
    pull_request_url: apiUrl(site, 'pulls', pull),
    pull_request_review_id: comment.review.id,
    in_reply_to_id: comment.replyTo?.id,
    path: comment.path,
    line: comment.line ?? undefined,
    original_line: comment.originalLine,
    original_commit_id: comment.review.commit,
    diff_hunk: comment.diffHunk,
  };
}

function shared(
  site: Site,
  kind: CommentKind,
  pull: Pull,
  comment: Comment,
): Pick<Body<'issue-comment'>, 'id' | 'node_id' | 'html_url' | 'body' | 'user'> {
  return {
    id: comment.id,
    node_id: commentNodeId(site, kind, pull, comment),
    html_url: commentUrl(site, kind, pull, comment),
    body: comment.body,
    user: comment.user && userBody(comment.user),
  };
}

function times(comment: Comment): { created_at: string; updated_at: string } {
  return { created_at: inSeconds(comment.createdAt), updated_at: inSeconds(comment.updatedAt) };
}

function apiUrl(site: Site, collection: 'pulls' | 'issues', pull: Pull): string {
  return `${site.url}/repos/${site.repo}/${collection}/${pull.number}`;
}
