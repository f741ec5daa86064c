import type { LinearDocument } from '@linear/sdk';
import type { UnansweredComment } from '../../domain/comment.ts';
import { ServiceError } from '../../domain/errors.ts';
import { head, oneLine } from '../../text/format.ts';
import { createOnce } from './client.ts';
import { answerId, derivedId } from './ids.ts';
import { type Linear, SIGNATURE } from './linear.ts';

/** Far more than anyone reads in a comment. */
const BODY_LIMIT = 30_000;

type Attachment = Pick<LinearDocument.Attachment, 'id' | 'title' | 'url'>;

const signed = (linear: Linear, text: string): string => `${SIGNATURE} ${head(linear.redact(text), BODY_LIMIT)}`;

function ignoreRefusal(error: unknown): void {
  if (!(error instanceof ServiceError && error.kind === 'refused')) throw error;
}

/** Safe to repeat. Returns the time of the first claim, by Linear's clock. */
export async function claimTicket(linear: Linear, key: string, assigneeId: string | null): Promise<number> {
  const input = { issueId: key, ...linear.claim, metadata: { assignee: assigneeId } };
  const attachment = await (await linear.api.sdk.createAttachment(input)).attachment;
  if (!attachment) throw new ServiceError('Linear', 'temporary', 'the claim could not be read back');
  await moveTicket(linear, key, 'working');
  return attachment.createdAt.getTime();
}

async function readAttachments({ api }: Linear, key: string): Promise<Attachment[]> {
  const { issue } = await api.request<{ issue: { attachments: { nodes: Attachment[] } } }>(
    'query Attachments($id: String!) { issue(id: $id) { attachments(first: 100) { nodes { id title url } } } }',
    { id: key },
  );
  return issue.attachments.nodes;
}

/** Deletes the claim's attachment, if there is one. The ticket stays in its column. */
export async function releaseClaim(linear: Linear, key: string): Promise<void> {
  for (const { id, title } of await readAttachments(linear, key)) {
    if (title === linear.claim.title) await linear.api.sdk.deleteAttachment(id);
  }
}

/** Replaces the claim with a link to the pull request. */
export async function linkPull(linear: Linear, key: string, pull: { number: number; url: string }): Promise<void> {
  // Linear's GitHub integration makes the same link within seconds, and Linear may refuse whoever comes second.
  if (!(await readAttachments(linear, key)).some(({ url }) => url === pull.url)) {
    const input = { issueId: key, title: `Pull request #${pull.number}`, url: pull.url };
    await linear.api.sdk.createAttachment(input).catch(ignoreRefusal);
  }
  await releaseClaim(linear, key);
}

export async function moveTicket({ api, board }: Linear, key: string, to: 'working' | 'review'): Promise<void> {
  const { teamId = '' } = await api.sdk.issue(key);
  const stateId = board.moves[teamId]?.[to];
  if (stateId) await api.sdk.updateIssue(key, { stateId });
}

/** Comments on a ticket, once for each `occasion`. */
export async function sayOnTicket(linear: Linear, key: string, occasion: string, text: string): Promise<void> {
  const input = { id: derivedId('say', key, occasion), issueId: key, body: signed(linear, text) };
  await createOnce(linear.api, 'comment', input);
}

export async function answerOnTicket(
  linear: Linear,
  key: string,
  comment: UnansweredComment,
  text: string,
): Promise<void> {
  const input = {
    id: answerId(comment.id),
    issueId: key,
    parentId: comment.thread ?? undefined,
    body: signed(linear, text),
  };
  await createOnce(linear.api, 'comment', input);
}

export async function reactOnTicket({ api }: Linear, comment: UnansweredComment): Promise<void> {
  const on = comment.place === 'ticket-text' ? { issueId: comment.target } : { commentId: comment.target };
  const input = { ...on, id: derivedId('seen', comment.id), emoji: 'eyes' };
  // A refusal means that the reaction exists already, or that the comment is gone. Neither needs another try.
  await api.sdk.createReaction(input).catch(ignoreRefusal);
}

/** Files a ticket where the loop will take it, once for each `occasion`. */
export async function fileTicket(
  linear: Linear,
  occasion: string,
  title: string,
  description: string,
): Promise<{ label: string; url: string }> {
  const { api, board } = linear;
  const input = {
    id: derivedId('ticket', occasion),
    title: oneLine(linear.redact(title)),
    description: signed(linear, description),
    teamId: board.team.id,
    stateId: board.readyId,
    assigneeId: board.tiers[0]?.[0],
  };
  await createOnce(api, 'issue', input);
  const issue = await api.sdk.issue(input.id);
  return { label: issue.identifier, url: issue.url };
}
