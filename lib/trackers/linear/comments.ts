import type { SkippedComment, TicketComment } from '../../domain/comment.ts';
import { limitBody } from '../../plan/comments.ts';
import { hasWord } from '../../text/format.ts';
import { isDerivedId, type Linear } from './linear.ts';

export const USER = 'id name guest app';

export const COMMENT = `id body url createdAt updatedAt parentId issue { id identifier assignee { id } }
  user { ${USER} } botActor { name } externalUser { name }`;

export interface UserNode {
  id: string;
  name: string;
  guest: boolean;
  app: boolean;
}

export interface CommentNode {
  id: string;
  body: string;
  url: string;
  createdAt: string;
  updatedAt: string;
  parentId: string | null;
  issue: { id: string; identifier: string; assignee: { id: string } | null };
  user: UserNode | null;
  botActor: { name: string | null } | null;
  externalUser: { name: string } | null;
}

/** Someone else's comment: one that steers, or one that is skipped. */
export type ReadComment = { comment: TicketComment } | { skipped: SkippedComment & { key: string; id: string } };

/** Who may steer from Linear. */
export function whyNotSteer(user: UserNode | null, isRelayed: boolean, { board }: Linear): string | null {
  if (user && board.steerers?.includes(user.id)) return null;
  if (!user || user.app || isRelayed) return 'an integration or an outside user';
  if (user.guest) return 'a guest';
  return board.steerers ? 'not in LO_LINEAR_USERS' : null;
}

/** Null for one of ours. */
export function readComment(node: CommentNode, linear: Linear): ReadComment | null {
  if (isDerivedId(node.id)) return null;
  const author = node.externalUser?.name ?? node.user?.name ?? node.botActor?.name ?? 'someone';
  const why = whyNotSteer(node.user, node.botActor !== null || node.externalUser !== null, linear);
  if (why) return { skipped: { id: node.id, key: node.issue.id, author, why } };
  const comment: TicketComment = {
    ...limitBody(node.body),
    id: node.id,
    key: node.issue.id,
    label: node.issue.identifier,
    place: 'ticket-comment',
    author,
    createdAt: Date.parse(node.createdAt),
    url: node.url,
    target: node.id,
    thread: node.parentId ?? node.id,
    hasTrigger: hasWord(node.body, linear.trigger),
    assignee: node.issue.assignee?.id,
  };
  return { comment };
}

export function thoseThatSteer(comments: (ReadComment | null)[]): TicketComment[] {
  return comments.flatMap((one) => (one && 'comment' in one ? [one.comment] : []));
}
