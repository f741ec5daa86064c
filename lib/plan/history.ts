import type { Comment } from '../domain/comment.ts';
import type { Details, PostedMarker, Push, RepairCause, VisibleChange } from '../domain/marker.ts';
import type { Proof } from '../domain/proof.ts';
import type { Pull } from '../domain/pull.ts';
import type { Finding, Review } from '../domain/review.ts';
import type { Ticket } from '../domain/ticket.ts';
import type { View } from '../domain/view.ts';
import { blocks, reviewOf } from './findings.ts';
import { type Split, splitAfter } from './splits.ts';

/** One session may have been unlucky. Two point at something that only a person can supply. */
export const MAX_UNVERIFIED = 2;

/** What our comments on a pull request add up to. It needs no store, so losing the store repeats nothing. */
export interface PullHistory extends Review {
  /** A first version was pushed. */
  worked: boolean;
  /** Answers that promised a change which has not been pushed. */
  owed: PostedMarker[];
  /** Why nothing happens until a person comments. */
  halt: PostedMarker | null;
  split: Split | null;

  /** The latest review or re-check of the current version. */
  review: PostedMarker<'review' | 'recheck'> | null;
  /** The commit that it looked at, or a clean merge of the base on top of that. */
  reviewed: string | null;
  /** `reviewed`, or the last of our own fixes and repairs on top of it. Those need only a re-check. */
  ownHead: string | null;
  /** The commits that we have pushed since the last rework, that one included. */
  pushes: string[];
  /** How many sessions in a row could not verify the change. */
  unverified: number;
  unverifiedWaivedBy: string | null;
  fixPass: 'unused' | 'awaits-recheck' | 'done';
  /** The commits whose bots' findings have had a turn since the last rework. */
  advisedOn: string[];
  /** How many of the bots' findings the author has declined. */
  declined: number;
  /** `next` is what follows if the check failed: the agent's try, a person's decision, or the retry that they asked for. */
  proof: (Proof & { head: string; next: 'repair' | 'dispute' | 'retry' }) | null;

  visible: boolean;
  views: View[];
  /** The last attempt at screenshots, if it still applies. */
  screenshots: PostedMarker<'screenshot'> | null;
  /** The last commit that was examined for visible changes. */
  visibilityKnownAt: string | null;

  /** The digest of the ticket's text that the author worked from, or that a person has accepted since. */
  ticketDigest: string | null;
  /** We have asked whether to rework after an edit of the ticket, and nobody has answered. */
  askedAboutEdit: boolean;
  /** A person has said to leave the work as it is after such an edit. */
  wasEditLeft: boolean;
  repairs: Record<RepairCause, number>;
  /** The last time we turned it back into a draft. */
  redraft: PostedMarker | null;
  /** Any further draft toggle was made by a person, and nobody has been answered since. */
  knownToggles: number;
  /** The latest of each. */
  details: Details;
}

type Change = Partial<PullHistory>;

const NO_REPAIRS: PullHistory['repairs'] = { conflict: 0, ci: 0, screenshot: 0, check: 0, stack: 0 };
const UNREVIEWED = { review: null, reviewed: null, ownHead: null, unverified: 0, unverifiedWaivedBy: null } as const;

const EMPTY: PullHistory = {
  ...UNREVIEWED,
  split: null,
  ...{ summary: '', findings: [], concerns: [], fixPass: 'unused', pushes: [], proof: null },
  ...{ visible: false, views: [], screenshots: null, visibilityKnownAt: null },
  ...{ worked: false, owed: [], halt: null, ticketDigest: null, askedAboutEdit: false, wasEditLeft: false },
  ...{ repairs: NO_REPAIRS, redraft: null, knownToggles: 0, details: {}, advisedOn: [], declined: 0 },
};

/** The markers that record a push of ours. A turn that declined all of the bots' findings pushed nothing. */
export function pushesOf({ markers }: Pick<Pull, 'markers'>): PostedMarker<'work' | 'fix' | 'repair' | 'advice'>[] {
  return markers
    .filter((one) => one.kind === 'work' || one.kind === 'fix' || one.kind === 'repair' || one.kind === 'advice')
    .filter((one) => one.kind !== 'advice' || one.head !== one.judged);
}

