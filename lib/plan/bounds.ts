// The bounds on attempts and spend.

import type { UnansweredComment } from '../domain/comment.ts';
import type { Bound } from '../domain/job.ts';
import type { PartialWorld } from '../domain/world.ts';
import { dollars, oneLine } from '../text/format.ts';
import { type Chore, describeAction, subjectOf } from './actions.ts';
import { HOUR_MS, wasSeen } from './comments.ts';
import { type Decision, RANK, type Step } from './decision.ts';
import { NO_ATTEMPTS, recordOf } from './records.ts';

/** A fourth try at what failed three times mostly spends quota. */
export const MAX_ATTEMPTS = 3;
/** How often one job sends an agent back to a failing check, or to something that must not be pushed. */
export const MAX_CORRECTIONS = 2;
/** Crashes and outages are not the agent's fault and cost no attempt, but they cannot go on for ever either. */
const MAX_INTERRUPTIONS = 10;
/** One or two tickets may be at fault themselves. Three point at the set-up, which would fail all the others too. */
const MAX_EARLY_FAILURES = 3;
/** So that what failed last night does not hold up this one. */
const EARLY_FAILURES_COUNT_MS = 12 * HOUR_MS;

/** The step as it is, or a wait before its job is retried, or the chore that `giveUp` makes once a bound is reached. */
export function withinBounds(
  step: Step,
  comments: UnansweredComment[],
  { policy, now, local }: PartialWorld,
  giveUp: (bound: Bound) => Chore,
): Step {
  if (!step.wanted) return step;
  const { job, rank } = step.wanted;
  const stored = recordOf(local, subjectOf(job).key);
  // This same tick will mark a new comment as seen, which resets the attempts.
  const { failures, interruptions, obstacle } = comments.some((comment) => !wasSeen(comment, local))
    ? NO_ATTEMPTS
    : stored;
  const park = (reason: string, detail: string | null, cure?: string): Step => {
    return { stage: 'parked', reason, chores: [giveUp({ reason, detail, cure })] };
  };
  if (obstacle) return park(obstacle.reason, obstacle.detail, obstacle.cure);
  const task = describeAction(job);
  if (failures >= MAX_ATTEMPTS) return park(`${MAX_ATTEMPTS} attempts to ${task} failed`, stored.lastError);
  if (interruptions >= MAX_INTERRUPTIONS) {
    return park(`${MAX_INTERRUPTIONS} attempts to ${task} were interrupted`, stored.lastError);
  }
  const needsBudget = !['desk', 'screenshot', 'check'].includes(job.kind) && rank !== RANK.unfinished;
  if (needsBudget && policy.ticketBudgetUsd > 0 && stored.spentUsd >= policy.ticketBudgetUsd) {
    return park(`LO_TICKET_BUDGET_USD (${dollars(policy.ticketBudgetUsd)}) is spent`, null);
  }
  // The first interruption is retried at once, so that a restart loses no time. The waits add up to about 200 probes,
  // which gives three hours to an outage that a probe cannot see, such as one of Claude's API.
  const probesToWait = failures + Math.max(0, interruptions - 1) ** 2;
  if (probesToWait > 0 && now < stored.lastEndedAt + probesToWait * policy.pollMs) {
    return { stage: step.stage, reason: `waiting to try again after: ${oneLine(stored.lastError ?? 'a failure')}` };
  }
  return step;
}

/** Why no new ticket is taken, if too many recent ones failed before they had any code. */
export function tooManyEarlyFailures(decisions: Decision[], { local, now }: PartialWorld): string | null {
  const failing = decisions.filter(({ item, step, isUnwritten }) => {
    const { failures, lastEndedAt } = recordOf(local, item.key);
    return isUnwritten && (failures > 0 || step.stage === 'parked') && lastEndedAt > now - EARLY_FAILURES_COUNT_MS;
  });
  if (failing.length < MAX_EARLY_FAILURES) return null;
  const labels = failing.slice(0, MAX_EARLY_FAILURES).map(({ item }) => item.label);
  return `${labels.join(', ')} failed before any code was pushed; fix the cause, and \`retry\` them`;
}
