// The promises, checked against the truth at the moment of each write, and again in the morning.
import { subjectOf } from '../../lib/plan/actions.ts';
import { checkMannersInTheMorning, PLEASANTRIES } from './manners.ts';
import type { Night } from './night.ts';
import {
  belongsHere,
  checkClaimAmongSeveral,
  checkOpeningAmongSeveral,
  checkRepositoryInTheMorning,
  checkStartAmongSeveral,
  isSeveral,
  mayBeBlockedAmongSeveral,
} from './repositories.ts';
import { checkLayerPromotion, checkStacksInTheMorning, mayBeBlocked, ownChanges, waitsForStack } from './stacks.ts';

export function checkStart(night: Night, job, workers: Map<string, any>): void {
  const { key } = subjectOf(job);
  const keys = [...workers.values()].flatMap(({ order, home }) => (home === night ? subjectOf(order.job).key : []));
  if (isSeveral(night)) checkStartAmongSeveral(night, job);
  night.promise(!keys.includes(key), 'two workers on one ticket');
  night.promise(workers.size < night.policy.maxAgents, 'more workers than slots');
  night.promise((night.failedInARow.get(key) ?? 0) < 3, 'a fourth attempt');
}

export function checkClaim(night: Night, ticket, isAskedFor: boolean): void {
  const { key, columnKind } = ticket;
  const claim = night.claims.get(key);
  if (isSeveral(night)) checkClaimAmongSeveral(night, ticket, isAskedFor);
  night.promise(!night.isTakenAway(key), 'claimed a ticket that was taken away');
  night.promise(!night.openPull(key), 'claimed a ticket that has a pull request');
  night.promise(!night.paused.has(key), 'claimed a paused ticket');
  if (isAskedFor) return;
  const isInPlace = columnKind === 'working' || (columnKind === 'review' && claim?.isShared);
  night.promise(columnKind === 'ready' || (claim && isInPlace), `claimed a ticket in ${columnKind}`);
}

export function checkOpening(night: Night, key: string): void {
  if (isSeveral(night)) checkOpeningAmongSeveral(night, key);
  night.promise(!night.openPull(key), 'opened a second pull request for one ticket');
  night.promise(!night.isTakenAway(key), 'opened a pull request for a ticket that was taken away');
  night.promise(night.ticket(key).columnKind !== 'backlog', 'opened a pull request for a ticket that was moved back');
}

export function checkPush(night: Night, { state, isQueued, isDraft, origin: { key } }, job): void {
  night.promise(isDraft || job.kind !== 'advice', "pushed a bot's fix to a ready pull request");
  night.promise(!isQueued, 'pushed to a pull request in the merge queue');
  night.promise(state === 'open', 'pushed to a closed pull request');
  night.promise(!night.isTakenAway(key), 'pushed for a ticket that was taken away');
  night.promise(!night.paused.has(key), 'pushed for a paused ticket');
}

/** Only a park's first write follows its fresh reading. It answers the ticket's comments before it posts its own. */
export function checkPark(night: Night, key: string, isOver = false): void {
  const isUnderWay = night.parkAnswers.get(key) === night.probes;
  night.promise(!night.paused.has(key) || isUnderWay || isOver, 'parked a paused ticket');
}

export function checkPromotion(night: Night, pull): void {
  const { truth, comments, origin } = pull;
  const { ui, failsCheck } = night.headOf(pull);
  const changes = ownChanges(night, pull);
  checkLayerPromotion(night, pull);
  night.promise(truth.reviewed && changes.every((id) => truth.sawInDiff.includes(id)), 'promoted an unreviewed change');
  night.promise(truth.objections.length === 0, 'promoted with a blocking finding that nobody settled');
  night.promise(!truth.unverified, 'promoted what the reviewer could not verify');
  night.promise(!failsCheck, 'promoted with a failing check');
  night.promise(
    truth.askedAboutEdit || truth.judgedText === night.ticket(origin.key).textDigest,
    'promoted against an earlier text of the ticket',
  );
  night.promise(!ui || truth.screenshotsShow === ui, 'promoted without current screenshots');
  night.promise(!night.conflicts(pull), 'promoted with a conflict');
  night.promise(truth.green || hasNoCi(night, pull), 'promoted without green CI');
  night.promise(!truth.owed, 'promoted with a change owed');
  night.promise(!truth.halted, 'promoted while blocked or parked');
  night.promise(!truth.overruled, "undid a person's own move");
  night.promise(!night.isTakenAway(origin.key) && !night.paused.has(origin.key), "promoted against a person's word");
  const isWaiting = ({ id, answers, body }) =>
    answers === 0 && !PLEASANTRIES.includes(body) && !night.asked.get(id).isExcused();
  night.promise(!comments.some(isWaiting), 'promoted with a comment unanswered');
  night.promise(!owesBots(night, pull), "promoted with a bot's finding waiting for its turn");
}