export function historyOf({ markers, head }: Pick<Pull, 'markers' | 'head'>): PullHistory {
  const history = { ...EMPTY };
  for (const marker of markers) {
    const { details } = marker;
    history.split = splitAfter(history.split, marker);
    Object.assign(history, effect(history, marker));
    if (details) history.details = { ...history.details, ...details };
    if (details?.waivedBy) Object.assign(history, afterWaiver(history, details.waivedBy));
    if (details?.proof && 'head' in marker) {
      history.proof = { ...details.proof, head: marker.head, next: marker.kind === 'check' ? 'repair' : 'dispute' };
    }
  }
  // A dispute is about one commit. A person's push may have settled it, so that is reviewed.
  const { halt } = history;
  return halt?.kind === 'disputed' && halt.head !== head ? { ...history, halt: null } : history;
}

function effect(history: PullHistory, marker: PostedMarker): Change {
  switch (marker.kind) {
    case 'work': {
      // Findings are kept: the next reviewer says whether the rework has settled them.
      const ticket = { ticketDigest: marker.ticket ?? null, askedAboutEdit: false, wasEditLeft: false };
      const fresh = { worked: true, halt: null, owed: [], repairs: NO_REPAIRS, pushes: [marker.head], advisedOn: [] };
      return { ...UNREVIEWED, ...fresh, ...ticket, ...visibility(history, marker) };
    }
    case 'review':
    case 'recheck':
      return { ...afterReview(history, marker), ...visibility(history, marker) };
    case 'fix':
      return { ...afterPush(history, marker), ...afterFixPass(history, marker) };
    case 'advice':
      return afterAdvice(history, marker);
    case 'repair': {
      const repairs = { ...history.repairs, [marker.cause]: history.repairs[marker.cause] + 1 };
      return { ...afterPush(history, marker), repairs, ...(marker.widened && UNREVIEWED) };
    }
    case 'screenshot':
      return { screenshots: marker };
    case 'finding':
      return { halt: marker, owed: [] };
    case 'blocked':
    case 'parked':
    case 'disputed':
      return { halt: marker };
    case 'edited':
      return { askedAboutEdit: true };
    case 'answer':
    case 'resumed':
      return afterAnswer(history, marker);
    // These two are posted before the toggle that they announce, hence the + 1. The count of CI repairs survives a
    // promotion. Otherwise CI that runs only on ready pull requests could send one back and forth all night.
    case 'ready':
      return { knownToggles: marker.draftToggles + 1, repairs: { ...NO_REPAIRS, ci: history.repairs.ci } };
    case 'draft':
      return { knownToggles: marker.draftToggles + 1, redraft: marker };
    case 'advice-reply':
    case 'check':
    case 'waived':
    case 'moved':
    case 'resolved':
    case 'closed':
      return {};
  }
}

function afterReview(history: PullHistory, marker: PostedMarker<'review' | 'recheck'>): Change {
  const isWhole = marker.kind === 'review';
  const review = reviewOf(marker);
  // A second reviewer would be denied what the first was.
  const unverified = review.denied ? MAX_UNVERIFIED : (isWhole ? 0 : history.unverified) + 1;
  return {
    ...review,
    denied: review.denied,
    review: marker,
    reviewed: marker.head,
    ownHead: marker.head,
    unverified: marker.verdict === 'unverified' ? unverified : 0,
    unverifiedWaivedBy: null,
    fixPass: isWhole || history.fixPass === 'unused' ? 'unused' : 'done',
    details: { ...history.details, left: [] },
  };
}

function afterPush(history: PullHistory, push: Push): Change {
  const { ownHead, reviewed, pushes } = history;
  return {
    ownHead: push.from && push.from === ownHead ? push.head : ownHead,
    reviewed: push.clean && push.from === reviewed ? push.head : reviewed,
    pushes: [...pushes, push.head],
    ...visibility(history, push),
  };
}

function afterFixPass({ findings, reviewed }: PullHistory, { details, head }: PostedMarker<'fix'>): Change {
  return {
    // If it pushed nothing and disputes only minor findings, there is nothing to re-check.
    fixPass: head === reviewed && !findings.some(blocks) ? 'done' : 'awaits-recheck',
    findings: findings.map((one) => ({
      ...one,
      response: details?.responses?.find(({ id }) => id === one.id) ?? one.response,
    })),
  };
}

