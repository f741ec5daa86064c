// Red CI that looks unrelated to the change is run once more, before an agent is paid to repair it.
import type { Check, Pull } from '../domain/pull.ts';
import type { PartialWorld, Rerun } from '../domain/world.ts';
import { hasWord } from '../text/format.ts';
import { isCi } from './check-runs.ts';
import type { CiVerdict } from './ci.ts';
import type { Step } from './decision.ts';
import { recordOf } from './records.ts';
import { workOf } from './work-items.ts';

/** GitHub runs no job again until the rest of its run has ended. One of those may hang, or wait for an approval. */
const MAX_WAIT_MS = 30 * 60_000;
/** GitHub can go on showing the old result for a moment after it has accepted a re-run. */
const START_MS = 2 * 60_000;

const RUNNER_TROUBLE =
  /\b(ECONNRESET|ETIMEDOUT|EAI_AGAIN|toomanyrequests)\b|could not resolve host|no space left on device|runner has received a shutdown|lost communication with the server/i;
/** Test runners list the files that passed too. */
const PASSING_LINE = /^\s*([✓✔√]|PASS\b|ok\b)|\bPASSED\b/u;

/** The step that comes before a repair of red CI, or null if the repair is next. */
export function rerunStep(pull: Pull, { failed, text }: CiVerdict, { local, now }: PartialWorld): Step | null {
  // Only jobs of Actions can be run again. If anything else has failed, an agent is needed anyway.
  if (!failed.every((check) => check.run && !check.isWholeRun && isCi(check))) return null;
  const chore: Step = { stage: 'draft', reason: text, chores: [{ ...workOf(pull), kind: 'rerun', failed }] };
  const wait = (why: string): Step => ({ stage: 'draft', reason: `waiting: ${text}, and ${why}` });
  const { rerun } = recordOf(local, pull.origin.key);
  if (rerun?.head !== pull.head) return chore;
  switch (rerun.state) {
    case 'due':
      if (now - rerun.at > MAX_WAIT_MS) return null;
      return isStillRunning(pull, failed) ? wait('will run again when the rest of its workflow has ended') : chore;
    case 'started':
      return latestOrder(failed) === rerun.order && now - rerun.at < START_MS ? wait('was asked to run again') : null;
    case 'declined':
      return null;
  }
}

function isStillRunning({ checks }: Pull, failed: Check[]): boolean {
  const isUnfinished = ({ state }: Check): boolean => state === 'running' || state === 'needs-approval';
  return checks !== 'forbidden' && checks.some((it) => isUnfinished(it) && runIdsOf(failed).includes(it.run?.id ?? 0));
}

export function latestOrder(checks: Check[]): number {
  return Math.max(...checks.map(({ order }) => order));
}

export function runIdsOf(checks: Check[]): number[] {
  return [...new Set(checks.flatMap(({ run }) => run?.id ?? []))];
}

/** A state that goes on keeps its start, so that the wait in it is bounded. */
export function afterRerunTry(earlier: Rerun | undefined, next: Rerun): Rerun {
  return earlier?.head === next.head && earlier.state === next.state ? earlier : next;
}

/** The first changed file that a failure's log names, unless that log shows trouble with the runner or the network. */
export function blamedFile(logs: string[], changedFiles: string[]): string | undefined {
  const lines = logs.filter((log) => !RUNNER_TROUBLE.test(log)).flatMap((log) => log.split('\n'));
  const text = lines.filter((line) => !PASSING_LINE.test(line)).join('\n');
  // A log gives a path from wherever its command ran, so only the last part is compared.
  return changedFiles.find((path) => hasWord(text, path.slice(path.lastIndexOf('/') + 1)));
}
