import type { SkippedComment, TicketComment } from '../../domain/comment.ts';
import { limitBody } from '../../plan/comments.ts';
import { copyId } from '../../plan/companions.ts';
import { isReadyNote } from '../../plan/handover.ts';
import { type Post, withReferred } from '../../plan/references.ts';
import { head } from '../../text/format.ts';
import { holdsTrigger, isDerivedId, type Linear, REPOSITORY_QUESTION, saidId } from './linear.ts';

export const USER = 'id name guest app';

/** Enough to find the place in the description, which the agent has too. */
const QUOTE_LIMIT = 1_000;

const ITS_ISSUE = 'issue { id identifier assignee { id } }';

export const COMMENT = `id body url createdAt updatedAt editedAt parentId ${ITS_ISSUE}
  quotedText parent { quotedText } documentContent { id ${ITS_ISSUE} }
  user { ${USER} } botActor { name } externalUser { name }`;

export interface UserNode {
  id: string;
  name: string;
  guest: boolean;
  app: boolean;
}

interface ItsIssue {
  issue: { id: string; identifier: string; assignee: { id: string } | null } | null;
}

export interface CommentNode extends ItsIssue {
  id: string;
  body: string;
  url: string;
  createdAt: string;
  updatedAt: string;
  editedAt: string | null;
  parentId: string | null;
  quotedText: string | null;
  parent: { quotedText: string | null } | null;
  documentContent: (ItsIssue & { id: string }) | null;
  user: UserNode | null;
  botActor: { name: string | null } | null;
  externalUser: { name: string } | null;
}

/** Someone else's comment: one that steers, or one that is skipped. */
export type ReadComment = { comment: TicketComment } | { skipped: SkippedComment & { key: string; id: string } };

/** The comments on these issues. One on selected text belongs to the description, and not to the issue itself. */
export function onIssues(issue: object): object {
  return { or: [{ issue }, { documentContent: { issue } }] };
}

/** Who may steer from Linear. */
export function whyNotSteer(user: UserNode | null, isRelayed: boolean, { board }: Linear): string | null {
  if (user && board.steerers?.includes(user.id)) return null;
  if (!user || user.app || isRelayed) return 'an integration or an outside user';
  if (user.guest) return 'a guest';
  return board.steerers ? 'not in LO_LINEAR_USERS' : null;
}

/** Null for one of ours, and for one that is on no ticket. */
export function readComment(node: CommentNode, linear: Linear): ReadComment | null {
  const issue = node.issue ?? node.documentContent?.issue;
  if (!issue || isDerivedId(node.id) || isOfPanel(node, linear)) return null;
  const author = authorOf(node);
  const why = whyNotSteer(node.user, node.botActor !== null || node.externalUser !== null, linear);
  if (why) return { skipped: { id: node.id, key: issue.id, author, why } };
  const quoted = node.quotedText ?? node.parent?.quotedText;
  const comment: TicketComment = {
    ...limitBody(node.body),
    id: node.id,
    key: issue.id,
    label: issue.identifier,
    place: 'ticket-comment',
    author,
    createdAt: Date.parse(node.createdAt),
    url: node.url,
    target: node.id,
    thread: node.parentId ?? node.id,
    hasTrigger: holdsTrigger(node.body, linear),
    assignee: issue.assignee?.id,
    ...(node.parentId === saidId(issue.id, REPOSITORY_QUESTION) && { isReplyToQuestion: true }),
    ...(quoted && { quoted: head(quoted, QUOTE_LIMIT) }),
    ...(node.documentContent && { descriptionId: node.documentContent.id }),
  };
  return { comment };
}

/** Linear starts an agent's thread with a comment that has no author, and copies some lines of our panel into it. */
function isOfPanel({ user, body }: CommentNode, { board: { agent } }: Linear): boolean {
  if (!agent) return false;
  return user ? user.id === agent.id : body.startsWith('This thread is for an agent session');
}

/** A companion pull request's own copy of a comment. It has its own id, and so its own answer. */
export function copyOf(comment: TicketComment, repo: string): TicketComment {
  return { ...comment, id: copyId(comment.id, repo), copyFor: repo };
}

/** The id by which Linear knows a comment or a copy of it. */
export const originalId = (id: string): string => id.replace(/@.*/, '');

export function thoseThatSteer(comments: (ReadComment | null)[]): TicketComment[] {
  return comments.flatMap((one) => (one && 'comment' in one ? [one.comment] : []));
}

/** Of all the comments on one ticket, those that steer, each with the skipped ones that it refers to. */
export function readWholeThread(nodes: CommentNode[], linear: Linear): ReadComment[] {
  const read = nodes.toReversed().map((node) => {
    const one = readComment(node, linear);
    const isStatus = isDerivedId(node.id) ? isReadyNote(node.body) : isOfPanel(node, linear);
    const post: Post = {
      ...{ id: node.id, author: authorOf(node), body: node.body, url: node.url, replyTo: node.parentId },
      createdAt: Date.parse(node.createdAt),
      editedAt: node.editedAt ? Date.parse(node.editedAt) : null,
      from: isStatus ? 'status' : !one ? 'us' : 'comment' in one ? 'steerer' : 'skipped',
      place: 'ticket-comment',
    };
    return { post, steering: thoseThatSteer([one]) };
  });
  const posts = read.map(({ post }) => post);
  return read.flatMap(({ post, steering }) =>
    steering.map((comment) => ({ comment: withReferred(comment, post, posts) })),
  );
}

function authorOf({ externalUser, user, botActor }: CommentNode): string {
  return externalUser?.name ?? user?.name ?? botActor?.name ?? 'someone';
}