/** The author has agreed with each finding that it fixed. So each blocks, until a fresh session has seen the fix. */
function afterAdvice(history: PullHistory, marker: PostedMarker<'advice'>): Change {
  const { judged, head, acks, fixes = [], details } = marker;
  const turn = { advisedOn: [...history.advisedOn, judged], declined: history.declined + acks.length - fixes.length };
  if (head === judged) return turn;
  const lastId = Math.max(0, ...history.findings.map(({ id }) => id));
  const fixed = (details?.botFixes ?? []).map(({ reason, ...finding }, index): Finding => {
    const id = lastId + index + 1;
    return { ...finding, id, severity: 'blocking', response: { id, outcome: 'fixed', reason } };
  });
  return {
    ...turn,
    ...afterPush(history, marker),
    fixPass: 'awaits-recheck',
    findings: [...history.findings, ...fixed],
  };
}

function afterAnswer(history: PullHistory, marker: PostedMarker<'answer' | 'resumed'>): Change {
  const { halt, proof, split } = history;
  const isRetry = marker.retries && halt?.kind === 'disputed';
  // Talking about a finding does not start the ticket over, and talking about a dispute does not settle it.
  const stays = (halt?.kind === 'finding' || halt?.kind === 'disputed') && !marker.owes && !isRetry;
  // Nor does talking about a split decide on it.
  const proposal = split?.state === 'proposed' ? split.proposal : null;
  return {
    halt: stays ? halt : proposal,
    owed: marker.owes ? [...history.owed, marker] : history.owed,
    repairs: NO_REPAIRS,
    knownToggles: Math.max(history.knownToggles, marker.draftToggles),
    ...(isRetry && {
      fixPass: 'unused',
      unverified: Math.min(history.unverified, 1),
      proof: proof && { ...proof, next: 'retry' },
    }),
    ...(marker.ticket && { askedAboutEdit: false, wasEditLeft: true, ticketDigest: marker.ticket }),
  };
}

function afterWaiver({ findings, unverified, unverifiedWaivedBy, halt }: PullHistory, by: string): Change {
  return {
    findings: findings.map((one) => (blocks(one) ? { ...one, waivedBy: by } : one)),
    unverified: 0,
    unverifiedWaivedBy: unverified > 0 ? by : unverifiedWaivedBy,
    halt: halt?.kind === 'disputed' ? null : halt,
  };
}

function visibility(history: PullHistory, { visible, views, reshoot, head }: VisibleChange & { head: string }): Change {
  return {
    visible: history.visible || visible === true,
    views: views?.length ? views : history.views,
    screenshots: reshoot ? null : history.screenshots,
    visibilityKnownAt: head,
  };
}

/** A person moved it into or out of draft, and nobody has been answered since. */
export function wasToggledByPerson(pull: Pull, { knownToggles }: PullHistory): boolean {
  return pull.draftToggles > knownToggles;
}

export function waitsForComment(pull: Pull, history: PullHistory): boolean {
  return history.halt !== null || history.askedAboutEdit || wasToggledByPerson(pull, history);
}

/** Whether the review, as it was at that time, held something that a person could overrule. */
export function canBeOverruled({ review, findings, unverified }: PullHistory, at: number): boolean {
  return review !== null && at >= review.createdAt && (unverified > 0 || findings.some(blocks));
}

export function wasTicketEdited({ ticketDigest }: PullHistory, ticket: Ticket | null | undefined): boolean {
  return Boolean(ticketDigest && ticket?.textDigest && ticket.textDigest !== ticketDigest);
}

/**
 * Whether an agent's fix or repair may also hold a rework. A person's comment reaches an agent while it works, and
 * only the agent knows what it made of it. So such a push gets a whole review, and not only a re-check.
 */
export function mayBeSteered({ review }: PullHistory, comments: Comment[], unanswered: Comment[]): boolean {
  const reviewedAt = review?.createdAt ?? 0;
  return unanswered.length > 0 || comments.some(({ isOurs, createdAt }) => !isOurs && createdAt > reviewedAt);
}
