import type { Ticket } from '../domain/ticket.ts';
import type { PartialWorld } from '../domain/world.ts';
import { count } from '../text/format.ts';
import type { Alert, Chore } from './actions.ts';
import { replyCap } from './comments.ts';
import { areCompanionsReady, linkCompanions } from './companions.ts';
import { type Decision, IN_MERGE_QUEUE, RANK, type Step } from './decision.ts';
import { assess, type PullStatus } from './evidence.ts';
import { handOver } from './handover.ts';
import { wasTicketEdited } from './history.ts';
import { withoutLabel } from './messages.ts';
import { nextStep } from './next-step.ts';
import { areParked } from './parked-comments.ts';
import { acknowledgements } from './pleasantries.ts';
import { recordOf } from './records.ts';
import { splitInto } from './splits.ts';
import { isLive, layersAbove, layersBelow } from './stack.ts';
import { whyWaitForBelow } from './stack-reasons.ts';
import { CLOSED_WITH_BASE, restore, retarget, whyStopLayer } from './stack-steps.ts';
import { type Checklist, caveatsOf, checklistDigest, checklistOf, objectionsTo, questionLine } from './summary.ts';
import { tellHalt } from './tell-halt.ts';
import { resolveThreads } from './threads.ts';
import { type PullItem, withdrawn, workOf } from './work-items.ts';

/** A pull request answers its comments first, then the operator's retry, and then takes its next step. */
export function decidePull(workItem: PullItem, world: PartialWorld): Decision {
  const { pull, ticket, comments, skipped, work } = workItem;
  const { policy, now, local } = world;
  const { pulls } = world.remote;
  const assessment = assess(pull, policy, now, pulls);
  const status: PullStatus = {
    pull,
    ...assessment,
    isEdited: wasTicketEdited(assessment.history, ticket),
    waitsForBelow: whyWaitForBelow(pull, pulls),
    upper: layersAbove(pull, pulls),
  };
  const isOpen = pull.state === 'open';
  const checklist = checklistOf(status);
  const item = {
    title: ticket?.title ?? withoutLabel(pull.title, pull.origin.label),
    ticketUrl: ticket?.url ?? null,
    prUrl: pull.url,
    isDraft: pull.isDraft,
    question: status.history.halt?.details?.question ?? null,
    evidence: isOpen ? status.evidence : null,
    objections: isOpen && !pull.isDraft ? objectionsTo(status, comments.length) : [],
    caveats: isOpen && !pull.isDraft ? caveatsOf(checklist, status.history) : [],
    stackedOn: isOpen ? layersBelow(pull, pulls)[0]?.number : undefined,
    skipped,
    ...work,
  };
  if (pull.unreadable) {
    const step: Step = { stage: pull.isDraft ? 'draft' : 'ready', reason: `waiting: ${pull.unreadable}` };
    return { item, step, comments: [], routineChores: [], whyUnwanted: null, isUnwritten: false };
  }

  const restoring = !isOpen && isLive(pull) && !withdrawn(pull, ticket, policy) ? restore(status, pulls) : [];
  if (restoring.length > 0) {
    const step: Step = { stage: 'draft', reason: CLOSED_WITH_BASE };
    const isUnwritten = !status.history.worked;
    return {
      item,
      step,
      comments: [],
      routineChores: restoring,
      whyUnwanted: null,
      whyStopped: step.reason,
      isUnwritten,
    };
  }

  const reactions = acknowledgements(work, workItem.pleasantries);
  const whyOver = (pull.state === 'closed' && splitInto(pull)) || `the pull request was ${pull.state}`;
  const whyUnwanted = isOpen ? withdrawn(pull, ticket, policy) : whyOver;
  if (whyUnwanted) {
    const chores = closeIfEmpty(status, ticket, whyUnwanted);
    const over: Step = { stage: pull.state === 'open' ? 'stopped' : pull.state, reason: whyUnwanted, chores };
    return {
      item: { ...item, withdrawn: isOpen ? whyUnwanted : undefined },
      step: reply(workItem, over, world) ?? over,
      comments,
      routineChores: reactions,
      whyUnwanted,
      isUnwritten: false,
    };
  }

  const next = nextStep(status, world);
  const resume: Step | null = recordOf(local, work.key).retry
    ? { stage: next.stage, reason: 'you asked for a retry', chores: [{ ...workOf(pull), kind: 'resume' }] }
    : null;
  // A push can throw it out of the merge queue, and as a draft it would be merged all the same. Even an edit can start
  // its checks again. Comments wait too, since an answer could promise a change that the merge would overtake.
  const queued: Step | null = pull.isQueued
    ? { stage: pull.isDraft ? 'draft' : 'ready', reason: IN_MERGE_QUEUE }
    : null;
  const areCommentsParked = areParked(comments, status.history.halt);
  const answer = areCommentsParked ? null : reply(workItem, next, world);
  const step = queued ?? answer ?? resume ?? next;
  const routineChores = [
    ...(queued ? [] : [...retarget(status), ...updateChecklist(status, checklist), ...linkCompanions(pull, world)]),
    ...reactions,
    ...resolveThreads(status),
    ...(next.stage === 'ready' && !queued ? handOver(status, ticket, world) : []),
    ...tellHalt(workItem, status),
    ...moveTicket(status, ticket, world),
    ...alerts(status, item.title),
  ];
  const whyStopped = whyStopLayer(status);
  const isUnwritten = !status.history.worked;
  return { item, step, comments, areCommentsParked, routineChores, whyUnwanted, whyStopped, isUnwritten };
}

