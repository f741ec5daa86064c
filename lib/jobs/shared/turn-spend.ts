import type { TurnRequest } from '../../bridge/turn.ts';
import { whyDayIsSpent } from '../../plan/budgets.ts';
import type { JobContext } from './context.ts';
import type { Session } from './journal.ts';

type SpendHooks = Required<Pick<TurnRequest<unknown>, 'onSpend' | 'onExtraUsage' | 'mayKeepSpending'>>;

/**
 * Records a turn's spend as it grows, so that a kill loses none of it and other agents see it.
 * `session` is the one to keep for a later turn, if any.
 */
export function trackSpend({ journal, policy, config }: JobContext, session: Session | null): SpendHooks {
  let recorded = { costUsd: 0, tokens: { input: 0, output: 0 } };
  let isPaused = false;
  // The session is recorded before it starts, so that it can be resumed even if this worker is killed.
  journal.recordTurn(0, recorded.tokens, session);
  return {
    onSpend({ costUsd, tokens, sessionCostUsd }) {
      const added = { input: tokens.input - recorded.tokens.input, output: tokens.output - recorded.tokens.output };
      journal.recordTurn(costUsd - recorded.costUsd, added, session && { ...session, costUsd: sessionCostUsd });
      recorded = { costUsd, tokens };
    },
    onExtraUsage(until) {
      journal.report({
        type: 'warning',
        text: "The subscription's limit is reached, and this is billed as extra usage",
      });
      isPaused = !config.settings.LO_EXTRA_USAGE;
      if (isPaused) journal.recordRefusal({ cause: 'extra-usage', until });
    },
    mayKeepSpending: () => !isPaused && !whyDayIsSpent(policy, journal.spentTodayUsd()),
  };
}
