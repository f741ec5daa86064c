import { bullets, paragraphs, prose } from '../text/markdown.ts';
import { type PullJob, readAssignment } from './assignment.ts';
import { editingTurn, makeChange } from './change.ts';
import type { JobContext } from './context.ts';
import { block } from './prompts.ts';
import { fixResult } from './results.ts';

/** The one pass that the author makes over a review's findings. */
export async function fix(context: JobContext, job: PullJob): Promise<void> {
  const assignment = await readAssignment(context, job);
  const { review } = assignment.history;
  const details = [block('review', review?.text)];
  await makeChange(context, assignment, {
    produce: () => editingTurn(context, assignment, { name: 'fix', details, result: fixResult }),
    async objection({ fixed, left }, head) {
      if (fixed.length + left.length === 0) return 'it lists no finding as fixed or left';
      return fixed.length > 0 && head === review?.head ? 'it made no commit' : null;
    },
    mark: ({ report, fixed, left }) => ({
      facts: { kind: 'fix' },
      text: paragraphs(
        '**Fix pass.**',
        prose(report),
        fixed.length > 0 && `Fixed:\n${bullets(fixed)}`,
        left.length > 0 && `Left:\n${bullets(left)}`,
      ),
    }),
  });
}
