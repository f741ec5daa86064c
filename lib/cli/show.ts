// How the plan's items and actions read in a terminal.

import type { Job } from '../domain/job.ts';
import { lines } from '../machine/terminal.ts';
import { type Chore, describeAction, nameOf, subjectOf } from '../plan/actions.ts';
import type { BoardItem, Stage } from '../plan/decision.ts';
import { EVIDENCE_NAMES, type Evidence, type EvidenceState } from '../plan/evidence.ts';
import { oneLine } from '../text/format.ts';

const TITLE_LIMIT = 70;

const SIGNS: Record<EvidenceState, string> = {
  passed: '✓',
  failed: '✗',
  pending: '·',
  stale: '!',
  warning: '!',
  waived: '!',
  'not-run': '–',
  'not-needed': '–',
};

/** What needs a person comes first. */
const STAGES: Stage[] = [
  'ready',
  'blocked',
  'answered',
  'parked',
  'working',
  'draft',
  'stopped',
  'queued',
  'skipped',
  'merged',
  'closed',
];

export function byStage<T extends BoardItem>(items: T[]): T[] {
  return items.toSorted((a, b) => STAGES.indexOf(a.stage) - STAGES.indexOf(b.stage));
}

export function pieces(evidence: Evidence): { label: string; text: string }[] {
  return Object.entries(evidence).map(([name, { state, text }]) => {
    return { label: `${SIGNS[state]} ${EVIDENCE_NAMES[name as keyof Evidence]}`, text };
  });
}

export function showItem(item: BoardItem): string {
  const indent = ' '.repeat(11);
  return lines(
    `  ${item.stage.padEnd(8)} ${nameOf(item)}  ${oneLine(item.title, TITLE_LIMIT)}`,
    item.evidence &&
      indent +
        pieces(item.evidence)
          .map(({ label }) => label)
          .join('  '),
    indent + item.reason,
    item.stackedOn !== undefined && `${indent}Stacked on #${item.stackedOn}`,
    ...item.objections.map((text) => `${indent}Do not merge yet: ${text}`),
    ...item.refused.map((text) => `${indent}Refused: ${text}`),
    item.prUrl && indent + item.prUrl,
  );
}

export function section(heading: string, entries: string[]): string | null {
  return entries.length > 0 ? `\n${heading}\n${entries.join('\n')}` : null;
}

export function showAction(action: Job | Chore): string {
  return `  ${nameOf(action)}: ${describeAction(action)}`;
}

/** An action as `--json` shows it, without the fields that are ours alone. */
export function publicAction(action: Job | Chore): object {
  // To users, the desk giving up is a park like any other.
  const kind = action.kind === 'give-up' ? 'park' : action.kind;
  return { kind, ...subjectOf(action), text: describeAction(action) };
}
