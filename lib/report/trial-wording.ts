// What the report says of the ready pull requests as a whole. The terminal, the Markdown and the page share it.
import type { Trial } from '../domain/trial.ts';
import { MAX_RUNS } from '../plan/trial-search.ts';
import { failureLines } from '../proof/check-output.ts';
import { pullList, shortSha } from '../text/format.ts';
import type { Ready, Report, RepositoryReport } from './report.ts';
import { partOf, partsOf } from './wording.ts';

export interface TrialLine {
  sentence: string;
  /** Of git or the check, if the sentence is about a failure. */
  output?: string;
}

export function describeTrial(report: Report): TrialLine[] {
  return partsOf(report).flatMap((part) =>
    trialLines(part).map((line) => (part.name ? { ...line, sentence: `${part.name}: ${line.sentence}` } : line)),
  );
}

function trialLines({ together }: RepositoryReport): TrialLine[] {
  if (!together) return [];
  const { trial, untried, reason, leftOut } = together;
  return [
    ...(trial ? [...describeConflicts(trial), ...describeCheck(trial)] : []),
    ...(untried.length > 0 ? [{ sentence: `Not tried yet: ${pullList(untried)} (${reason}).` }] : []),
    ...leftOut.map((one) => ({ sentence: `#${one.pr} is left out: ${one.reason}.` })),
  ];
}

/** For the entry of each pull request that is part of the failure, so that nobody merges down the list and misses it. */
export function describeFailure(entry: Ready, report: Report): string[] {
  const { pr } = entry;
  const check = partOf(entry, report).together?.trial?.check;
  if (check?.state !== 'failed' || !check.prs.includes(pr)) return [];
  const others = check.prs.filter((other) => other !== pr);
  return [
    others.length > 0 ? `Fails the check together with ${pullList(others)}.` : 'Fails the check on the latest base.',
  ];
}

function describeConflicts({ conflicts, base, pulls, merged }: Trial): TrialLine[] {
  const lines = conflicts.map(({ prs, output }) => {
    const what = prs.length > 1 ? `conflict on ${shortSha(base)}` : `conflicts with ${shortSha(base)}`;
    return { sentence: `${pullList(prs)} ${what}, so the trial continued without #${prs.at(-1)}.`, output };
  });
  const named = [...merged, ...conflicts.map(({ prs }) => prs.at(-1))];
  const above = pulls.map(({ pr }) => pr).filter((pr) => !named.includes(pr));
  return above.length > 0
    ? [...lines, { sentence: `It also left out the pull requests stacked on top: ${pullList(above)}.` }]
    : lines;
}

function describeCheck({ check, merged, base, command }: Trial): TrialLine[] {
  if (merged.length === 0) return [];
  const on = `on ${shortSha(base)}`;
  const passes = (prs: number[]): string =>
    prs.length > 1
      ? `These ${prs.length} merge and pass together ${on}: ${pullList(prs.toSorted((a, b) => a - b))}.`
      : `${pullList(prs)} merges and passes ${on}.`;
  const merges = `${pullList(merged)} ${merged.length > 1 ? 'merge' : 'merges'} ${on}`;
  const failure = (sentence: string, output: string): TrialLine => ({ sentence, output: failureLines(output) });
  switch (check.state) {
    case 'passed':
      return [{ sentence: passes(merged) }];
    case 'flaky':
      return [{ sentence: `${passes(merged)} The check is flaky: it failed first.` }];
    case 'not-run':
      return [{ sentence: `${merges}. No check ran, since none was found: set LO_CHECK_COMMAND.` }];
    case 'fails-on-base':
      return [
        failure(
          `${merges}, but ${command} fails there without any pull request, so the result says nothing about them.`,
          check.output,
        ),
      ];
    case 'unclear':
      return [failure(`${merges}, but ${command} then fails. ${MAX_RUNS} runs did not find the cause.`, check.output)];
    case 'failed': {
      const { prs, passing, output } = check;
      const what =
        prs.length > 1 ? `merge cleanly ${on}, but together they fail` : `merges cleanly ${on}, but then fails`;
      const before = passing.length > 0 ? [{ sentence: passes(passing) }] : [];
      const later = merged.slice(passing.length + 1);
      const after =
        later.length > 0 ? [{ sentence: `Not tested with the others until that is fixed: ${pullList(later)}.` }] : [];
      return [failure(`${pullList(prs)} ${what} ${command}.`, output), ...before, ...after];
    }
  }
}
