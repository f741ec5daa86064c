import { limitBody, type SkippedComment, type TicketComment } from '../../domain/comment.ts';
import { hasWord } from '../../text/format.ts';
import { isDerivedId } from './ids.ts';
import type { Linear } from './linear.ts';

export const SPEAKER = 'id name guest app';

export const COMMENT = `id body url createdAt updatedAt parentId issue { id identifier assignee { id } }
  user { ${SPEAKER} } botActor { name } externalUser { name }`;

export interface Speaker {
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
  user: Speaker | null;
  botActor: { name: string | null } | null;
  externalUser: { name: string } | null;
}

export type Heard = { note: TicketComment } | { skipped: SkippedComment & { key: string; id: string } };

/** Who may steer from Linear. */
export function whyNotSteer(user: Speaker | null, isRelayed: boolean, { board }: Linear): string | null {
  if (user && board.steerers?.includes(user.id)) return null;
  if (!user || user.app || isRelayed) return 'an integration or an outside user';
  if (user.guest) return 'a guest';
  return board.steerers ? 'not in LO_LINEAR_USERS' : null;
}

export function hearComment(node: CommentNode, linear: Linear): Heard | null {
  if (isDerivedId(node.id)) return null;
  const author = node.externalUser?.name ?? node.user?.name ?? node.botActor?.name ?? 'someone';
  const why = whyNotSteer(node.user, node.botActor !== null || node.externalUser !== null, linear);
  if (why) return { skipped: { id: node.id, key: node.issue.id, author, why } };
  const note: TicketComment = {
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
  return { note };
}

export function notesIn(heard: (Heard | null)[]): TicketComment[] {
  return heard.flatMap((one) => (one && 'note' in one ? [one.note] : []));
}
