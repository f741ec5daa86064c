// The budgets. Spend is recorded while agents work, so each of them sees what the others have spent.
import type { Job } from '../domain/job.ts';
import type { PartialWorld, Policy } from '../domain/world.ts';
import { dollars } from '../text/format.ts';
import { isWorkJob } from './actions.ts';
import { describePause } from './pauses.ts';
import { recordOf } from './records.ts';

/** The CLI refuses a budget of nothing. */
const LEAST_BUDGET_USD = 0.01;

/** Why no agent may start or go on, if the day's budget is spent. */
export function whyDayIsSpent({ dailyBudgetUsd }: Policy, spentTodayUsd: number): string | null {
  if (dailyBudgetUsd === 0 || spentTodayUsd < dailyBudgetUsd) return null;
  return `LO_DAILY_BUDGET_USD (${dollars(dailyBudgetUsd)}) was spent in the last 24 hours`;
}

/** Why no model may be called now. No ticket is at fault for it. */
export function whyNoModel({ policy, local, now }: Omit<PartialWorld, 'remote'>): string | null {
  if (local.pause && now < local.pause.until) return describePause(local.pause);
  return whyDayIsSpent(policy, local.spentTodayUsd);
}

/** The most that a job's next turn may cost if no other agent spends anything, or undefined without a budget. */
export function budgetLeft(job: Job, { policy, local }: Pick<PartialWorld, 'policy' | 'local'>): number | undefined {
  const left = [];
  if (policy.dailyBudgetUsd > 0) left.push(policy.dailyBudgetUsd - local.spentTodayUsd);
  if (policy.ticketBudgetUsd > 0 && isWorkJob(job)) {
    left.push(policy.ticketBudgetUsd - recordOf(local, job.key).spentUsd);
  }
  return left.length > 0 ? Math.max(LEAST_BUDGET_USD, Math.min(...left)) : undefined;
}
