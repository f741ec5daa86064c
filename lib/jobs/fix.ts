import { isOpen, unaccountedFor } from '../plan/findings.ts';
import { bullets, paragraphs, prose } from '../text/markdown.ts';
import { type PullJob, readChangeAssignment } from './shared/assignment.ts';
import { reviewBlocks } from './shared/briefing.ts';
import { makeChange } from './shared/change.ts';
import type { JobContext } from './shared/context.ts';
import { editingTurn } from './shared/editing-turn.ts';
import { type ChangeResult, fixResult } from './shared/results.ts';

/** The one pass that the author makes over a review's findings. */
export async function fix(context: JobContext, job: PullJob): Promise<void> {
  const assignment = await readChangeAssignment(context, job);
  const { worktree, history } = assignment;
  const open = history.findings.filter(isOpen);
  await makeChange<ChangeResult>(context, assignment, {
    schema: fixResult,
    produce: () => editingTurn(context, assignment, { name: 'fix', ...reviewBlocks(assignment), result: fixResult }),
    async objection({ responses = [] }) {
      const missed = unaccountedFor(open, responses);
      if (missed.length > 0) return `did not say whether finding ${missed.join(', ')} is fixed or disputed`;
      const claimsFix = responses.some(({ outcome }) => outcome === 'fixed');
      const changed = await worktree.changedSince(history.reviewed ?? assignment.tip);
      return claimsFix && changed?.length === 0 ? 'no file has changed' : null;
    },
    comment({ report, responses = [] }) {
      const lines = responses.map(({ id, outcome, reason }) => `Finding ${id}, ${outcome}: ${reason}`);
      return {
        marker: { kind: 'fix', details: { responses } },
        text: paragraphs('**Fix pass.**', prose(report), bullets(lines)),
      };
    },
  });
}
