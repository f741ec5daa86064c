import type { RepairCause } from '../domain/pull.ts';
import { readFailureLogs } from '../github/checks.ts';
import { MAX_ATTEMPTS } from '../plan/next-step.ts';
import { paragraphs, prose } from '../text/markdown.ts';
import { isDirty } from '../workspace/snapshot.ts';
import { type Assignment, type PullJob, readAssignment } from './assignment.ts';
import { editingTurn, makeChange } from './change.ts';
import type { JobContext } from './context.ts';
import { block } from './prompts.ts';
import { type ChangeResult, repairResult } from './results.ts';

const TITLES: Record<RepairCause, string> = {
  conflict: 'Conflict repaired',
  ci: 'CI repaired',
  screenshot: 'Page repaired',
};

const MERGED_BY_GIT: ChangeResult = {
  status: 'done',
  report: 'Git merged the base in by itself, so no agent was needed.',
  suggestions: [],
  visible: false,
  views: [],
};

export async function repair(context: JobContext, job: PullJob & { cause: RepairCause }): Promise<void> {
  const { cause } = job;
  const assignment = await readAssignment(context, job);
  const { tip, history } = assignment;
  await makeChange(context, assignment, {
    produce: () => mend(context, assignment, cause),
    async objection({ views }, head) {
      const isChanged = head !== tip || cause === 'conflict' || (cause === 'screenshot' && views.length > 0);
      return isChanged ? null : 'it made no commit';
    },
    mark: ({ report }) => ({
      facts: { kind: 'repair', cause, ...(cause === 'screenshot' && { reshoot: true }) },
      text: paragraphs(
        `**${TITLES[cause]}** (attempt ${history.repairs[cause] + 1} of ${MAX_ATTEMPTS}).`,
        prose(report),
      ),
    }),
  });
}

async function mend(context: JobContext, assignment: Assignment, cause: RepairCause): Promise<ChangeResult> {
  const { worktree, history, ci, tip } = assignment;
  const turn = (details: (string | null)[]): Promise<ChangeResult> =>
    editingTurn(context, assignment, { name: `repair-${cause}`, details, result: repairResult });
  if (cause === 'screenshot')
    return turn([block('problem', history.screenshots?.text), block('views', JSON.stringify(history.views))]);

  // Work that an earlier try left unpushed has had no check, so it does not go out without the agent.
  const isUntouched = (await worktree.head()) === tip && !(await isDirty(worktree));
  // CI tests the branch as merged with the base, so a red run is reproduced that way too.
  if ((await worktree.conflicts()).length === 0) await worktree.merge(worktree.base);
  if (cause === 'conflict') return isUntouched && (await worktree.conflicts()).length === 0 ? MERGED_BY_GIT : turn([]);
  const logs = await readFailureLogs(context.github, ci.failed);
  return turn(logs.map(({ name, log }) => block('log', `${name}\n\n${log}`)));
}
