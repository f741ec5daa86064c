import type { TicketComment, UnansweredComment } from '../domain/comment.ts';
import type { Pull } from '../domain/pull.ts';
import type { Local, PartialWorld, Policy } from '../domain/world.ts';
import { sliced } from '../text/format.ts';

/** Long enough for a stack trace and a paragraph; a pasted log would crowd the ticket out of the prompt. */
export const COMMENT_READ_LIMIT = 10_000;
export const HOUR_MS = 3_600_000;
/** How far back a comment still counts, unless LO_FEEDBACK_SINCE says. */
const FEEDBACK_DAYS = 14;

type Moment = Pick<PartialWorld, 'now' | 'policy' | 'local'>;

export function limitBody(body: string): Pick<UnansweredComment, 'body' | 'cut'> {
  return { body: sliced(body, 0, COMMENT_READ_LIMIT), cut: body.length > COMMENT_READ_LIMIT };
}

export function isOnTicket(comment: UnansweredComment): comment is TicketComment {
  return ['ticket-comment', 'ticket-text', 'delegation', 'stop', 'chat'].includes(comment.place);
}

export function seenKey(comment: UnansweredComment): string {
  return `see:${comment.id}`;
}

export function handInKey(jobId: string, commentId: string): string {
  return `hand-in:${jobId}:${commentId}`;
}

/** It holds even if the comment has since been deleted. */
export function wasHandedComment(jobId: string, { done }: Local): boolean {
  return done.some((key) => key.startsWith(handInKey(jobId, '')));
}

export function wasSeen(comment: UnansweredComment, { done }: Local): boolean {
  return done.includes(seenKey(comment));
}

/** Older comments are not instructions. */
export function cutOff({ policy, now }: Omit<Moment, 'local'>): number {
  return policy.feedbackSince ?? now - FEEDBACK_DAYS * 24 * HOUR_MS;
}

/**
 * Whether a comment is still to be answered. Our reaction promised an answer, so a comment that we have seen does not
 * expire. Neither does a message in the chat, which only the operator can write.
 */
export function isOwed(comment: UnansweredComment, moment: Moment): boolean {
  if (comment.place === 'chat' || comment.createdAt >= cutOff(moment)) return true;
  return moment.policy.feedbackSince === null && wasSeen(comment, moment.local);
}

/** How far back a probe reads, and which older comments it keeps all the same. */
export interface Retention {
  since: number;
  isOwed(comment: UnansweredComment): boolean;
}

export function retentionOf(moment: Moment): Retention {
  return { since: cutOff(moment), isOwed: (comment) => isOwed(comment, moment) };
}

export function describeCutOff({ feedbackSince }: Policy): string {
  return feedbackSince === null ? `over ${FEEDBACK_DAYS} days old` : 'older than LO_FEEDBACK_SINCE';
}

/** Why a comment must wait for its answer. The cap ends a conversation with a bot that answers every answer. */
export function replyCap(comment: UnansweredComment, pull: Pull | null, world: PartialWorld): string | null {
  const { local, policy, now } = world;
  const answers = pull?.markers.filter(({ kind, createdAt }) => kind === 'answer' && now - createdAt < HOUR_MS) ?? [];
  const [replies, where] =
    isOnTicket(comment) && comment.place !== 'chat'
      ? [local.repliedOn.filter((key) => key === comment.key).length, comment.label]
      : [answers.length, 'this pull request'];
  if (replies < policy.repliesPerHour) return null;
  return `waiting: LO_REPLIES_PER_HOUR (${policy.repliesPerHour}) is used up on ${where}`;
}

export function oldestFirst(a: { createdAt: number }, b: { createdAt: number }): number {
  return a.createdAt - b.createdAt;
}
