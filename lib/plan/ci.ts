import type { Check, Pull } from '../domain/pull.ts';
import type { Policy, Remote } from '../domain/world.ts';
import { oneLine, shortSha } from '../text/format.ts';

export interface CiVerdict {
  verdict: 'green' | 'red' | 'pending' | 'none' | 'unknown';
  /** Whether it counts as evidence. Only `green` does, and `none` when a setting says so. */
  passes: boolean;
  text: string;
  failed: Check[];
}

/**
 * A superseded run stays on its commit, so only the latest of each check counts. An edit of the body, a label or going
 * back to draft can start a run that is skipped. That run tested nothing, so it never replaces an earlier one.
 */
function latestRuns(checks: Check[]): Check[] {
  const latest = new Map<string, Check>();
  for (const check of checks.toSorted((a, b) => a.order - b.order)) {
    if (check.state !== 'skipped' || !latest.has(check.identity)) latest.set(check.identity, check);
  }
  return [...latest.values()];
}

export function ciVerdict(pull: Pull, policy: Policy, now: number): CiVerdict {
  const sha = shortSha(pull.head);
  const say = (verdict: CiVerdict['verdict'], text: string, passes = false): CiVerdict => {
    return { verdict, text, passes, failed: [] };
  };
  if (pull.unreadable) return say('unknown', `CI could not be read (${pull.unreadable})`);
  if (pull.checks === 'forbidden') {
    return say('unknown', 'the GitHub token may not read checks; use a classic token with the repo scope');
  }

  const runs = latestRuns(pull.checks);
  const having = (state: Check['state']): Check[] => runs.filter((check) => check.state === state);
  const has = (state: Check['state']): boolean => having(state).length > 0;
  const names = (state: Check['state']): string =>
    oneLine(
      having(state)
        .map((check) => check.name)
        .join(', '),
    );

  if (has('failed')) return { ...say('red', `CI is red on ${sha} (${names('failed')})`), failed: having('failed') };
  if (has('running')) return say('pending', `CI pending on ${sha} (${names('running')})`);
  if (has('needs-approval')) return say('unknown', `CI on ${sha} awaits approval (${names('needs-approval')})`);
  if (has('cancelled')) return say('unknown', `CI was cancelled on ${sha} (${names('cancelled')}); run it again`);
  if (has('passed')) return say('green', `CI is green on ${sha}`, true);

  if (policy.ci === 'none') return say('none', 'waived by LO_CI=none', true);
  if (policy.ci === 'after-ready') return say('none', 'watched after promotion, by LO_CI=after-ready', true);
  if (now - pull.headSeenAt < policy.ciGraceMs) return say('pending', `CI has not started on ${sha}`);
  const ifDrafts = 'if it skips drafts, set LO_CI=after-ready to promote first and watch after';
  if (runs.length > 0) return say('none', `CI skipped every check on ${sha}; ${ifDrafts}`);
  return say('none', `no CI ran on ${sha}; if there is none, set LO_CI=none; ${ifDrafts}`);
}

/** No change to the branch can fix a check that also fails on its base. Runs there have another event, so names are compared. */
export function failsOnBaseToo(failed: Check[], pull: Pull, bases: Remote['bases']): boolean {
  const base = bases.find(({ repo, branch }) => repo === pull.repo && branch === pull.base);
  const failedOnBase = latestRuns(base?.checks ?? []).filter((check) => check.state === 'failed');
  return failed.every((check) => failedOnBase.some(({ name }) => name === check.name));
}
