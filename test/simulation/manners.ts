// Reviews as a team does them: what people do, GitHub's side of our writes, and what must hold of those.
import { ServiceError } from '../../lib/domain/errors.ts';
import type { Night } from './night.ts';
import type { Caller } from './twins/caller.ts';

/** `ada` has the tickets, and `stranger` has no access. */
export const REVIEWER_SETTINGS = [[], [], ['me', 'stranger', 'bob'], 'off'];
export const PLEASANTRIES = ['LGTM', 'Thanks! 👍'];

export function requestChanges(pull, night: Night): void {
  pull.changeRequests = [{ by: 'mate', at: night.now }];
  pull.truth.pending = pull.truth.pending.filter((name) => name !== 'mate');
}

export function approve(pull, night: Night): void {
  pull.changeRequests = [];
  pull.truth.pending = [];
  pull.approvals = [{ id: night.id('approval'), author: 'mate', body: '', createdAt: night.now, place: 'review' }];
}

/** Only once our note is there. Before that, nothing tells a reopened thread from one that we have not got to. */
export function reopenThread(pull, night: Night): void {
  const comment = night.pick(pull.comments.filter(({ notes }) => notes > 0));
  if (comment) comment.isResolved = false;
}

/** As if the promotion that has just been announced had been an earlier release's. */
export function markerAsPosted(night: Night, marker) {
  return marker.kind === 'ready' && night.mishap(0.15) ? { ...marker, handover: false } : marker;
}

const promotionOf = ({ markers, draftToggles, isDraft }) =>
  !isDraft && markers.findLast((one) => one.kind === 'ready' && one.draftToggles === draftToggles - 1 && one.handover);

export function reviewWrites(night: Night, { read, write }: Caller) {
  return {
    loginOf: () => read(() => 'ada'),
    readReviewRequests: (number) =>
      read(() => {
        const { pending, requestEvents } = night.pull(number).truth;
        return { author: 'me', pending: [...pending], events: [...requestEvents] };
      }),
    requestReview: (number, reviewer) =>
      write(() => {
        const pull = night.pull(number);
        const { truth, draftToggles } = pull;
        night.promise(reviewer !== 'me' && night.policy.reviewers !== 'off', `asked ${reviewer}, who must not be`);
        night.promise(promotionOf(pull), 'asked for a review without a promotion by this release');
        if (reviewer === 'stranger') throw new ServiceError('GitHub', 'refused', 'not a collaborator');
        const isRepeat = truth.requestEvents.some(
          (one) => one.reviewer === reviewer && one.draftToggles === draftToggles,
        );
        night.promise(!isRepeat && !truth.pending.includes(reviewer), `asked ${reviewer} twice`);
        truth.pending.push(reviewer);
        truth.requestEvents.push({ kind: 'asked', reviewer, draftToggles });
      }),
    resolveThread: (number, { id }) =>
      write(() => {
        const pull = night.pull(number);
        const comment = pull.comments.find((one) => one.id === id);
        if (comment.isResolved) return;
        night.promise(!comment.wasResolved, 'resolved a thread that a person had reopened');
        night.promise(isFixed(pull, comment), 'resolved a thread whose fix no reviewer has approved');
        Object.assign(comment, { isResolved: true, wasResolved: true });
      }),
    close: (number) =>
      write(() => {
        const pull = night.pull(number);
        night.promise(night.ticket(pull.origin.key).columnKind === 'cancelled', 'closed one that is still wanted');
        night.promise(isEmptyDraft(pull), 'closed one that is no empty draft');
        night.promise(notesOfClosing(pull) === 1, 'closed one without its one note');
        Object.assign(pull, { state: 'closed', closedAt: night.now });
      }),
  };
}

const notesOfClosing = ({ markers }) => markers.filter(({ kind }) => kind === 'closed').length;
const isEmptyDraft = (pull) => pull.state === 'open' && pull.isDraft && pull.head === pull.truth.firstCommit;

/** `promisedAt` is how many changes the branch had when the answer promised one more. */
function isFixed({ truth }, { promisedAt = Infinity }): boolean {
  return truth.reviewed?.length > promisedAt && !truth.owed && truth.objections.length === 0 && !truth.unverified;
}

export function noteMarker(night: Night, pull, marker): void {
  for (const comment of pull.comments) {
    if (marker.owes && marker.acks?.includes(comment.id)) comment.promisedAt = pull.truth.changesWorked;
    if (marker.comments?.includes(comment.id)) comment.notes = (comment.notes ?? 0) + 1;
  }
  if (marker.kind === 'work') pull.truth.changesWorked = night.commits.get(marker.head)!.changes.length;
}

/** The same reaction a second time changes nothing, on either service. */
export function acknowledge(night: Night, comment): void {
  if (!comment || comment.isAcknowledged) return;
  night.promise(PLEASANTRIES.includes(comment.body), `only reacted to "${comment.body}"`);
  night.promise(!comment.mustBeHeard?.(), 'only reacted to what may be the reply that was asked for');
  comment.isAcknowledged = true;
}

export function tellTicket(night: Night, key: string, occasion: string): void {
  const pull = night.openPull(key);
  night.promise(pull && promotionOf(pull), 'told a ticket without a promotion by this release');
  pull?.truth.told.add(occasion);
}

export function checkMannersInTheMorning(night: Night, isHeld: (key: string) => boolean): void {
  for (const pull of night.pulls) {
    const { truth, comments, origin, changeRequests } = pull;
    night.promise(truth.told.size <= 1, `${origin.key} was told twice`);
    for (const { id, notes = 0, isAcknowledged, answers, mayBeHeard, body } of comments) {
      night.promise(notes <= 1, `the thread of ${id} has ${notes} notes`);
      night.promise(!(isAcknowledged && answers > 0), `${id} got a reaction and an answer`);
      night.promise(!PLEASANTRIES.includes(body) || mayBeHeard || answers === 0, `${id} cost a turn`);
    }
    const { columnKind, wasTakenAway } = night.ticket(origin.key);
    const isLeftOpen = columnKind === 'cancelled' && isEmptyDraft(pull) && !isHeld(origin.key);
    night.promise(!isLeftOpen, `the empty draft of ${origin.key} was left open`);

    const promotion = promotionOf(pull);
    if (!promotion || pull.state !== 'open' || wasTakenAway || truth.halted || truth.disputedAt) continue;
    night.promise(truth.told.size === 1, `${origin.key} was not told`);
    if (night.policy.reviewers === 'off') continue;
    const asked = truth.requestEvents.map(({ reviewer }) => reviewer);
    night.promise(asked.includes(night.policy.reviewers.at(-1) ?? 'ada'), `nobody was asked about ${origin.key}`);
    const isObjectorWaiting = changeRequests.some(
      ({ by, at }) => at < promotion.createdAt && !truth.pending.includes(by),
    );
    night.promise(!isObjectorWaiting, `whoever requested changes on ${origin.key} was not asked again`);
  }
}
