// The moves with which the scripted model ends a turn.
import type { Turn } from '../model/index.ts';
import { type Answer, bash, result } from '../model/moves.ts';
import { concernsOf, openFindingsOf } from './reading.ts';

export function commit(message: string): Answer {
  return bash(`git add -A && git commit -qm '${message.replaceAll("'", "'\\''")}'`);
}

/** For an author, a fix pass or a repair. */
export function done(report: string, more: object = {}): Answer {
  return result({ status: 'done', report, visible: false, ...more });
}

export function blocked(question: string): Answer {
  return result({ status: 'blocked', report: question, visible: false });
}

/** Findings are blocking unless they say otherwise, and the verdict follows from them unless `more` gives one. */
export function reviewed(
  summary: string,
  found: { where: string; problem: string; severity?: string }[] = [],
  more: object = {},
): Answer {
  const findings = found.map((finding) => ({ severity: 'blocking', ...finding }));
  const verdict = findings.some(({ severity }) => severity === 'blocking') ? 'changes' : 'approve';
  return result({ verdict, summary, findings, visible: false, ...more });
}

/** A reviewer's word on every open finding and every concern: all in the author's favour, or all against. */
export function rulings(turn: Turn, isSatisfied: boolean, reason: string): object {
  return {
    earlier: openFindingsOf(turn).map((id) => ({ id, stands: !isSatisfied, reason })),
    concerns: concernsOf(turn).map((_, index) => ({ number: index + 1, accepted: isSatisfied, reason })),
  };
}

/** A fix pass's word on every open finding. */
export function responses(turn: Turn, outcome: 'fixed' | 'disputed', reason: string): object {
  return { responses: openFindingsOf(turn).map((id) => ({ id, outcome, reason })) };
}

export function answered(...answers: { answer: string; action: string; items?: number[]; title?: string }[]): Answer {
  return result({ answers });
}
