// Which of a commit's check runs and statuses stand, and what each is worth.
import type { Check, Pull } from '../domain/pull.ts';

/** Review bots, preview hosts and paperwork. Each reports success on code whose tests fail. */
const OTHER_APPS =
  /coderabbit|bugbot|^cursor\b|copilot|greptile|sourcery|graphite|mergify|vercel|netlify|cloudflare|railway|^render\b|amplify|readthedocs|gitguardian|socket.security|snyk/i;
const OTHER_NAMES =
  /\b(review(er)?|preview|deploy(ment)?|dco|cla|wip|title|label(er|s)?|semantic.(pull.request|pr)|commitlint)\b/i;
const CI_NAMES = /\b(tests?|build|e2e)\b/i;

/** Whether its success says anything about the code. GitHub does not tell, so the app and the name decide. */
export function isCi({ name, source }: Pick<Check, 'name' | 'source'>): boolean {
  if (OTHER_APPS.test(source ?? '')) return false;
  // To `\b`, a job's id such as deploy_preview is one word.
  const words = name.replaceAll('_', ' ');
  return CI_NAMES.test(words) || !(OTHER_APPS.test(words) || OTHER_NAMES.test(words));
}

export function hasResult({ state }: Check): boolean {
  return state === 'passed' || state === 'failed';
}

/**
 * A superseded run stays on its commit, so only the latest of each check counts. An edit of the body, a label or going
 * back to draft can start a run that is skipped or cancelled. That run tested nothing, so it never replaces a result.
 */
export function latestRuns(checks: Check[]): Check[] {
  const latest = new Map<string, Check>();
  const results = new Map<string, Check>();
  for (const check of checks.toSorted((a, b) => a.order - b.order)) {
    const { identity, state } = check;
    if (hasResult(check)) results.set(identity, check);
    if (state === 'cancelled') latest.set(identity, results.get(identity) ?? check);
    else if (state !== 'skipped' || !latest.has(identity)) latest.set(identity, check);
  }
  const runs = [...latest.values()];
  return runs.filter((check) => check.state !== 'cancelled' || !runs.some((it) => isGreenTwin(it, check, runs)));
}

/** The `push` and `pull_request` runs of one workflow cancel each other if they share a concurrency group. */
function isGreenTwin({ state, name, run }: Check, cancelled: Check, all: Check[]): boolean {
  if (state !== 'passed' || !run || run.workflow !== cancelled.run?.workflow || run.id === cancelled.run.id)
    return false;
  if (name === cancelled.name) return true;
  // A job that was cancelled early may lack its real name, or not exist. Only a run that went to its end stands for it.
  const isUnnamed = cancelled.isWholeRun === true || cancelled.name.includes('${{');
  return isUnnamed && !all.some((check) => check.run?.id === run.id && check.state === 'cancelled');
}

/** The failures that a later attempt of the same workflow run did not repeat. */
export function flakyRuns(checks: Check[]): Check[] {
  const passes = checks.filter(({ state }) => state === 'passed');
  return checks.filter(
    ({ state, run, identity, order }) =>
      state === 'failed' &&
      run &&
      passes.some((it) => it.identity === identity && it.run?.id === run.id && it.order > order),
  );
}

/** A fresh reading of a pull request, with what only an earlier reading of the same commit can tell. */
export function withEarlierReading(pull: Pull, earlier: Pull | undefined): Pull {
  if (earlier?.head !== pull.head) return pull;
  const { headSeenAt } = earlier;
  const { checks } = pull;
  if (checks === 'forbidden' || earlier.checks === 'forbidden') return { ...pull, headSeenAt };
  const dropped = earlier.checks.flatMap((old): Check[] => {
    // A job that never ran may come back under other names, as a matrix does.
    if (old.isWholeRun || ['skipped', 'cancelled', 'expected'].includes(old.state)) return [];
    const current = checks.filter(({ identity }) => identity === old.identity);
    if (!current.some(({ order }) => order >= old.order)) return [{ ...old, state: 'gone' }];
    // GitHub lists only the latest attempt of a job.
    const isReplaced = old.run && old.failure && current.every(({ order }) => order !== old.order);
    return isReplaced && current.some(({ run }) => run?.id === old.run?.id) ? [{ ...old, state: 'failed' }] : [];
  });
  return { ...pull, headSeenAt, checks: [...checks, ...dropped] };
}
