import type { WorkJob } from '../domain/job.ts';
import type { Local, PartialWorld, TicketRecord } from '../domain/world.ts';
import { oneLine } from '../text/format.ts';
import { paragraphs } from '../text/markdown.ts';
import { type Chore, DESK, describeAction } from './actions.ts';
import { handOnTo } from './companions.ts';
import { type Decision, RANK, type Step } from './decision.ts';
import { acknowledgements } from './pleasantries.ts';
import { closedReason, isTaskKey } from './queue.ts';
import { recordOf } from './records.ts';
import type { TicketItem } from './work-items.ts';

export const NO_PULL = { prUrl: null, isDraft: null, question: null, evidence: null, objections: [], caveats: [] };

/** For the board's line. `question` has all of it. */
const CAUSE_LIMIT = 300;

function parkedEarly(key: string): string {
  const reply = isTaskKey(key) ? 'write in its chat' : 'comment on the ticket';
  return `parked before it had a pull request; to continue, run \`retry\` or ${reply}`;
}

/** A ticket with no open pull request of ours is taken, waits, or is left alone. */
export function decideTicket(workItem: TicketItem, world: PartialWorld): Decision {
  const { work, ticket, comments, pleasantries, skipped } = workItem;
  const cause = parkCause(recordOf(world.local, work.key));
  const own = {
    question: cause && paragraphs(parkedEarly(work.key), cause),
    withdrawn: closedReason(ticket) ?? undefined,
  };
  const item = { title: ticket.title, ticketUrl: ticket.url, skipped, ...work, ...NO_PULL, ...own };
  const step = stepOf(workItem, world);
  const routineChores = [...acknowledgements(work, pleasantries), ...parkedAlert(workItem, world.local)];
  return { item, step, comments, routineChores, whyUnwanted: null, isUnwritten: step.stage === 'queued' };
}

/** A hold of an earlier release has no cause of its own. */
function parkCause({ hold, lastError }: TicketRecord): string | null {
  return hold?.kind === 'parked' ? (hold.cause ?? lastError) : null;
}

export function parkedStep(key: string, local: Local): Step {
  const [text, cause] = [parkedEarly(key), parkCause(recordOf(local, key))];
  return { stage: 'parked', reason: cause ? `${text}. The cause: ${oneLine(cause, CAUSE_LIMIT)}` : text };
}

function stepOf({ work, ticket, refusal, order, waitsForReadyColumn }: TicketItem, world: PartialWorld): Step {
  if (refusal) {
    const chores: Chore[] = [{ ...work, kind: 'release', reason: refusal, handTo: handOnTo(ticket, world) }];
    return { stage: 'skipped', reason: refusal, chores: ticket.claim && !isAtDesk(work.key, world) ? chores : [] };
  }
  if (waitsForReadyColumn) return { stage: 'queued', reason: `waiting: ${ticket.column} comes after the ready column` };
  const job: WorkJob = { ...work, kind: 'author' };
  const rank = ticket.claim ? RANK.draft : RANK.newTicket;
  return { stage: 'queued', reason: describeAction(job), wanted: { job, rank, order } };
}

/** A claim adds an attachment and then moves the ticket. In between, the desk's claim would look withdrawn. */
function isAtDesk(key: string, { local, remote }: PartialWorld): boolean {
  const jobs = [...local.running.map(({ job }) => job), recordOf(local, DESK.key).unfinished];
  const waiting = remote.unanswered.filter((comment) => comment.key === key);
  return jobs.some((job) => job?.kind === 'desk' && waiting.some(({ id }) => id === job.comment.id));
}

function parkedAlert({ work, ticket: { title, url } }: TicketItem, local: Local): Chore[] {
  const record = recordOf(local, work.key);
  const { hold } = record;
  if (hold?.kind !== 'parked') return [];
  const alert = { event: 'parked', ticket: work.label, title, url, reason: parkCause(record) ?? 'parked' } as const;
  return [{ ...work, kind: 'notify', alert, once: `parked:${work.key}:${hold.at}` }];
}
