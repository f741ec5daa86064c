import type { UnansweredComment } from '../../domain/comment.ts';
import { ServiceError } from '../../domain/errors.ts';
import { head, oneLine } from '../../text/format.ts';
import { createOnce } from './client.ts';
import { answerId, derivedId } from './ids.ts';
import { type Linear, SIGNATURE } from './linear.ts';

/** Far more than anyone reads in a comment. */
const BODY_LIMIT = 30_000;

const signed = (linear: Linear, text: string): string => `${SIGNATURE} ${head(linear.redact(text), BODY_LIMIT)}`;

function ignoreRefusal(error: unknown): void {
  if (!(error instanceof ServiceError && error.kind === 'refused')) throw error;
}

async function attach(
  { api }: Linear,
  issueId: string,
  link: { title: string; url: string },
): Promise<{ createdAt: string }> {
  const { attachmentCreate } = await api.request<{
    attachmentCreate: { attachment: { createdAt: string } };
  }>(
    'mutation Attach($input: AttachmentCreateInput!) { attachmentCreate(input: $input) { attachment { createdAt } } }',
    { input: { issueId, ...link } },
  );
  return attachmentCreate.attachment;
}

/** Safe to repeat. Gives the time of the first claim, by Linear's clock. */
export async function claimTicket(linear: Linear, key: string): Promise<number> {
  const { createdAt } = await attach(linear, key, linear.claim);
  await moveTicket(linear, key, 'working');
  return Date.parse(createdAt);
}

/** Swaps the claim for the pull request's link. */
export async function linkPull(linear: Linear, key: string, pull: { number: number; url: string }): Promise<void> {
  const { api, claim } = linear;
  const { issue } = await api.request<{
    issue: { attachments: { nodes: { id: string; title: string; url: string }[] } };
  }>('query Links($id: String!) { issue(id: $id) { attachments(first: 100) { nodes { id title url } } } }', {
    id: key,
  });
  const links = issue.attachments.nodes;
  // Linear's GitHub integration makes the same link within seconds, and Linear may refuse whoever comes second.
  if (!links.some(({ url }) => url === pull.url)) {
    await attach(linear, key, { title: `Pull request #${pull.number}`, url: pull.url }).catch(ignoreRefusal);
  }
  for (const { id } of links.filter(({ title }) => title === claim.title)) {
    await api.request('mutation Unclaim($id: String!) { attachmentDelete(id: $id) { success } }', { id });
  }
}

export async function moveTicket({ api, board }: Linear, key: string, to: 'working' | 'review'): Promise<void> {
  const { issue } = await api.request<{ issue: { team: { id: string } } }>(
    'query TeamOf($id: String!) { issue(id: $id) { team { id } } }',
    { id: key },
  );
  const stateId = board.moves[issue.team.id]?.[to];
  if (!stateId) return;
  await api.request(
    'mutation Move($id: String!, $input: IssueUpdateInput!) { issueUpdate(id: $id, input: $input) { success } }',
    { id: key, input: { stateId } },
  );
}

/** Says something on a ticket, once for each `occasion`. */
export async function sayOnTicket(linear: Linear, key: string, occasion: string, text: string): Promise<void> {
  const input = { id: derivedId('say', key, occasion), issueId: key, body: signed(linear, text) };
  await createOnce(linear.api, 'comment', input);
}

export async function answerOnTicket(
  linear: Linear,
  key: string,
  note: UnansweredComment,
  text: string,
): Promise<void> {
  const input = { id: answerId(note.id), issueId: key, parentId: note.thread ?? undefined, body: signed(linear, text) };
  await createOnce(linear.api, 'comment', input);
}

export async function reactOnTicket({ api }: Linear, note: UnansweredComment): Promise<void> {
  const on = note.place === 'ticket-text' ? { issueId: note.target } : { commentId: note.target };
  const mutation = 'mutation React($input: ReactionCreateInput!) { reactionCreate(input: $input) { success } }';
  const input = { ...on, id: derivedId('seen', note.id), emoji: 'eyes' };
  // Refused means that it is there already, or that the comment is gone. Neither needs another try.
  await api.request(mutation, { input }).catch(ignoreRefusal);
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
  const { issue } = await api.request<{ issue: { identifier: string; url: string } }>(
    'query Filed($id: String!) { issue(id: $id) { identifier url } }',
    { id: input.id },
  );
  return { label: issue.identifier, url: issue.url };
}
