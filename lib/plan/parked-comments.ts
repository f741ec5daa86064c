// A park is no answer. The comments that an agent failed to answer wait behind it, and are answered once it is lifted.
import type { UnansweredComment } from '../domain/comment.ts';
import type { PostedMarker } from '../domain/marker.ts';

/** Whether every waiting comment was there when the work was parked. A further one asks for another try at them all. */
export function areParked(comments: UnansweredComment[], halt: PostedMarker | null): boolean {
  return comments.length > 0 && comments.every((comment) => isParkedBy(comment, halt));
}

export function isParkedBy({ id }: UnansweredComment, halt: PostedMarker | null | undefined): boolean {
  return halt?.kind === 'parked' && (halt.waiting ?? []).includes(id);
}