/** Its one commit is the empty one that it was opened with. Whoever reopens a draft wants it open. */
function closeIfEmpty({ pull, history }: PullStatus, ticket: Ticket | undefined, reason: string): Chore[] {
  const { state, isDraft, wasReopened, commits, head, size } = pull;
  const isEmpty = !history.worked && size.files === 0 && commits.length === 1 && commits[0] === head;
  const isDue = ticket?.columnKind === 'cancelled' && state === 'open' && isDraft && isEmpty && !wasReopened;
  return isDue ? [{ ...workOf(pull), kind: 'close', reason }] : [];
}

function reply({ pull, comments }: PullItem, { stage }: Step, world: PartialWorld): Step | null {
  const [oldest] = comments;
  if (!oldest) return null;
  const cap = replyCap(oldest, pull, world);
  if (cap) return { stage, reason: cap };
  return {
    stage,
    reason: `answer ${count(comments.length, 'comment')}`,
    wanted: { job: { ...workOf(pull), kind: 'reply' }, rank: RANK.comment, order: oldest.createdAt },
  };
}

/**
 * "Unknown" and "pending" cause no edit. Every move of the base makes mergeability unknown for a moment. And some CI
 * runs on each edit of the body, so an edit that says "pending" would start it again, all night.
 */
function updateChecklist({ pull, ci }: PullStatus, checklist: Checklist): Chore[] {
  const isWaiting = [pull.mergeable === 'unknown', ci.verdict === 'pending', false];
  const shown = pull.checklist?.split('_') ?? [];
  const parts = checklistDigest(checklist).split('_');
  return parts.every((part, index) => isWaiting[index] || part === shown[index])
    ? []
    : [{ ...workOf(pull), kind: 'describe', checklist }];
}

/** The ticket follows each draft toggle once, so a person who drags it back is not overruled. */
function moveTicket({ pull }: PullStatus, ticket: Ticket | undefined, world: PartialWorld): Chore[] {
  const [from, to] = pull.isDraft ? (['review', 'working'] as const) : (['working', 'review'] as const);
  const isBehind = ticket?.source === 'linear' && ticket.columnKind === from && pull.draftToggles > 0;
  if (!isBehind || !world.policy.hasReviewColumn || (to === 'review' && !areCompanionsReady(pull, world))) return [];
  return [{ ...workOf(pull), kind: 'move-ticket', to, once: `move:${pull.number}:${pull.draftToggles}` }];
}

function alerts({ pull, history }: PullStatus, title: string): Chore[] {
  const alert = (event: Alert['event'], reason: string, instance: string | number): Chore[] => {
    const about = { event, reason, title, ticket: pull.origin.label, url: pull.url };
    return [{ kind: 'notify', alert: about, once: `${event}:${pull.number}:${instance}`, ...workOf(pull) }];
  };
  const { halt } = history;
  if (halt) return alert(halt.kind === 'parked' ? 'parked' : 'blocked', questionLine(halt), halt.id);
  return !pull.isDraft && pull.draftToggles === history.knownToggles
    ? alert('ready', 'ready for your review', pull.draftToggles)
    : [];
}
