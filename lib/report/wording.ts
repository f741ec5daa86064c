// The report's sentences, which the terminal, the Markdown and the page share.

import { nameOf } from '../plan/actions.ts';
import { EVIDENCE_NAMES, type Evidence } from '../plan/evidence.ts';
import { count, dollars, duration, thousands } from '../text/format.ts';
import type { Ready, Report } from './report.ts';

/** Enough to see what the conflict is about. */
const FILES_NAMED = 3;

export const HEADINGS = {
  needsYou: 'Needs your answer',
  ready: 'Ready, in the order to merge',
  together: 'Tried together',
  heldBack: 'Marked ready, but do not merge yet',
  drafts: 'Not ready yet',
  queued: 'Still queued',
  merged: 'Merged',
  created: 'Tickets created',
  proposedRules: 'Proposed rules',
  cost: 'Cost',
};

export function firstThing({ needsYou, ready, heldBack, drafts, queued }: Report): string {
  const [question] = needsYou;
  const [first] = ready;
  const review = first && `review ${count(ready.length, 'pull request')}, starting with ${nameOf(first)}`;
  const others = needsYou.length > 1 ? ` and ${needsYou.length - 1} more` : '';
  if (question) return `First answer ${nameOf(question)}${others}${review ? `, then ${review}` : ''}.`;
  if (review) return `No question waits for you: ${review}.`;
  if (heldBack[0]) return `Nothing can be merged yet. See what holds back ${nameOf(heldBack[0])}.`;
  return drafts.length + queued.length > 0 ? 'Nothing needs you yet.' : 'Nothing needs you, and nothing is open.';
}

export function describeSize({ size }: Ready): string {
  return `${count(size.files, 'file')}, +${size.added} −${size.removed}`;
}

/** What passed. The rest is in its caveats. */
export function describeProof({ evidence }: Ready): string {
  const passed = Object.entries(evidence ?? {}).filter(
    ([name, { state }]) => state === 'passed' && name !== 'conflict',
  );
  const names = passed.map(([name]) =>
    name === 'tests' ? 'tests fail without the change' : EVIDENCE_NAMES[name as keyof Evidence],
  );
  return names.length > 0 ? `proven: ${names.join(', ')}` : 'nothing proven';
}

/** One sentence for each pull request that this one conflicts with. */
export function describeConflicts({ pr, after }: Ready, { conflicts }: Report): string[] {
  return (conflicts ?? [])
    .filter(({ prs }) => prs.includes(pr))
    .map(({ prs, files }) => {
      const other = prs[0] === pr ? prs[1] : prs[0];
      const more = files.length > FILES_NAMED ? ` and ${files.length - FILES_NAMED} more` : '';
      const where = files.length > 0 ? ` in ${files.slice(0, FILES_NAMED).join(', ')}${more}` : '';
      const advice = after.includes(other)
        ? `Once #${other} is merged, the loop repairs this one`
        : 'Merge this one first';
      return `Conflicts with #${other}${where}. ${advice}.`;
    });
}

/** Null unless git has checked every pair. A trial says more, and this would seem to contradict one that failed. */
export function describeNoConflicts({ ready, conflicts, together }: Report): string | null {
  const isSaid = together?.trial && together.untried.length + together.leftOut.length === 0;
  return ready.length > 1 && conflicts?.length === 0 && !isSaid ? 'No two of them conflict with each other.' : null;
}

export function describeAdoption({ proposedRules, rulesFile }: Report): string | null {
  return proposedRules.length > 0
    ? `People asked for each of these more than once. To adopt one, add its line to ${rulesFile}`
    : null;
}

export function describeCost({ cost }: Report): string {
  const work = `${count(cost.jobs, 'job')} and ${duration(cost.agentMs)} of agents' time`;
  return `${dollars(cost.costUsd)} for ${work} (${thousands(cost.inputTokens)} tokens in, ${thousands(cost.outputTokens)} out).`;
}

export function describePeriod({ repo, since, now }: Pick<Report, 'repo' | 'since' | 'now'>): string {
  return `${repo}, the last ${duration(now - since)}`;
}
