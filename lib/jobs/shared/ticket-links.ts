// What an agent is told of a ticket's attachments, the tickets around it, and our earlier pull requests for it.
import { ServiceError } from '../../domain/errors.ts';
import type { RelatedTicket, TicketLinks } from '../../domain/ticket.ts';
import { readOwnLines } from '../../github/body.ts';
import type { Thread } from '../../github/thread.ts';
import { historyOf } from '../../plan/history.ts';
import { splitInto } from '../../plan/splits.ts';
import { head, oneLine, shortSha, tail } from '../../text/format.ts';
import { paragraphs } from '../../text/markdown.ts';
import type { JobContext } from './context.ts';
import { block, commentText } from './prompts.ts';

/** In characters. */
const LIMITS = { parent: 10_000, account: 3_000, comments: 10_000, url: 500 };
/** Each costs a request to GitHub. */
const MAX_PULLS_OF_BLOCKER = 3;
const MAX_EARLIER_PULLS = 3;

const RELATIONS: Record<RelatedTicket['relation'], string> = {
  parent: 'Its parent',
  'sub-issue': 'Its sub-issue',
  blocker: 'Blocked by',
  related: 'Related',
};
const LEFT_OUT = 'left out, as it comes from someone who may not steer';

/** The number of a pull request of this repository, by its address. */
function numberOf({ github }: JobContext, url: string | null): number | null {
  const [, repository, number] = /^(.*)\/pull\/(\d{1,9})$/.exec(url ?? '') ?? [];
  return repository?.toLowerCase() === github.repository.url.toLowerCase() ? Number(number) : null;
}

/** A link can lead to a pull request that is gone, or not ours. That must not stop the work. */
function nullIfRefused(error: unknown): null {
  if (error instanceof ServiceError && error.kind === 'refused') return null;
  throw error;
}

export function attachmentsBlock(context: JobContext, { attachments }: TicketLinks, pr: number | null): string | null {
  const lines = attachments
    .filter(({ url }) => pr === null || numberOf(context, url) !== pr)
    .map(({ title, url }) => {
      if (!url) return `- One is ${LEFT_OUT}.`;
      return `- ${title ? `${oneLine(title)}: ` : ''}${oneLine(url, LIMITS.url)}`;
    });
  return block('attachments', lines.join('\n'));
}

export async function relatedBlock(context: JobContext, { related }: TicketLinks): Promise<string | null> {
  const entries: string[] = [];
  for (const { relation, label, column, text, pullUrls } of related) {
    const lines = [
      `${RELATIONS[relation]}: ${label} (${column}): ${text ? oneLine(text.title) : `its text is ${LEFT_OUT}`}`,
    ];
    for (const url of pullUrls.slice(0, MAX_PULLS_OF_BLOCKER)) {
      lines.push(
        `Its pull request: ${url}${relation === 'blocker' || relation === 'sub-issue' ? await outcomeOf(context, url) : ''}`,
      );
    }
    if (relation === 'parent' && text?.description) lines.push(head(text.description, LIMITS.parent));
    entries.push(lines.join('\n').replaceAll('\n', '\n  '));
  }
  return block('related-tickets', entries.join('\n\n'));
}

async function outcomeOf(context: JobContext, url: string): Promise<string> {
  const number = numberOf(context, url);
  if (number === null) return ', in another repository';
  const outcome = await context.github.readOutcome(number).catch(nullIfRefused);
  if (!outcome) return '';
  if (outcome.state !== 'merged') return outcome.state === 'open' ? ', not merged yet' : ', closed without merging';
  return `, merged into ${outcome.base}${outcome.commit ? ` as ${shortSha(outcome.commit)}` : ''}`;
}

/** Our pull requests for this ticket that came before `pr`, with what people said of them. */
export async function earlierAttemptBlocks(
  context: JobContext,
  key: string,
  { attachments }: TicketLinks,
  pr: number | null,
): Promise<string> {
  // The probe forgets old pull requests, and a person can delete an attachment. Either is enough.
  const probed = context.lastGitHubReading()?.pulls.filter(({ origin }) => origin.key === key) ?? [];
  const linked = attachments.flatMap(({ url }) => numberOf(context, url) ?? []);
  const numbers = [...new Set([...probed.map(({ number }) => number), ...linked])]
    .filter((number) => number < (pr ?? Infinity))
    .sort((a, b) => a - b);
  const blocks: (string | null)[] = [];
  for (const number of numbers.slice(-MAX_EARLIER_PULLS)) {
    const thread = await context.github.read(number).catch(nullIfRefused);
    const isEarlier = thread?.pull.origin.key === key && thread.pull.state !== 'open';
    if (isEarlier && !isBlank(thread)) blocks.push(block('earlier-attempt', describeAttempt(thread)));
  }
  return paragraphs(...blocks);
}

/** Such as the empty draft of a ticket that was cancelled. Nobody turned anything down there. */
function isBlank({ pull, comments }: Thread): boolean {
  return pull.state === 'closed' && !historyOf(pull).worked && comments.every(({ isOurs }) => isOurs);
}

function describeAttempt({ pull, body, comments }: Thread): string {
  const said = comments.filter(({ isOurs }) => !isOurs).map(commentText);
  const split = splitInto(pull);
  const end = pull.state === 'merged' ? 'was merged' : `was closed without merging${split ? `, as ${split}` : ''}`;
  return paragraphs(
    `Pull request #${pull.number}, from the branch ${pull.branch}, was for this same ticket, and ${end}.`,
    said.length > 0
      ? `What people said on it:\n\n${tail(said.join('\n\n'), LIMITS.comments)}`
      : 'Nobody who may steer commented on it.',
    `How it was described:\n\n${head(readOwnLines(body, 'summary'), LIMITS.account).replace(/^/gm, '  ')}`,
  );
}
