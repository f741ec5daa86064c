import { cureOf } from '../plan/push-blocks.ts';
import { head, printable } from '../text/format.ts';

/** Push protection lists five secrets at most, with some lines of advice for each. */
const REASON_LIMIT = 4_000;
const PROGRESS = /^(Resolving deltas|Counting objects|Compressing objects|Processing changes)/;
/**
 * A fault of GitHub's own. Or the branch moved during the push, perhaps by this very push, which curl sends again if its
 * connection drops.
 */
const MAY_PASS = /cannot lock ref|internal server error|fatal error in commit_refs|timed? ?out|\((failure|failed)\)/i;

/** GitHub's own words for why it will not take a push. Null if it gave none, or if another try may do. */
export function refusalIn(stdout: string, stderr: string): string | null {
  const verdict = /\[remote rejected\].*/.exec(stdout)?.[0];
  if (!verdict) return null;
  const said = [...stderr.matchAll(/^remote: ?(.*)/gm)].map(([, line = '']) => line.trimEnd());
  const lines = [...said.filter((line) => line.trim() && !PROGRESS.test(line)), verdict];
  const reason = head(printable(lines.join('\n')), REASON_LIMIT);
  const isFinal = /\bGH0\d\d\b|refusing to allow/.test(reason) || cureOf(reason) === 'name';
  return isFinal || !MAY_PASS.test(reason) ? reason : null;
}
