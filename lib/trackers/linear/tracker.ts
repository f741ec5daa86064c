import type { LinearDocument } from '@linear/sdk';
import type { Reaction, TicketComment } from '../../domain/comment.ts';
import { ServiceError } from '../../domain/errors.ts';
import type { Pull } from '../../domain/pull.ts';
import type { Part, Ticket, TicketDetails, TicketLinks } from '../../domain/ticket.ts';
import type { DownloadedImage } from '../../machine/images.ts';
import { withRetries } from '../../machine/retry.ts';
import { head, oneLine } from '../../text/format.ts';
import { plain } from '../../text/markdown.ts';
import type { BoardTracker, ProbeScope } from '../tracker.ts';
import { createOnce, isInvalidInput, type LinearApi } from './client.ts';
import { inheritedFrom, relateOnce } from './follow-up.ts';
import { downloadImages } from './images.ts';
import { answerId, BODY_LIMIT, derivedId, type Linear, SIGNATURE } from './linear.ts';
import { readLinks } from './links.ts';
import { addLine } from './panel.ts';
import { type LinearReading, probeLinear } from './probe.ts';
import { fileSubIssues } from './sub-issues.ts';
import { readTicket } from './ticket.ts';

const EMOJI: Record<Reaction, string> = { seen: 'eyes', acknowledged: '+1' };

type Attachment = Pick<LinearDocument.Attachment, 'id' | 'title' | 'url'>;

function ignoreRefusal(error: unknown): void {
  if (!(error instanceof ServiceError && error.kind === 'refused')) throw error;
}

export class LinearTracker implements BoardTracker {
  readonly #linear: Linear;
  readonly #api: LinearApi;

  constructor(linear: Linear) {
    this.#linear = linear;
    this.#api = linear.api;
  }

  probe(scope: ProbeScope, last?: LinearReading): Promise<LinearReading> {
    return probeLinear(this.#linear, scope, last);
  }

  read(key: string): Promise<TicketDetails | null> {
    return readTicket(this.#linear, key);
  }

  readLinks(key: string): Promise<TicketLinks> {
    return readLinks(this.#linear, key);
  }

  async claim({ key, assignee, delegation }: Ticket): Promise<number> {
    const input = { issueId: key, ...this.#linear.claim, metadata: { assignee: assignee?.id ?? null } };
    const attachment = await (await this.#api.sdk.createAttachment(input)).attachment;
    if (!attachment) throw new ServiceError('Linear', 'temporary', 'the claim could not be read back');
    await this.move(key, 'working');
    if (delegation?.refusal === null) {
      const { request } = delegation;
      await this.answer(request, `Taken, as ${plain(request.author)} asked. A draft pull request follows.`);
    }
    return attachment.createdAt.getTime();
  }

  async release(key: string): Promise<void> {
    for (const { id, title } of await this.#attachments(key)) {
      if (title === this.#linear.claim.title) await this.#api.sdk.deleteAttachment(id);
    }
  }

  async link({ key, claim }: Ticket, pull: Pick<Pull, 'number' | 'url'>): Promise<void> {
    if (!claim) return;
    // Linear's GitHub integration makes the same link within seconds, and Linear may refuse whoever comes second.
    if (!(await this.#attachments(key)).some(({ url }) => url === pull.url)) {
      const input = { issueId: key, title: `Pull request #${pull.number}`, url: pull.url };
      await this.#api.sdk.createAttachment(input).catch(ignoreRefusal);
    }
    await this.release(key);
  }

  async move(key: string, to: 'working' | 'review'): Promise<void> {
    const { teamId = '' } = await this.#api.sdk.issue(key);
    const stateId = this.#linear.board.moves[teamId]?.[to];
    if (stateId) await this.#api.sdk.updateIssue(key, { stateId });
  }

  say(key: string, idempotencyKey: string, text: string): Promise<void> {
    const input = { id: derivedId('say', key, idempotencyKey), issueId: key, body: this.#signed(text) };
    return createOnce(this.#api, 'comment', input);
  }

  async answer({ id, key, place, thread, descriptionId }: TicketComment, text: string): Promise<void> {
    const panel = this.#linear.lastSessions?.()?.panels.find((one) => thread && one.thread === thread);
    // The comment is the answer. The copy is for whoever reads only the panel, and its failure must not hold that up.
    if (panel && place === 'ticket-comment') {
      await addLine(this.#linear, panel.id, id, { type: 'thought', body: text }).catch(() => {});
    }
    const on = descriptionId ? { documentContentId: descriptionId } : { issueId: key };
    const input = { ...on, id: answerId(id), parentId: thread ?? undefined, body: this.#signed(text) };
    return createOnce(this.#api, 'comment', input);
  }

  async react({ id, place, target }: TicketComment, reaction: Reaction = 'seen'): Promise<void> {
    const on = place === 'ticket-text' || place === 'delegation' ? { issueId: target } : { commentId: target };
    try {
      await withRetries(() =>
        this.#api.sdk.createReaction({ ...on, id: derivedId(reaction, id), emoji: EMOJI[reaction] }),
      );
    } catch (error) {
      // The reaction exists already, or the comment is gone.
      if (!isInvalidInput(error)) throw error;
    }
  }

  async assigneeOnGitHub(key: string): Promise<number | null> {
    const { issue } = await this.#api.request<{ issue: { assignee: { gitHubUserId: string | null } | null } }>(
      'query Assignee($id: String!) { issue(id: $id) { assignee { gitHubUserId } } }',
      { id: key },
    );
    return Number(issue.assignee?.gitHubUserId) || null;
  }

  async file(
    idempotencyKey: string,
    title: string,
    description: string,
    sourceKey?: string,
  ): Promise<{ label: string; url: string }> {
    const { board, redact } = this.#linear;
    const inherited = sourceKey ? await inheritedFrom(this.#linear, sourceKey) : null;
    const input = {
      ...inherited,
      id: derivedId('ticket', idempotencyKey),
      title: oneLine(redact(title)),
      description: this.#signed(description),
      teamId: board.team.id,
      stateId: board.readyId,
      assigneeId: board.tiers[0]?.[0],
    };
    await createOnce(this.#api, 'issue', input);
    if (sourceKey && inherited) await relateOnce(this.#linear, sourceKey, input.id);
    const issue = await this.#api.sdk.issue(input.id);
    return { label: issue.identifier, url: issue.url };
  }

  fileSubIssues(key: string, idempotencyKey: string, parts: Part[]): Promise<Ticket[]> {
    const signed = parts.map(({ title, description }) => {
      return { title: oneLine(this.#linear.redact(title)), description: this.#signed(description) };
    });
    return fileSubIssues(this.#linear, key, idempotencyKey, signed);
  }

  downloadImages(text: string, dir: string): Promise<DownloadedImage[]> {
    return downloadImages(text, dir, this.#api);
  }

  #signed(text: string): string {
    return `${SIGNATURE} ${head(this.#linear.redact(text), BODY_LIMIT)}`;
  }

  async #attachments(key: string): Promise<Attachment[]> {
    const { issue } = await this.#api.request<{ issue: { attachments: { nodes: Attachment[] } } }>(
      'query Attachments($id: String!) { issue(id: $id) { attachments(first: 100) { nodes { id title url } } } }',
      { id: key },
    );
    return issue.attachments.nodes;
  }
}
