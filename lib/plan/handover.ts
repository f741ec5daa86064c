// What follows our promotion of a pull request: reviewers are asked, and the ticket is told.
import type { ReviewRequests } from '../domain/pull.ts';
import type { Ticket } from '../domain/ticket.ts';
import type { PartialWorld } from '../domain/world.ts';
import type { Chore, WantedReviewers } from './actions.ts';
import { HOUR_MS } from './comments.ts';
import type { PullStatus } from './evidence.ts';
import { workOf } from './work-items.ts';

/** How the ticket's comment starts. A ticket has no markers, so it is known again by this. */
export const READY_NOTE = '**Ready for review:**';

/** Of one of our comments on a ticket, which may be signed. */
export const isReadyNote = (body: string): boolean => body.replace(/^🌙 /, '').startsWith(READY_NOTE);

/** A check can hang, and the ticket must still be told. */
const MAX_SETTLING_MS = HOUR_MS;

/** The marker says that a handover follows, so a pull request that an earlier release promoted gets none. */
export function handOver(status: PullStatus, ticket: Ticket | undefined, { policy, now }: PartialWorld): Chore[] {
  const { reviewers = [] } = policy;
  const { pull, history, evidence } = status;
  const { markers, number, draftToggles } = pull;
  const promotions = markers.filter((marker) => marker.kind === 'ready');
  const promotion = promotions.findLast((marker) => marker.draftToggles === draftToggles - 1);
  if (pull.isDraft || !promotion?.handover) return [];

  const work = workOf(pull);
  const solution = history.details.solution ?? null;
  // A promotion often starts CI again, and the ticket's one comment would say "pending" for ever.
  const isSettling =
    Object.values(evidence).some(({ state }) => state === 'pending') && now < promotion.createdAt + MAX_SETTLING_MS;
  // A ticket's column shows each later promotion. A task has only its chat.
  const again = ticket?.source === 'task' && draftToggles > 1 ? `:${draftToggles}` : '';
  const [occasion, once] = [`ready:${pull.url}${again}`, `tell:${number}${again}`];
  const tell: Chore[] =
    ticket && !isSettling ? [{ ...work, kind: 'tell-ticket', solution, evidence, occasion, once }] : [];
  if (reviewers === 'off') return tell;

  const previous = promotions.findLast((marker) => marker.draftToggles < promotion.draftToggles);
  const wanted: WantedReviewers = {
    listed: reviewers,
    asksOwner: reviewers.length === 0 && Boolean(ticket?.assignee),
    isReworked: markers.slice(previous ? markers.indexOf(previous) : 0).some(({ kind }) => kind === 'work'),
    // GitHub would take a bot's name for that of a person.
    objectors: pull.changeRequests.filter(({ at, isBot }) => !isBot && at < promotion.createdAt).map(({ by }) => by),
  };
  if (!wanted.asksOwner && reviewers.length + wanted.objectors.length === 0) return tell;
  return [{ ...work, kind: 'ask-reviews', wanted, once: `ask:${number}:${draftToggles}` }, ...tell];
}

/**
 * Nobody is asked twice for one promotion, or while an earlier request is open. After a mere repair, only those who
 * requested changes are asked again. `owner` is the login of the ticket's assignee, if they are to be asked.
 */
export function whomToAsk(wanted: WantedReviewers, owner: string | null, requests: ReviewRequests): string[] {
  const { author, pending, events } = requests;
  const sincePromotion = events.slice(events.findLastIndex(({ kind }) => kind === 'ready') + 1);
  const isDue = (name: string): boolean => {
    const last = events.findLast(({ reviewer }) => reviewer === name);
    return !last || (wanted.isReworked && last.kind !== 'removed');
  };
  const regulars = [...wanted.listed, ...(owner ? [owner] : [])].map(folded).filter(isDue);
  // GitHub refuses the pull request's own author.
  return [...new Set([...regulars, ...wanted.objectors.map(folded)])]
    .filter((name) => name !== author)
    .filter((name) => !pending.includes(name) && !sincePromotion.some(({ reviewer }) => reviewer === name));
}

const folded = (name: string): string => name.replace(/^@/, '').toLowerCase();
