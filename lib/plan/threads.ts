// When a review thread is resolved. An agent's "fixed" is a claim, so it takes a fresh session's approval.
import type { PostedMarker } from '../domain/marker.ts';
import type { ReviewThread } from '../domain/pull.ts';
import type { Chore } from './actions.ts';
import type { PullStatus } from './evidence.ts';
import { stands } from './findings.ts';
import { workOf } from './work-items.ts';

/** It applies to the comments that any marker names in `fixes`, whoever wrote them. */
export function resolveThreads({ pull, history, evidence }: PullStatus): Chore[] {
  const { markers, threads = [] } = pull;
  const { review, owed, findings } = history;
  if (!review || evidence.review.state !== 'passed' || !evidence.fix.holds || owed.length > 0) return [];

  const reviewed = markers.slice(0, markers.indexOf(review));
  const fixed = reviewed.filter((marker, index) => wasPushed(marker, reviewed.slice(index))).flatMap(fixesOf);
  // A thread that a person reopens stays open, until they ask for another change and that is made too.
  const closed = markers.flatMap((marker) => (marker.kind === 'resolved' ? marker.comments : []));
  const isFixed = ({ latest }: ReviewThread): boolean =>
    latest.some((id) => fixed.includes(id)) && !latest.some((id) => closed.includes(id));
  // Even a minor finding in the same file may be about this very fix.
  const isInDoubt = ({ path }: ReviewThread): boolean =>
    findings.some((one) => stands(one) && one.where.includes(path));

  const due = threads.filter((thread) => isFixed(thread) && !isInDoubt(thread));
  return due.length > 0 ? [{ ...workOf(pull), kind: 'resolve-threads', threads: due }] : [];
}

const fixesOf = ({ fixes = [] }: PostedMarker): string[] => fixes;

/** An answer that promises a change comes before the rework. Any other marker records a push that was made. */
function wasPushed(marker: PostedMarker, later: PostedMarker[]): boolean {
  return !('owes' in marker && marker.owes) || later.some(({ kind }) => kind === 'work');
}
