// CI often runs only for pull requests that aim at the default branch. A layer then gets none of it, or only a part.
import type { Pull } from '../domain/pull.ts';
import type { Policy } from '../domain/world.ts';
import { oneLine } from '../text/format.ts';
import { hasResult, isCi } from './check-runs.ts';
import type { CiVerdict } from './ci.ts';
import type { PullHistory } from './history.ts';

/** The verdict for a layer whose stack starts with `bottom`. What ran for that one, or is required of it, is expected. */
export function layerCiVerdict(
  ci: CiVerdict,
  { pull, bottom, history: { proof } }: { pull: Pull; bottom: Pull; history: PullHistory },
  policy: Policy,
  now: number,
): CiVerdict {
  const hasNone = ci.verdict === 'none' && !ci.passes;
  const ran = ciThatRan(pull);
  const required = bottom.requiredChecks.flatMap((rule) => ('name' in rule && isCi(rule) ? rule.name : []));
  const absent = [...new Set([...ciThatRan(bottom), ...required])].filter((name) => !ran.includes(name));
  // LO_CI=after-ready waives CI only until its promotion has had the time to start it.
  const isPastPromotion = !pull.isDraft && now - (pull.markedReady?.at ?? 0) >= policy.ciGraceMs;
  const isDue = ci.verdict === 'green' || (ci.passes && policy.ci === 'after-ready' && isPastPromotion);
  if (!hasNone && (!isDue || absent.length === 0)) return ci;

  const what = hasNone ? 'CI' : oneLine(absent.join(', '));
  const none = { ...ci, passes: false, hasCaveat: false };
  if (now - pull.headSeenAt < policy.ciGraceMs) return { ...none, verdict: 'pending', text: `${what} has not started` };
  const text = `not run: ${what} does not run for a pull request that targets ${pull.base}`;
  const isChecked = policy.runsChecks && proof?.head === pull.head && ['passed', 'flaky'].includes(proof.check.state);
  const caveat = "The orchestrator's own check passed, and CI runs once the layers below are merged";
  return isChecked
    ? { ...none, verdict: 'not-run', passes: true, hasCaveat: true, text: `${text}. ${caveat}` }
    : { ...none, verdict: 'none', text: `${text}, and no local check has passed. Merge the layers below first` };
}

function ciThatRan({ checks }: Pull): string[] {
  return checks === 'forbidden' ? [] : checks.filter((one) => isCi(one) && hasResult(one)).map(({ name }) => name);
}
