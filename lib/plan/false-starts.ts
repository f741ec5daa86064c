import { FRESH_RECORD, type World } from '../domain/world.ts';
import type { Case } from './step.ts';

/** One or two may be the tickets' fault. Three point at the set-up, which would fail the rest of the board too. */
const MAX_FALSE_STARTS = 3;
/** So that what failed last night does not hold up this one. */
const COUNTED_MS = 12 * 3_600_000;

/** Why no further ticket is taken, if too many of the last ones failed before they had any code. */
export function tooManyFalseStarts(cases: Case[], { local, now }: World): string | null {
  const failing = cases.filter(({ item, step, isUnwritten }) => {
    const { failures, lastEndedAt } = local.records[item.key] ?? FRESH_RECORD;
    return isUnwritten && (failures > 0 || step.stage === 'parked') && lastEndedAt > now - COUNTED_MS;
  });
  if (failing.length < MAX_FALSE_STARTS) return null;
  const labels = failing.slice(0, MAX_FALSE_STARTS).map(({ item }) => item.label);
  return `${labels.join(', ')} failed before any code was pushed; mend the cause, and \`retry\` them`;
}
