import type { WorkJob } from '../domain/job.ts';
import type { PostedMarker, RedraftCause, RepairCause } from '../domain/marker.ts';
import type { Pull } from '../domain/pull.ts';
import type { PartialWorld, Policy } from '../domain/world.ts';
import { oneLine } from '../text/format.ts';
import { type Chore, describeAction } from './actions.ts';
import { describeWaiting, isDue, isGathering } from './advice.ts';
import { MAX_ATTEMPTS } from './bounds.ts';
import { failsOnBaseToo } from './ci.ts';
import { RANK, type Stage, type Step } from './decision.ts';
import { missing, type PullStatus } from './evidence.ts';
import { isOpen } from './findings.ts';
import { canBeOverruled, wasToggledByPerson } from './history.ts';
import { rerunStep } from './rerun.ts';
import { splitInto } from './splits.ts';
import { whyOutdated } from './stack-reasons.ts';
import { askAboutRejection, withdrawQuestion } from './stack-steps.ts';
import { disputeOf, questionLine } from './summary.ts';
import { whyNoViews } from './views.ts';
import { workOf } from './work-items.ts';

const HALTS: Partial<Record<PostedMarker['kind'], Stage>> = {
  blocked: 'blocked',
  disputed: 'blocked',
  parked: 'parked',
  finding: 'answered',
};

/** The life of an open pull request with no comment to answer. The first rule that applies wins. */
export function nextStep(status: PullStatus, world: PartialWorld): Step {
  const { pull, history } = status;
  const { split } = history;
  if (split?.state === 'agreed' || split?.state === 'filed') {
    const chore: Chore = { ...workOf(pull), kind: 'split', split };
    return { stage: 'draft', reason: splitInto(pull) ?? 'the split was agreed', chores: [chore] };
  }
  const waiver = pull.isDraft ? null : waive(status);
  if (waiver) return waiver;
  if (wasToggledByPerson(pull, history)) {
    // That answers no question. Only to a dispute is marking it ready an answer: what still fails then holds it back.
    if (history.halt && (pull.isDraft || history.halt.kind !== 'disputed')) return halted(history.halt);
    const move = pull.isDraft ? 'turned it back into a draft' : 'marked it ready';
    return {
      stage: pull.isDraft ? 'draft' : 'ready',
      reason: `a person ${move}; it stays that way until someone comments`,
    };
  }
  const backToDraft = pull.isDraft ? null : redraft(status);
  if (backToDraft) return backToDraft;
  const goingOn = withdrawQuestion(status);
  if (goingOn) return goingOn;
  // An edit of the ticket may be the answer to a dispute.
  const isAnswered = history.halt?.kind === 'disputed' && status.isEdited && !history.askedAboutEdit;
  if (history.halt && !isAnswered) return halted(history.halt);
  return pull.isDraft ? draftStep(status, world) : readyStep(status, world);
}

function halted(halt: PostedMarker): Step {
  return { stage: HALTS[halt.kind] ?? 'parked', reason: questionLine(halt) };
}

/** A person who marks it ready over a review's objections has overruled them. */
function waive({ pull, history }: PullStatus): Step | null {
  const { markedReady, markers, draftToggles } = pull;
  const isOurs = markers.some((marker) => marker.kind === 'ready' && marker.draftToggles === draftToggles - 1);
  if (!markedReady || isOurs || !canBeOverruled(history, markedReady.at)) return null;
  const chores: Chore[] = [{ ...workOf(pull), kind: 'waive', by: markedReady.by }];
  return { stage: 'ready', reason: `${oneLine(markedReady.by)} marked it ready despite the review`, chores };
}

function redraft({ pull, history, ci, layer, waitsForBelow }: PullStatus): Step | null {
  const because = (cause: RedraftCause, reason: string): Step => {
    return { stage: 'draft', reason, chores: [{ ...workOf(pull), kind: 'redraft', cause, reason }] };
  };
  if (history.owed.length > 0) return because('change', 'a change was requested');
  // Whatever else is wrong with it may go away with what the lower layer is about to get.
  if (waitsForBelow) return null;
  const outdated = whyOutdated(layer);
  if (outdated) return because('stack', outdated);
  if (pull.mergeable === 'no') return because('conflict', 'it conflicts with the base');
  return ci.verdict === 'red' ? because('ci', ci.text) : null;
}

/** Bots mostly review once a pull request is ready. It stays so while their findings are judged. */
function adviceStep({ pull, history, advice }: PullStatus, world: PartialWorld): Step | null {
  if (!history.review || !isDue(advice)) return null;
  const stage = pull.isDraft ? 'draft' : 'ready';
  if (isGathering(pull, advice, world))
    return { stage, reason: `waiting for other review bots before evaluating ${describeWaiting(advice)}` };
  const job: WorkJob = { ...workOf(pull), kind: 'advice' };
  return { stage, reason: describeAction(job), wanted: { job, rank: RANK.draft, order: pull.createdAt } };
}

