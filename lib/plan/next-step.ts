import type { WorkJob } from '../domain/job.ts';
import type { PostedMarker, RedraftCause, RepairCause } from '../domain/marker.ts';
import type { Pull } from '../domain/pull.ts';
import type { PartialWorld } from '../domain/world.ts';
import { oneLine } from '../text/format.ts';
import { describeAction } from './actions.ts';
import { MAX_ATTEMPTS } from './bounds.ts';
import { failsOnBaseToo } from './ci.ts';
import { RANK, type Stage, type Step } from './decision.ts';
import { type Assessment, missing } from './evidence.ts';
import { wasToggledByPerson } from './history.ts';
import { workOf } from './work-items.ts';

const HALTS: Partial<Record<PostedMarker['kind'], Stage>> = {
  blocked: 'blocked',
  parked: 'parked',
  finding: 'answered',
};

export interface PullStatus extends Assessment {
  pull: Pull;
}

/** The life of an open pull request with no comment to answer. The first rule that applies wins. */
export function nextStep(status: PullStatus, world: PartialWorld): Step {
  const { pull, history } = status;
  if (wasToggledByPerson(pull, history)) {
    const move = pull.isDraft ? 'turned it back into a draft' : 'marked it ready';
    return { stage: pull.isDraft ? 'draft' : 'ready', reason: `a person ${move}; left so until someone comments` };
  }
  const backToDraft = pull.isDraft ? null : redraft(status);
  if (backToDraft) return backToDraft;
  if (history.halt) return { stage: HALTS[history.halt.kind] ?? 'parked', reason: questionLine(history.halt) };
  return pull.isDraft ? draftStep(status, world) : { stage: 'ready', reason: 'ready for your review' };
}

/** The question of a marker that halted the work, in one line. */
export function questionLine({ details }: PostedMarker): string {
  return oneLine(details?.question?.replaceAll('`', '') ?? '', 400);
}

function redraft({ pull, history, ci }: PullStatus): Step | null {
  const because = (cause: RedraftCause, reason: string): Step => {
    return { stage: 'draft', reason, chores: [{ ...workOf(pull), kind: 'redraft', cause, reason }] };
  };
  if (history.owed.length > 0) return because('change', 'a change was requested');
  if (pull.mergeable === 'no') return because('conflict', 'it conflicts with the base');
  return ci.verdict === 'red' ? because('ci', ci.text) : null;
}

function draftStep({ pull, history, ci, evidence }: PullStatus, { policy, remote }: PartialWorld): Step {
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

  if (!history.worked || history.owed.length > 0) return start({ ...work, kind: 'author' });
  // CI does not start on a pull request that conflicts, so this comes before any wait for it.
  if (pull.mergeable === 'no') return repair('conflict', 'it still conflicts with the base');
  if (history.review && !history.fixed) return start({ ...work, kind: 'fix' });
  if (!evidence.review.holds) return start({ ...work, kind: 'review' });
  if (ci.verdict === 'red') {
    if (!failsOnBaseToo(ci.failed, pull, remote.bases)) return repair('ci', ci.text);
    return { stage: 'draft', reason: `waiting: ${ci.text}, and so is the base branch` };
  }
  if (!evidence.screenshot.holds && !policy.screenshotBlocker) {
    if (history.screenshots?.head === pull.head) return repair('screenshot', 'the screenshot still fails');
    return start({ ...work, kind: 'screenshot' });
  }
  const gaps = missing(evidence);
  if (gaps.length > 0) return { stage: 'draft', reason: `waiting: ${gaps.join('; ')}` };
  return { stage: 'draft', reason: 'all five pieces of evidence hold', chores: [{ ...work, kind: 'promote' }] };
}
