import { hunkUpTo } from './diff.ts';
import type { Comment, LineComment, Pull, Review, User } from './records.ts';
import { checkLength, Refusal } from './refusal.ts';
import { endReviewRequest } from './review-requests.ts';
import type { Site } from './site.ts';
import { now } from './time.ts';

/** For a test that needs ids to collide, or a comment from long ago. */
export interface Stamp {
  id?: number;
  createdAt?: string;
}

export type Place = { path: string; line: number; replyTo?: undefined } | { replyTo: LineComment };

export interface NewReview extends Stamp {
  body?: string;
  state?: Review['state'];
  comments?: (Place & Stamp & { body: string })[];
  pending?: boolean;
}

export function addComment(site: Site, pull: Pull, user: User, body: string, stamp: Stamp = {}): Comment {
  requireText(body);
  const comment = compose(site, 'comment', user, body, stamp);
  pull.comments.push(comment);
  pull.updatedAt = now();
  return comment;
}

/** A line comment always belongs to a review, so one that is made by itself leaves a review with no text. */
export function addLineComment(site: Site, pull: Pull, user: User, body: string, where: Place & Stamp): LineComment {
  addReview(site, pull, user, { comments: [{ ...where, body }], createdAt: where.createdAt });
  return pull.lineComments.at(-1) as LineComment;
}

export function addReview(site: Site, pull: Pull, user: User, options: NewReview): Review {
  const { body = '', state = 'COMMENTED', comments = [], pending = false } = options;
  if (pull.reviews.some((review) => review.user === user && !review.submittedAt)) {
    throw new Refusal(422, 'User can only have one pending review per pull request');
  }
  const written = compose(site, 'review', user, body, options);
  const review: Review = { ...written, state, commit: pull.head, submittedAt: pending ? null : written.createdAt };
  const lineComments = comments.map((comment): LineComment => {
    requireText(comment.body);
    const stamp = { id: comment.id, createdAt: comment.createdAt ?? review.createdAt };
    return { ...compose(site, 'lineComment', user, comment.body, stamp), ...locate(site, pull, comment), review };
  });
  if (!pending) {
    checkVerdict(pull, review, lineComments.length);
    endReviewRequest(pull, user);
    pull.updatedAt = now();
  }
  pull.reviews.push(review);
  pull.lineComments.push(...lineComments);
  return review;
}

/** Its comments appear now, and keep the time at which they were drafted. */
export function submitReview(pull: Pull, review: Review, { state = review.state, body = review.body } = {}): void {
  if (review.submittedAt) throw new Refusal(422, 'The review is not pending');
  checkLength(body);
  const commentCount = pull.lineComments.filter((comment) => comment.review === review).length;
  checkVerdict(pull, { ...review, state, body }, commentCount);
  endReviewRequest(pull, review.user);
  pull.updatedAt = now();
  Object.assign(review, { state, body, submittedAt: pull.updatedAt });
}

export function reviewsSeenBy(pull: Pull, viewer: User): Review[] {
  return pull.reviews.filter((review) => sees(viewer, review));
}

export function lineCommentsSeenBy(pull: Pull, viewer: User): LineComment[] {
  return pull.lineComments.filter((comment) => sees(viewer, comment.review));
}

function sees(viewer: User, review: Review): boolean {
  return review.submittedAt !== null || review.user === viewer;
}

function compose(site: Site, kind: keyof Site['lastIds'], user: User, body: string, stamp: Stamp): Comment {
  checkLength(body);
  const { id = ++site.lastIds[kind], createdAt = now() } = stamp;
  return { id, user, body, createdAt, updatedAt: createdAt, reactions: [] };
}

function locate(site: Site, pull: Pull, place: Place): Omit<LineComment, keyof Comment | 'review'> {
  if (place.replyTo) {
    const first = place.replyTo.replyTo ?? place.replyTo;
    const { path, line, originalLine, diffHunk } = first;
    return { path, line, originalLine, diffHunk, replyTo: first };
  }
  const { path, line } = place;
  const diffHunk = hunkUpTo(site, pull, path, line);
  if (!diffHunk) throw new Refusal(422, `Line ${line} of ${path} must be part of the diff`);
  return { path, line, originalLine: line, diffHunk, replyTo: null };
}

function requireText(body: string): void {
  if (!body.trim()) throw new Refusal(422, 'Body cannot be blank');
}

function checkVerdict(pull: Pull, { state, body, user }: Review, commentCount: number): void {
  if (state !== 'COMMENTED' && user === pull.user) {
    throw new Refusal(422, `Can not ${state === 'APPROVED' ? 'approve' : 'request changes on'} your own pull request`);
  }
  if (state !== 'APPROVED' && commentCount === 0) requireText(body);
}

export function reviewState(review: Review): Review['state'] | 'PENDING' {
  return review.submittedAt ? review.state : 'PENDING';
}
