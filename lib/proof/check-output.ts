// Picks what is worth reading from the output of a check that failed.
import { printable, sliced } from '../text/format.ts';

/** Room for a few stack traces, in a prompt or a comment. */
const END_CHARS = 6_000;
/** Few enough to read in a pull request's description. */
const FAILURE_LINES = 20;
/** A minified file or a snapshot can be printed on one line. */
const LINE_CHARS = 200;
/** The expected and the actual value usually follow within so many lines. */
const LINES_AFTER = 5;
const CUT = '[…]';

/** How the common test runners and compilers begin to report a failure. */
const FAILURE =
  /^\s*(not ok\b|[✖✗✘×✕●] |E {2,}|\d+\) \S|Failure\b|panic:|error(\[\w+\])?:)|\bFAIL(ED)?\b|\w(Error|Exception)( \[\w+\])?:|\bError:|\berror TS\d|panicked at/;
const PASSED = /^\s*(ok\b|[✔✓√] |PASS\b|--- PASS|=== RUN|# Subtest:)|\.\.\. ok$|\bPASSED\b/;
/** Blank lines, rulers, stack frames, and the bookkeeping of TAP and npm. */
const NOISE =
  /^[^\p{L}\p{N}]*$|^\s*(at .*(:\d+\)?|\))( \{)?$|(duration_ms|type|location|failureType): |npm (error|ERR!))/u;

/** The end of the output. If that leaves out the first failures, their lines come before it. */
export function shortened(output: string): string {
  const text = printable(output.replace(/\r(?!\n)/g, '\n')).trim();
  if (text.length <= END_CHARS) return text;
  const end = sliced(text, -END_CHARS).replace(/^.*\n/, '');
  return [...reportedFailures(text.slice(0, -end.length)), CUT, end].join('\n');
}

/** The lines that say how the tests fail, or the last lines if none is recognised. */
export function failureLines(output: string): string {
  const failures = reportedFailures(output);
  return (failures.length > 0 ? failures : linesOf(output).slice(-FAILURE_LINES)).join('\n');
}

/** The output without the lines of tests that passed, whose names may say anything. */
export function withoutPasses(output: string): string {
  const lines = printable(output).split('\n');
  return lines.filter((line) => !PASSED.test(line)).join('\n');
}

function linesOf(text: string): string[] {
  return text
    .split('\n')
    .map((line) => sliced(line, 0, LINE_CHARS).trimEnd())
    .filter((line) => !NOISE.test(line));
}

function reportedFailures(text: string): string[] {
  const picked = new Set<string>();
  let wanted = 0;
  for (const line of linesOf(text)) {
    if (PASSED.test(line)) wanted = 0;
    else if (FAILURE.test(line)) wanted = 1 + LINES_AFTER;
    if (wanted-- > 0) picked.add(line);
    if (picked.size === FAILURE_LINES) break;
  }
  return [...picked];
}
