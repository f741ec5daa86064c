// The report's sentences, which the terminal, the Markdown and the page share.

import { nameOf } from '../plan/actions.ts';
import { EVIDENCE_NAMES, type Evidence } from '../plan/evidence.ts';
import { isTaskKey } from '../plan/queue.ts';
import { count, dollars, duration, pullList, thousands } from '../text/format.ts';
import type { Ready, Report, RepositoryReport } from './report.ts';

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
  createdTasks: 'Tasks created',
  proposedRules: 'Proposed rules',
  machines: 'Machines',
  cost: 'Cost',
};

/** A report on one repository is its own only part. */
export function partsOf(report: Report): RepositoryReport[] {
  return report.repositories ?? [report];
}

export function partOf({ repoName }: Ready, report: Report): RepositoryReport {
  return report.repositories?.find(({ name }) => name === repoName) ?? report;
}

export function firstThing({ needsYou, ready, heldBack, drafts, queued }: Report): string {
  const [question] = needsYou;
  const [first] = ready;
  const review = first && `review ${count(ready.length, 'pull request')}, starting with ${nameOf(first)}`;
  const others = needsYou.length > 1 ? ` and ${needsYou.length - 1} more` : '';
  if (question) return `First answer ${nameOf(question)}${others}${review ? `, then ${review}` : ''}.`;
  if (review) return `There are no questions for you: ${review}.`;
  if (heldBack[0]) return `Nothing can be merged yet. See what is blocking ${nameOf(heldBack[0])}.`;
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

/** What this one conflicts with, and its one place among those. Empty if there is no conflict. */
export function describeConflicts(entry: Ready, report: Report): string[] {
  const { pr, after, hold, repoName } = entry;
  const { conflicts } = partOf(entry, report);
  const ready = report.ready.filter((other) => other.repoName === repoName);
  const rivals = ready.flatMap((other) => {
    const conflict = other.pr !== pr && conflicts?.find(({ prs }) => prs.includes(pr) && prs.includes(other.pr));
    return conflict ? { pr: other.pr, files: conflict.files } : [];
  });
  if (rivals.length === 0) return [];
  const prs = rivals.map((one) => one.pr);
  const files = [...new Set(rivals.flatMap((one) => one.files))];
  const more = files.length > FILES_NAMED ? ` and ${files.length - FILES_NAMED} more` : '';
  const where = files.length > 0 ? ` in ${files.slice(0, FILES_NAMED).join(', ')}${more}` : '';
  const later = prs.filter((other) => !after.includes(other));
  const repair = hold
    ? 'this one needs a repair, which waits until you resume it'
    : 'the orchestrator will resolve the conflict in this one';
  const sentences = [
    `Conflicts with ${pullList(prs)}${where}.`,
    after.length > 0 && `Once ${pullList(after)} ${after.length > 1 ? 'are' : 'is'} merged, ${repair}.`,
    later.length > 0 && `${after.length > 0 ? 'Then merge' : 'Merge'} it before ${pullList(later)}.`,
  ];
  return [sentences.filter(Boolean).join(' ')];
}

export function describeStack({ stackedOn }: Pick<Ready, 'stackedOn'>): string[] {
  return stackedOn ? [`Stacked on #${stackedOn}. Merge that one first, and wait until this one is ready again.`] : [];
}

/** For a ready one that the operator holds. It can be merged, but nothing would repair it or answer on it. */
export function describeHold({ hold, reason }: Ready): string[] {
  return hold ? [`Ready, and ${hold === 'attached' ? 'on hold: ' : ''}${reason}.`] : [];
}

export function createdSection({ created }: Report): keyof typeof HEADINGS {
  return created.every(({ label, url }) => !url && isTaskKey(label)) ? 'createdTasks' : 'created';
}

/** Null unless git has checked every pair. A trial says more, and this would seem to contradict one that failed. */
export function describeNoConflicts(report: Report): string | null {
  const clean = partsOf(report).filter(({ name, conflicts, together }) => {
    const isSaid = together?.trial && together.untried.length + together.leftOut.length === 0;
    return report.ready.filter(({ repoName }) => repoName === name).length > 1 && conflicts?.length === 0 && !isSaid;
  });
  if (clean.length === 0) return null;
  const where = report.repositories ? `in ${clean.map(({ name }) => name).join(', or in ')}` : 'of them';
  return `No two ${where} conflict with each other.`;
}

export function describeAdoption(report: Report): string | null {
  const parts = partsOf(report).filter(({ name }) => report.proposedRules.some(({ repoName }) => repoName === name));
  const files = parts.map(({ rulesFile }) => rulesFile).join(' or ');
  return files ? `People asked for each of these more than once. To adopt one, add its line to ${files}` : null;
}

export function describeCost({ cost, repositories = [] }: Report): string {
  const work = `${count(cost.jobs, 'job')} and ${duration(cost.agentMs)} of agents' time`;
  const shares = repositories
    .filter((one) => one.cost.jobs > 0)
    .map((one) => `${one.name} ${dollars(one.cost.costUsd)}`);
  const byRepository = shares.length > 0 ? ` By repository: ${shares.join(', ')}.` : '';
  return `${dollars(cost.costUsd)} for ${work} (${thousands(cost.inputTokens)} tokens in, ${thousands(cost.outputTokens)} out).${byRepository}`;
}

export function describePeriod(period: Pick<Report, 'repo' | 'since' | 'now'> & { repositories?: unknown[] }): string {
  const { repo, repositories, since, now } = period;
  return `${repositories ? `${repositories.length} repositories` : repo}, the last ${duration(now - since)}`;
}
