// When to look for a rule in what people have corrected, and which of a model's proposals are shown.
import type { Correction, RuleProposal, RuleProposals } from '../domain/corrections.ts';
import type { PartialWorld } from '../domain/world.ts';
import { oneLine } from '../text/format.ts';
import { describeAction } from './actions.ts';
import { HOUR_MS } from './comments.ts';
import { type Decision, RANK, type Step } from './decision.ts';

const DAY_MS = 24 * HOUR_MS;
/** How far back corrections are compared. */
export const CORRECTIONS_MS = 30 * DAY_MS;
const SHOWN_MS = 14 * DAY_MS;
/** What was said on one pull request alone is about that change. */
const LEAST_PULLS = 2;
/** A loop that is never idle must still get its look. */
const MAX_WAIT_MS = 6 * HOUR_MS;
export const RULE_LIMIT = 300;

/** There is one look a day, so it waits until the other work is done, and sees a whole round of review at once. */
export function proposeRulesStep(decisions: Decision[], { local, now }: PartialWorld): Step | null {
  const { pulls, latestAt, lookedAt } = local.corrections;
  const hasNews = pulls >= LEAST_PULLS && latestAt > lookedAt && now - latestAt < DAY_MS;
  if (!hasNews || now - lookedAt < DAY_MS) return null;
  const isBusy = local.running.length > 0 || decisions.some(({ step }) => step.wanted);
  if (isBusy && now - latestAt < MAX_WAIT_MS) return null;
  const wanted = { job: { kind: 'propose-rules' } as const, rank: RANK.proposeRules, order: 0 };
  return { stage: 'queued', reason: describeAction(wanted.job), wanted };
}

/**
 * A model's proposals, with the earlier ones that they do not replace. `comments` are positions in `corrections`, from 1.
 * One is dropped unless it rests on several pull requests, and on a correction that no earlier look has seen.
 */
export function withProposals(
  proposed: { rule: string; comments: number[] }[],
  corrections: Correction[],
  now: number,
  earlier: RuleProposals = { at: 0, proposals: [] },
): RuleProposals {
  const accepted = proposed.flatMap(({ rule, comments }): RuleProposal[] => {
    const cited = corrections.filter((_, index) => comments.includes(index + 1));
    const isFounded = new Set(cited.map(({ pr }) => pr)).size >= LEAST_PULLS && cited.some(({ at }) => at > earlier.at);
    const links = cited.map(({ id, pr, url, author }) => ({ id, pr, url, author }));
    return isFounded ? [{ rule: oneLine(rule, RULE_LIMIT), comments: links, at: now }] : [];
  });
  const ids = new Set(accepted.flatMap(({ comments }) => comments.map(({ id }) => id)));
  const kept = earlier.proposals.filter(
    ({ comments, at }) => now - at < SHOWN_MS && !comments.some(({ id }) => ids.has(id)),
  );
  return { at: now, proposals: [...accepted, ...kept] };
}

/** A proposal goes once a person has adopted it, or has left it alone for two weeks. */
export function openProposals(proposals: RuleProposal[], ownRules: string, now: number): RuleProposal[] {
  const adopted = oneLine(ownRules, Infinity);
  return proposals.filter(({ rule, at }) => now - at < SHOWN_MS && !adopted.includes(rule));
}
