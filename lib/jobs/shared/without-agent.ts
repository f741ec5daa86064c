// The results of a repair that git or the check settled by itself.
import type { ChangeResult } from './results.ts';

export const MERGED_CLEANLY = 'Git merged the base in by itself, so no agent was needed.';
export const NEEDS_REBASE =
  'This needs its base merged in, and a rule forbids merge commits on the branch. I never force-push, so please rebase it.';

export function withoutAgent(report: string): ChangeResult {
  return { status: 'done', report, suggestions: [], visible: false, views: [], hadNoAgent: true };
}
