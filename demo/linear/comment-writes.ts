import { invalidInput, refuseOtherKeys } from './errors.ts';
import type { Reader } from './fields.ts';
import type { Caller, Comment } from './records.ts';
import { afterComment } from './sessions.ts';
import {
  attachmentsIn,
  byId,
  checkClientId,
  findIssue,
  insertComment,
  isOnDescription,
  newEntity,
  touch,
} from './workspace.ts';

type CommentInput = { id?: string; body?: string; issueId?: string; documentContentId?: string; parentId?: string };
type ReactionInput = { id?: string; commentId?: string; issueId?: string; emoji: string };
type AttachmentInput = {
  id?: string;
  issueId: string;
  url: string;
  title: string;
  subtitle?: string;
  metadata?: Record<string, unknown>;
};

function nonEmpty(body: string | undefined): string {
  if (!body?.trim()) throw invalidInput('A comment needs a body.');
  return body;
}

function ownComment({ workspace, viewer }: Caller, id: string): Comment {
  const comment = byId(workspace.comments, 'Comment', id);
  if (comment.user !== viewer) throw invalidInput('Only its author can change a comment.');
  return comment;
}

/** What hangs on an issue: comments, their reactions, and attachments. */
export const COMMENT_WRITES: Record<string, Reader> = {
  commentCreate(_, { workspace, viewer }, { input }: { input: CommentInput }) {
    refuseOtherKeys('CommentCreateInput', input, ['id', 'body', 'issueId', 'documentContentId', 'parentId']);
    checkClientId(workspace.ids, 'Comment', input.id);
    const parent = input.parentId ? byId(workspace.comments, 'Comment', input.parentId) : null;
    const described = parent && isOnDescription(parent) ? parent.issue : undefined;
    if (input.documentContentId !== described?.contentId || (described && input.issueId)) {
      throw invalidInput('incorrect parent', 'A reply must name the same parent resource as its thread.');
    }
    const issue = described ?? findIssue(workspace, input.issueId ?? '');
    const comment = insertComment(workspace, { id: input.id, body: nonEmpty(input.body), issue, parent, user: viewer });
    afterComment(workspace, comment);
    return { comment };
  },
  commentUpdate(_, caller, { id, input }: { id: string; input: { body?: string } }) {
    refuseOtherKeys('CommentUpdateInput', input, ['body']);
    const comment = Object.assign(ownComment(caller, id), { body: nonEmpty(input.body), editedAt: Date.now() });
    touch(comment);
    return { comment };
  },
  commentDelete(_, caller, { id }: { id: string }) {
    const comment = ownComment(caller, id);
    const stays = (other: Comment): boolean => other !== comment && other.parent !== comment;
    caller.workspace.comments = caller.workspace.comments.filter(stays);
    comment.issue.comments = comment.issue.comments.filter(stays);
    return { entityId: id };
  },
  reactionCreate(_, { workspace, viewer }, { input }: { input: ReactionInput }) {
    refuseOtherKeys('ReactionCreateInput', input, ['id', 'commentId', 'issueId', 'emoji']);
    checkClientId(workspace.ids, 'Reaction', input.id);
    const { reactions } = input.issueId
      ? findIssue(workspace, input.issueId)
      : byId(workspace.comments, 'Comment', input.commentId ?? '');
    const existing = reactions.find(({ user, emoji }) => user === viewer && emoji === input.emoji);
    if (!existing) reactions.push({ ...newEntity(workspace, input), emoji: input.emoji, user: viewer });
    return { reaction: existing ?? reactions.at(-1) };
  },
  attachmentCreate(_, { workspace, viewer }, { input }: { input: AttachmentInput }) {
    refuseOtherKeys('AttachmentCreateInput', input, ['id', 'issueId', 'url', 'title', 'subtitle', 'metadata']);
    const { url, title, subtitle = null, metadata = {} } = input;
    if (!URL.canParse(url)) throw invalidInput('Argument Validation Error', 'url must be a URL.');
    const issue = findIssue(workspace, input.issueId);
    const existing = issue.attachments.find((attachment) => attachment.url === url);
    if (existing) {
      touch(Object.assign(existing, { title, subtitle, metadata }));
      return { attachment: existing };
    }
    checkClientId(workspace.ids, 'Attachment', input.id);
    const attachment = { ...newEntity(workspace, input), url, title, subtitle, metadata, issue, creator: viewer };
    issue.attachments.push(attachment);
    return { attachment };
  },
  attachmentDelete(_, { workspace }, { id }: { id: string }) {
    const { issue } = byId(attachmentsIn(workspace), 'Attachment', id);
    issue.attachments = issue.attachments.filter((attachment) => attachment.id !== id);
    return { entityId: id };
  },
};
