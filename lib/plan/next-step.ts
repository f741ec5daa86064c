import type { PostedMarker, Pull, RepairCause } from '../domain/pull.ts';
import type { Policy, Remote } from '../domain/world.ts';
import { oneLine } from '../text/format.ts';
import { readable } from '../text/markdown.ts';
import { describeAction, type Job, type Work } from './actions.ts';
import { failsOnBaseToo } from './ci.ts';
import { type Assessment, missing } from './evidence.ts';
import { RANK, type Stage, type Step } from './step.ts';

/** A fourth try at what failed three times mostly spends quota. */
export const MAX_ATTEMPTS = 3;

const HALTS: Partial<Record<PostedMarker['kind'], Stage>> = {
  blocked: 'blocked',
  parked: 'parked',
  finding: 'answered',
};

export interface Standing extends Assessment {
  pull: Pull;
  policy: Policy;
  baseChecks: Remote['baseChecks'];
}

export function subjectOfPull({ origin, number }: Pull): Work & { pr: number } {
  return { key: origin.key, label: origin.label, pr: number };
}

/** The life of an open pull request with no comment to answer. The first rule that applies wins. */
export function nextStep(standing: Standing): Step {
  const { pull, history } = standing;
  if (pull.draftToggles > history.knownToggles) {
    const move = pull.isDraft ? 'turned it back into a draft' : 'marked it ready';
    return { stage: pull.isDraft ? 'draft' : 'ready', reason: `a person ${move}; left so until someone comments` };
  }
  const wentBad = pull.isDraft ? null : redraft(standing);
  if (wentBad) return wentBad;
  if (history.halt) return { stage: HALTS[history.halt.kind] ?? 'parked', reason: gist(history.halt) };
  return pull.isDraft ? draftStep(standing) : { stage: 'ready', reason: 'ready for your review' };
}

/** A halting comment opens with a line that says what it is; what follows it is the point. */
export function gist(mark: PostedMarker): string {
  return oneLine(readable(mark.text.replace(/^.*\n+/, '')).replaceAll('`', ''), 400);
}

function redraft({ pull, history, ci }: Standing): Step | null {
  const because = (cause: 'change' | 'conflict' | 'ci', reason: string): Step => {
    return { stage: 'draft', reason, chores: [{ ...subjectOfPull(pull), kind: 'redraft', cause, reason }] };
  };
  if (history.owed.length > 0) return because('change', 'a change was requested');
  if (pull.mergeable === 'no') return because('conflict', 'it conflicts with the base');
  return ci.verdict === 'red' ? because('ci', ci.text) : null;
}

function draftStep({ pull, history, ci, evidence, policy, baseChecks }: Standing): Step {
  const subject = subjectOfPull(pull);
  const start = (job: Job): Step => {
    const rank = history.redraft ? RANK.wentBad : RANK.draft;
    return { stage: 'draft', reason: describeAction(job), wish: { job, rank, order: pull.createdAt } };
  };
  const repair = (cause: RepairCause, problem: string): Step => {
    if (history.repairs[cause] < MAX_ATTEMPTS) return start({ ...subject, kind: 'repair', cause });
    const reason = `after ${MAX_ATTEMPTS} repairs, ${problem}`;
    return { stage: 'parked', reason, chores: [{ ...subject, kind: 'park', reason, detail: null, notes: [] }] };
  };

  if (!history.worked || history.owed.length > 0) return start({ ...subject, kind: 'author' });
  // CI does not start on a pull request that conflicts, so this comes before any wait for it.
  if (pull.mergeable === 'no') return repair('conflict', 'it still conflicts with the base');
  if (history.review && !history.fixed) return start({ ...subject, kind: 'fix' });
  if (!evidence.review.holds) return start({ ...subject, kind: 'review' });
  if (ci.verdict === 'red') {
    if (!failsOnBaseToo(ci.failed, baseChecks)) return repair('ci', ci.text);
    return { stage: 'draft', reason: `waiting: ${ci.text}, and so is the base branch` };
  }
  if (!evidence.screenshot.holds && !policy.screenshotBlocker) {
    if (history.screenshots?.head === pull.head) return repair('screenshot', 'the page still cannot be pictured');
    return start({ ...subject, kind: 'screenshot' });
  }
  const gaps = missing(evidence);
  if (gaps.length > 0) return { stage: 'draft', reason: `waiting: ${gaps.join('; ')}` };
  return { stage: 'draft', reason: 'all five pieces of evidence hold', chores: [{ ...subject, kind: 'promote' }] };
}
