// Turning a pull request back into a draft. A chore does it, and so does the job that fixes a bot's finding.
import { Skipped } from '../../domain/errors.ts';
import type { Marker, RedraftCause } from '../../domain/marker.ts';
import type { Pull } from '../../domain/pull.ts';
import { IN_MERGE_QUEUE } from '../../plan/decision.ts';
import { plain } from '../../text/markdown.ts';
import type { Sources } from './reread.ts';

/** A toggle is announced before it is made, so that a crash in between cannot make it look like a person's. */
export function announcement(
  kind: 'ready' | 'draft',
  { draftToggles, head }: Pull,
): { job: string; draftToggles: number; head: string } {
  return { job: `${kind}-${draftToggles}-${head}`, draftToggles, head };
}

export async function backToDraft({ github }: Sources, pull: Pull, cause: RedraftCause, reason: string): Promise<void> {
  const marker: Marker = { kind: 'draft', cause, ...announcement('draft', pull) };
  await github.postMarker(pull.number, marker, `**Back to draft:** ${plain(reason)}.`);
  if ((await github.read(pull.number)).pull.isQueued) throw new Skipped(IN_MERGE_QUEUE);
  await github.setDraft(pull, true);
}