function readyStep(status: PullStatus, world: PartialWorld): Step {
  const { pull, history, isEdited, waitsForBelow } = status;
  if (waitsForBelow) return { stage: 'ready', reason: `waiting: ${waitsForBelow}` };
  if (!isEdited) return adviceStep(status, world) ?? { stage: 'ready', reason: 'ready for your review' };
  const chores: Chore[] = history.askedAboutEdit ? [] : [{ ...workOf(pull), kind: 'ask-about-edit' }];
  return { stage: 'ready', reason: 'its ticket was edited; comment to say whether to rework it', chores };
}

function draftStep(status: PullStatus, world: PartialWorld): Step {
  const { policy, remote, now } = world;
  const { pull, history, ci, evidence, isEdited, layer, waitsForBelow } = status;
  const work = workOf(pull);
  const start = (job: WorkJob): Step => {
    const rank = history.redraft ? RANK.redrafted : RANK.draft;
    return { stage: 'draft', reason: describeAction(job), wanted: { job, rank, order: pull.createdAt } };
  };
  const repair = (cause: RepairCause, problem: string): Step => {
    if (history.repairs[cause] < MAX_ATTEMPTS) return start({ ...work, kind: 'repair', cause });
    const reason = `after ${MAX_ATTEMPTS} repairs, ${problem}`;
    return { stage: 'parked', reason, chores: [{ ...work, kind: 'park', reason, detail: null, comments: [] }] };
  };

  if (layer?.state === 'rejected') return askAboutRejection(pull, layer);
  if (waitsForBelow) return { stage: 'draft', reason: `waiting: ${waitsForBelow}` };
  if (layer && pull.base !== layer.base)
    return { stage: 'draft', reason: `waiting: its base must change to ${oneLine(layer.base)}` };

  // Once we have asked whether to rework for an edit, only a person's answer starts that.
  const needsRework = history.owed.length > 0 || (isEdited && !history.askedAboutEdit);
  const needsAuthor = !history.worked || needsRework;
  // Behind an open layer its diff is still its own, so the author can finish first. Each update follows a change below.
  if (whyOutdated(layer) && !(needsAuthor && layer?.state === 'behind'))
    return start({ ...work, kind: 'repair', cause: 'stack' });
  if (needsAuthor) return start({ ...work, kind: 'author' });
  // CI does not start on a pull request that conflicts, so this comes before any wait for it.
  if (pull.mergeable === 'no') return repair('conflict', 'it still conflicts with the base');
  if (evidence.checks.state === 'pending') return start({ ...work, kind: 'check' });
  if (evidence.checks.state === 'failed' && history.proof?.next !== 'dispute')
    return repair('check', evidence.checks.text);
  const question = disputeOf(status);
  if (question)
    return { stage: 'blocked', reason: oneLine(question), chores: [{ ...work, kind: 'dispute', question }] };

  if (history.review && history.fixPass === 'unused' && history.findings.some(isOpen))
    return start({ ...work, kind: 'fix' });
  if (history.ownHead !== pull.head) return start({ ...work, kind: 'review' });
  // Bots' findings and a repair come before the re-check, so that one session sees them and the fix pass.
  const onAdvice = adviceStep(status, world);
  if (onAdvice) return onAdvice;
  const isRed = ci.verdict === 'red';
  if (isRed && awaitsTitleCheck(pull, policy, now))
    return { stage: 'draft', reason: 'waiting: CI has not run again since the title was changed' };
  if (isRed && !failsOnBaseToo(ci.failed, pull, remote.bases))
    return rerunStep(pull, ci, world) ?? repair('ci', ci.text);
  if (!evidence.review.holds || !evidence.fix.holds) return start({ ...work, kind: 'recheck' });
  if (isRed) return { stage: 'draft', reason: `waiting: ${ci.text}, and so is the base branch` };

  if (!evidence.screenshot.holds && !whyNoViews(history, policy)) {
    if (history.screenshots?.head === pull.head) return repair('screenshot', 'the screenshot still fails');
    return start({ ...work, kind: 'screenshot' });
  }
  const gaps = missing(evidence);
  if (gaps.length > 0) return { stage: 'draft', reason: `waiting: ${gaps.join('; ')}` };
  const ciCaveat = ci.hasCaveat ? ci.text : null;
  return {
    stage: 'draft',
    reason: ciCaveat ?? 'no problems were found',
    chores: [{ ...work, kind: 'promote', ciCaveat }],
  };
}

/** A new title starts its check again on the same commit, where the failed run shows until then. */
function awaitsTitleCheck({ markers, head }: Pull, { ciGraceMs }: Policy, now: number): boolean {
  const last = markers.findLast((marker) => marker.kind === 'repair');
  return Boolean(last?.retitled && last.head === head && now < last.createdAt + ciGraceMs);
}
