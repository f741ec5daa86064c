// Sorts a commit's checks by what its base requires.
import type { Check, RequiredCheck } from '../domain/pull.ts';
import { hasResult, isCi, latestRuns } from './check-runs.ts';

export interface SortedChecks {
  /** Those that decide: the required ones, or all if the base requires no CI. */
  deciding: Check[];
  /** The rest. They are shown, and hold no draft for long. */
  optional: Check[];
  /** The names of the required checks that the commit lacks. */
  unreported: string[];
}

export function sortChecks(checks: Check[], rules: RequiredCheck[]): SortedChecks {
  const expected = checks.filter(({ state }) => state === 'expected');
  const required = [...rules, ...expected.map(({ name }) => ({ name, appId: null }))];
  const runs = latestRuns(checks.filter((check) => !expected.includes(check)));
  const lacking = required.filter((rule) => !runs.some((check) => satisfies(check, rule)));
  const unreported = [...new Set(lacking.map(nameOf))];
  const named = runs.filter((check) => required.some((rule) => isNamedBy(check, rule)));
  // A base that requires only a sign-off or a preview has not said that its tests may fail.
  const requiresCi = named.some(isCi) || unreported.some((name) => isCi({ name }));
  if (!requiresCi) return { deciding: runs, optional: [], unreported };

  const deciding = runs.filter((check) => named.includes(check) || bearsOn(check, named, unreported.length > 0));
  // An edit of the body can start a check again. If that changed what the body says, the edits would never end.
  const results = new Map(latestRuns(checks.filter(hasResult)).map((check) => [check.identity, check]));
  const optional = runs
    .filter((check) => !deciding.includes(check))
    .map((check) => results.get(check.identity) ?? check);
  return { deciding, optional, unreported };
}

function nameOf(rule: RequiredCheck): string {
  return 'name' in rule ? rule.name : `workflow ${rule.workflowFile}`;
}

function satisfies(check: Check, rule: RequiredCheck): boolean {
  if ('workflowFile' in rule) return check.run?.file === rule.workflowFile;
  if (check.name !== rule.name) return false;
  // GitHub does not say which app posted a status, only whether a person did.
  return rule.appId === null || (check.appId === undefined ? !check.isByPerson : check.appId === rule.appId);
}

/** A status that shares its name with a required check must pass too, whoever posted it. */
function isNamedBy(check: Check, rule: RequiredCheck): boolean {
  return satisfies(check, rule) || ('name' in rule && check.name === rule.name && check.appId === undefined);
}

/** Whether a check that is not required itself stands for one that is. */
function bearsOn({ state, run, isWholeRun }: Check, required: Check[], isAnyUnreported: boolean): boolean {
  if (!run) return false;
  const siblings = required.filter((check) => check.run?.workflow === run.workflow);
  // Without its jobs, nothing shows that a run holds no required one.
  if (isWholeRun) return state === 'failed' || siblings.length > 0 || (isAnyUnreported && state !== 'running');
  // Often one required job sums up the others. When one of those fails or is cancelled, it fails with an empty log, or
  // is skipped.
  const isUnsuccessful = state === 'failed' || state === 'cancelled';
  return isUnsuccessful && siblings.some((check) => check.state === 'failed' || check.state === 'skipped');
}
