import type { WorkJob } from '../domain/job.ts';
import type { Local, PartialWorld } from '../domain/world.ts';
import { type Chore, DESK, describeAction } from './actions.ts';
import { type Decision, RANK, type Step } from './decision.ts';
import { recordOf } from './records.ts';
import type { TicketItem } from './work-items.ts';

export const NO_PULL = { prUrl: null, isDraft: null, question: null, evidence: null, objections: [], caveats: [] };

/** A ticket with no open pull request of ours is taken, waits, or is left alone. */
export function decideTicket(workItem: TicketItem, world: PartialWorld): Decision {
  const { work, ticket, comments, skipped } = workItem;
  const item = { title: ticket.title, ticketUrl: ticket.url, skipped, ...work, ...NO_PULL };
  const step = stepOf(workItem, world);
  const routineChores = parkedAlert(workItem, world.local);
  return { item, step, comments, routineChores, whyUnwanted: null, isUnwritten: step.stage === 'queued' };
}

function stepOf({ work, ticket, refusal, order, waitsForReadyColumn }: TicketItem, world: PartialWorld): Step {
  if (refusal) {
    const chores: Chore[] = [{ ...work, kind: 'release', reason: refusal }];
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
  const { hold, lastError } = recordOf(local, work.key);
  if (hold?.kind !== 'parked') return [];
  const alert = { event: 'parked', ticket: work.label, title, url, reason: lastError ?? 'parked' } as const;
  return [{ ...work, kind: 'notify', alert, once: `parked:${work.key}:${hold.at}` }];
}
