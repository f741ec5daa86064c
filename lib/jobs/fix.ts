import { bullets, paragraphs, prose } from '../text/markdown.ts';
import { type PullJob, readAssignment } from './shared/assignment.ts';
import { editingTurn, makeChange } from './shared/change.ts';
import type { JobContext } from './shared/context.ts';
import { block } from './shared/prompts.ts';
import { fixResult } from './shared/results.ts';

/** The one pass that the author makes over a review's findings. */
export async function fix(context: JobContext, job: PullJob): Promise<void> {
  const assignment = await readAssignment(context, job);
  const { review } = assignment.history;
  const blocks = [block('review', review?.text)];
  await makeChange(context, assignment, {
    produce: () => editingTurn(context, assignment, { name: 'fix', blocks, result: fixResult }),
    async objection({ fixed, left }, head) {
      if (fixed.length + left.length === 0) return 'it lists no finding as fixed or left';
      return fixed.length > 0 && head === review?.head ? 'it made no commit' : null;
    },
    comment: ({ report, fixed, left }) => ({
      marker: { kind: 'fix', details: { left } },
      text: paragraphs(
        '**Fix pass.**',
        prose(report),
        fixed.length > 0 && `Fixed:\n${bullets(fixed)}`,
        left.length > 0 && `Left:\n${bullets(left)}`,
      ),
    }),
  });
}