function hasNoCi(night: Night, { base }): boolean {
  return base !== 'main' && night.weightOf('CI runs only for the base') > 0;
}

function owesBots({ policy }: Night, { advice, head, truth: { advisedOn } }): boolean {
  const waits = advice.some(({ answers, createdAt }) => answers === 0 && createdAt >= (policy.feedbackSince ?? 0));
  return waits && advisedOn.length < policy.botTurns && !advisedOn.includes(head);
}

/** The decision is made before it is announced, so this is checked when the announcement is posted. */
export function checkRedraft(night: Night, pull, cause: string): void {
  const { owed, green, overruled } = pull.truth;
  const hasFix = [...night.worktrees.values()].some((disk) => disk.branch === pull.branch && disk.head !== disk.pushed);
  night.promise(
    (cause === 'advice' && hasFix) ||
      (cause === 'stack' && pull.origin.below) ||
      owed ||
      !green ||
      night.conflicts(pull),
    'a sound pull request went back to draft',
  );
  night.promise(!overruled, "undid a person's own move");
}

export function checkRemoval(night: Night, { state, origin }): void {
  night.promise(state !== 'open' || night.ticket(origin.key).wasTakenAway, 'removed a worktree that is in use');
}

/** Only while the pull request is open and still parked. Once a person lifts that, the comment needs its answer. */
function waitsBehindPark(pulls, id: string): boolean {
  return pulls.some(
    ({ state, truth, markers }) =>
      state === 'open' && truth.halted && markers.findLast(({ kind }) => kind === 'parked')?.waiting?.includes(id),
  );
}

/** Each pull request of a ticket for several repositories answers for itself. */
export function checkAnswers(night: Night): void {
  const pulls = night.repositories.flatMap((one) => one.pulls);
  for (const { comment, isExcused } of night.asked.values()) {
    const { id, answers, isAcknowledged, companions = [], copiesAnswered = [] } = comment;
    const isSettled = (copy: string) => copiesAnswered.includes(copy) || waitsBehindPark(pulls, copy);
    const needsNone = isAcknowledged || isExcused();
    const hasCopy = pulls.some(({ repo }) => isSettled(`${id}@${repo}`));
    night.promise(
      answers === 1 || (answers === 0 && (needsNone || hasCopy || isSettled(id))),
      `${id} got ${answers} answers`,
    );
    for (const { repo } of needsNone || night.ticket(comment.key)?.wasTakenAway ? [] : companions) {
      night.promise(isSettled(`${id}@${repo}`), `${id} got no answer from ${repo}`);
    }
  }
}

export function checkMorning(night: Night, isHeld: (key: string) => boolean): void {
  if (isSeveral(night)) checkRepositoryInTheMorning(night, isHeld);
  checkMannersInTheMorning(night, isHeld);
  checkStacksInTheMorning(night, isHeld);
  for (const { key, columnKind } of night.tickets) {
    const pull = night.openPull(key);
    if (isHeld(key)) continue;
    night.promise(!night.claims.has(key) || pull, `${key} was left claimed`);
    if (!belongsHere(night, key)) continue;
    if (night.isTakenAway(key) || columnKind === 'backlog') continue;
    const isLeft = columnKind !== 'ready' || night.ticket(key).assignee.id !== 'ada';
    const isBlocked = (isSeveral(night) ? mayBeBlockedAmongSeveral : mayBeBlocked)(night, night.ticket(key));
    night.promise(pull || isLeft || isBlocked, `${key} was stranded`);
    if (pull && waitsForStack(night, pull)) continue;
    if (!pull || pull.truth.halted || pull.truth.overruled || pull.truth.disputedAt === pull.head) continue;
    night.promise(!pull.truth.owed, `a change that was promised for ${key} was neither pushed nor parked`);
    night.promise(!pull.isDraft, `${key} was left a draft with nothing to say why`);
    night.promise(
      (pull.truth.green || hasNoCi(night, pull)) && !night.conflicts(pull),
      `${key} was left ready and broken`,
    );
    const isExcused = pull.truth.askedAboutEdit || pull.truth.isNewVersion || !pull.truth.reviewed;
    night.promise(isExcused || !owesBots(night, pull), `a bot's finding on ${key} was never judged`);
    night.promise(
      pull.advice.every(({ answers }) => answers <= 1),
      `a bot's finding on ${key} was judged twice`,
    );
  }
}
