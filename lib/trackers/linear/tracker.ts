import type { LinearDocument } from '@linear/sdk';
import type { Reaction, TicketComment } from '../../domain/comment.ts';
import { ServiceError } from '../../domain/errors.ts';
import type { Pull } from '../../domain/pull.ts';
import type { RouteHints } from '../../domain/routing.ts';
import type { Part, Ticket, TicketDetails, TicketLinks } from '../../domain/ticket.ts';
import type { DownloadedImage } from '../../machine/images.ts';
import { withRetries } from '../../machine/retry.ts';
import { pullName } from '../../plan/actions.ts';
import type { ProbeScope } from '../../plan/probe-scope.ts';
import { withoutRepositoryLines } from '../../plan/routing.ts';
import { head, oneLine } from '../../text/format.ts';
import { paragraphs, plain } from '../../text/markdown.ts';
import type { BoardTracker } from '../tracker.ts';
import { readyColumnOf } from './board.ts';
import { createOnce, isInvalidInput, type LinearApi } from './client.ts';
import { inheritedFrom, relateOnce } from './follow-up.ts';
import { downloadImages } from './images.ts';
import {
  answerId,
  BODY_LIMIT,
  derivedId,
  isTitled,
  type Linear,
  REPOSITORY_QUESTION,
  SIGNATURE,
  saidId,
} from './linear.ts';
import { readLinks } from './links.ts';
import { addLine } from './panel.ts';
import { type LinearReading, probeLinear } from './probe.ts';
import { readHints, recordAnswer } from './route-hints.ts';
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

  read(key: string, copyFor?: string): Promise<TicketDetails | null> {
    return readTicket(this.#linear, key, copyFor);
  }

  readHints(key: string): Promise<Record<string, RouteHints>> {
    return readHints(this.#linear, [key]);
  }

  askRepository(key: string, text: string): Promise<void> {
    return this.say(key, REPOSITORY_QUESTION, text);
  }

  recordRepository(key: string, names: string[]): Promise<void> {
    return recordAnswer(this.#linear, key, names);
  }

  readLinks(key: string): Promise<TicketLinks> {
    return readLinks(this.#linear, key);
  }

  async claim({ key, assignee, delegation, claim }: Ticket, alsoFor: string[] = []): Promise<number> {
    const isShared = alsoFor.length > 0 || claim?.isShared;
    const metadata = { assignee: assignee?.id ?? null, ...(isShared && { isShared, at: Date.now() }) };
    for (const link of alsoFor.flatMap((name) => this.#linear.repositories?.claims[name] ?? [])) {
      await this.#api.sdk.createAttachment({ issueId: key, ...link, metadata });
    }
    const input = { issueId: key, ...this.#linear.claim, metadata };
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
    for (const attachment of await this.#attachments(key)) {
      if (isTitled(attachment, this.#linear.claim)) await this.#api.sdk.deleteAttachment(attachment.id);
    }
  }

  async link({ key, claim }: Ticket, pull: Pick<Pull, 'number' | 'url'>): Promise<void> {
    if (!claim) return;
    // Linear's GitHub integration makes the same link within seconds, and Linear may refuse whoever comes second.
    if (!(await this.#attachments(key)).some(({ url }) => url === pull.url)) {
      const input = {
        issueId: key,
        title: `Pull request ${pullName(pull.number, this.#linear.repositories?.own)}`,
        url: pull.url,
      };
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
    const input = { id: saidId(key, idempotencyKey), issueId: key, body: this.#signed(text) };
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
    const teamId = inherited?.teamId ?? board.team.id;
    const input = {
      ...inherited,
      id: derivedId('ticket', idempotencyKey),
      title: oneLine(redact(title)),
      description: this.#described(description),
      teamId,
      stateId: readyColumnOf(board, teamId),
      assigneeId: board.tiers[0]?.[0],
    };
    await createOnce(this.#api, 'issue', input);
    if (sourceKey && inherited) await relateOnce(this.#linear, sourceKey, input.id);
    const issue = await this.#api.sdk.issue(input.id);
    return { label: issue.identifier, url: issue.url };
  }

  fileSubIssues(key: string, idempotencyKey: string, parts: Part[]): Promise<Ticket[]> {
    const signed = parts.map(({ title, description }) => {
      return { title: oneLine(this.#linear.redact(title)), description: this.#described(description) };
    });
    return fileSubIssues(this.#linear, key, idempotencyKey, signed);
  }

  downloadImages(text: string, dir: string): Promise<DownloadedImage[]> {
    return downloadImages(text, dir, this.#api);
  }

  /** A ticket that we file belongs to the repository that it came from, whatever the text that it quotes says. */
  #described(text: string): string {
    const own = this.#linear.repositories?.own;
    return own ? paragraphs(this.#signed(withoutRepositoryLines(text)), `repo: ${own}`) : this.#signed(text);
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
