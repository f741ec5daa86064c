import { fenced, paragraphs } from '../../text/markdown.ts';
import type { JobContext } from './context.ts';

/** Parks at once: a second try would be the same push, and meet the same refusal. */
export async function parkRefused({ github }: JobContext, pr: number, id: string, reason: string): Promise<void> {
  const problem = 'GitHub refused the push, for a reason that changing the code cannot fix.';
  const details = { question: paragraphs(problem, reason) };
  const text = paragraphs('**Parked.** Comment to try again.', problem, fenced(reason));
  await github.postMarker(pr, { kind: 'parked', job: id, acks: [], details }, text);
}
