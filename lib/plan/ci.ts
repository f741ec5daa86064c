import type { Check, Pull } from '../domain/pull.ts';
import type { Policy, Remote } from '../domain/world.ts';
import { oneLine, shortSha } from '../text/format.ts';
import { flakyRuns, hasResult, isCi, latestRuns } from './check-runs.ts';
import { HOUR_MS } from './comments.ts';
import { type SortedChecks, sortChecks } from './required-checks.ts';

export interface CiVerdict {
  /** `pending` should end by itself. A wait that may need a person is `unknown` or `none`, and the pull request says so. */
  verdict: 'green' | 'red' | 'pending' | 'none' | 'not-run' | 'unknown';
  /** Whether it counts as evidence. `green` does, `none` when a setting says so, and `not-run`, which only a layer has. */
  passes: boolean;
  /** It passes, but something failed or did not run, which `text` names. */
  hasCaveat: boolean;
  text: string;
  /** The failures that make it red. */
  failed: Check[];
}

/** A job that needs others appears only when they end. An hour is enough for those, and bounds one that hangs. */
const LATE_JOB_MS = HOUR_MS;
const IF_DRAFTS = 'skips drafts, set LO_CI=after-ready to mark it ready first and check CI afterwards';

const having = (checks: Check[], state: Check['state']): Check[] => checks.filter((check) => check.state === state);
const listed = (names: string[]): string => oneLine([...new Set(names)].join(', '));
const names = (checks: Check[]): string => listed(checks.map(({ name }) => name));

function say(verdict: CiVerdict['verdict'], text: string): CiVerdict {
  return { verdict, text, passes: false, hasCaveat: false, failed: [] };
}

export function ciVerdict(pull: Pull, policy: Policy, now: number): CiVerdict {
  if (pull.unreadable) return say('unknown', `CI could not be read (${pull.unreadable})`);
  if (pull.checks === 'forbidden') {
    return say('unknown', 'the GitHub token may not read checks; use a classic token with the repo scope');
  }
  const sorted = sortChecks(pull.checks, pull.requiredChecks);
  const ageMs = now - pull.headSeenAt;
  const held = whileUnfinished(shortSha(pull.head), sorted, ageMs, policy);
  if (held) return held;
  const verdict = onceFinished(pull, sorted, ageMs < policy.ciGraceMs, policy);
  const caveats = verdict.passes ? caveatsOf(pull, pull.checks, sorted) : [];
  return caveats.length > 0 ? { ...verdict, hasCaveat: true, text: [verdict.text, ...caveats].join('; ') } : verdict;
}

/** The verdict if a check has failed, or has no result yet. No setting waives these. */
function whileUnfinished(sha: string, sorted: SortedChecks, ageMs: number, { ciGraceMs }: Policy): CiVerdict | null {
  const { deciding, optional, unreported } = sorted;
  const failed = having(deciding, 'failed');
  if (failed.length > 0) return { ...say('red', `CI is red on ${sha} (${names(failed)})`), failed };

  const mayLeadToRequired = ({ run }: Check): boolean => Boolean(run) && unreported.length > 0 && ageMs < LATE_JOB_MS;
  const awaited = optional.filter((check) => ageMs < ciGraceMs || mayLeadToRequired(check));
  const running = having([...deciding, ...awaited], 'running');
  if (running.length > 0) return say('pending', `CI pending on ${sha} (${names(running)})`);

  const gone = having(deciding, 'gone');
  if (gone.length > 0)
    return say(
      'unknown',
      `CI pending on ${sha}; GitHub no longer lists: ${names(gone)}. Run it again, or push a commit`,
    );
  const unapproved = having(deciding, 'needs-approval');
  if (unapproved.length > 0) return say('unknown', `CI on ${sha} awaits approval (${names(unapproved)})`);
  const cancelled = having(deciding, 'cancelled');
  return cancelled.length > 0 ? say('unknown', `CI was cancelled on ${sha} (${names(cancelled)}); run it again`) : null;
}

/** Each deciding check has passed or was skipped. What is left to ask is whether enough of them ran. */
function onceFinished({ head, isDraft }: Pull, sorted: SortedChecks, isEarly: boolean, { ci }: Policy): CiVerdict {
  const { deciding, optional, unreported } = sorted;
  const sha = shortSha(head);
  const waived = (text: string): CiVerdict => ({ ...say('none', text), passes: true });
  const afterReady = waived('checked after it is marked ready, because LO_CI=after-ready');
  if (unreported.length > 0) {
    if (ci === 'after-ready' && isDraft) return afterReady;
    const text = `CI pending on ${sha}; required, and not reported: ${listed(unreported)}.`;
    if (isEarly) return say('pending', text);
    if (ci === 'none') return waived('waived by LO_CI=none');
    return say(
      'unknown',
      `${text} Make sure that it runs for this pull request${isDraft ? `; if it ${IF_DRAFTS}` : ''}`,
    );
  }

  const passed = having(deciding, 'passed');
  if (passed.some(isCi)) {
    const isAllGreen = optional.every(({ state }) => state === 'passed' || state === 'skipped');
    const text = isAllGreen ? `CI is green on ${sha}` : `the required checks passed on ${sha}`;
    return { ...say('green', text), passes: true };
  }
  if (ci === 'none') return waived('waived by LO_CI=none');
  if (ci === 'after-ready') return afterReady;
  if (isEarly) return say('pending', `CI has not started on ${sha}`);
  if (deciding.some(isCi)) {
    const which = optional.length > 0 ? 'every required check' : 'every check';
    return say('none', `CI skipped ${which} on ${sha}; if it ${IF_DRAFTS}`);
  }
  const others = passed.length > 0 ? ` (not counted as CI: ${names(passed)})` : '';
  return say('none', `no CI ran on ${sha}${others}; if there is none, set LO_CI=none; if it ${IF_DRAFTS}`);
}

/** What holds no draft, and must not hide behind a tick. */
function caveatsOf(pull: Pull, checks: Check[], { deciding, optional, unreported }: SortedChecks): string[] {
  const { requiredChecks, baseChangedAt = 0 } = pull;
  const isRequired = ({ name }: Check): boolean => requiredChecks.some((rule) => 'name' in rule && rule.name === name);
  const isFromOldBase = (check: Check): boolean => isCi(check) && (check.startedAt ?? Infinity) < baseChangedAt;
  const caveats = {
    'optional, and failed': names(having(optional, 'failed')),
    'optional, and has no result': names(optional.filter((check) => !hasResult(check) && check.state !== 'skipped')),
    'required, and not reported': listed(unreported),
    'required, and skipped': names(having(deciding, 'skipped').filter(isCi).filter(isRequired)),
    'failed, and passed when it was run again': names(flakyRuns(checks)),
    'ran before its base was changed': names(having(deciding, 'passed').filter(isFromOldBase)),
  };
  return Object.entries(caveats).flatMap(([what, which]) => (which ? [`${what}: ${which}`] : []));
}

/** No change to the branch can fix a check that also fails on its base. Runs there have another event, so names are compared. */
export function failsOnBaseToo(failed: Check[], pull: Pull, bases: Remote['bases']): boolean {
  const base = bases.find(({ repo, branch }) => repo === pull.repo && branch === pull.base);
  const failedOnBase = having(latestRuns(base?.checks ?? []), 'failed');
  return failed.every((check) => failedOnBase.some(({ name }) => name === check.name));
}
