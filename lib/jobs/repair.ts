import type { RepairCause } from '../domain/marker.ts';
import { MAX_ATTEMPTS } from '../plan/bounds.ts';
import { paragraphs, prose } from '../text/markdown.ts';
import { type Assignment, type PullJob, readAssignment } from './shared/assignment.ts';
import { makeChange } from './shared/change.ts';
import type { JobContext } from './shared/context.ts';
import { checkBlock } from './shared/corrections.ts';
import { editingTurn } from './shared/editing-turn.ts';
import { block } from './shared/prompts.ts';
import { type ChangeResult, repairResult } from './shared/results.ts';

const TITLES: Record<RepairCause, string> = {
  conflict: 'Conflict repaired',
  ci: 'CI repaired',
  check: 'Check repaired',
  screenshot: 'Page repaired',
};

function withoutAgent(report: string): ChangeResult {
  return { status: 'done', report, suggestions: [], visible: false, views: [], hadNoAgent: true };
}

export async function repair(context: JobContext, job: PullJob & { cause: RepairCause }): Promise<void> {
  const { cause } = job;
  const assignment = await readAssignment(context, job);
  const { tip, history, worktree } = assignment;
  await makeChange<ChangeResult>(context, assignment, {
    schema: repairResult,
    produce: () => attemptRepair(context, assignment, cause),
    async objection({ views, hadNoAgent }, head) {
      if (!hadNoAgent && (await worktree.changedFiles()).length === 0) return 'the branch no longer changes any file';
      // A conflict can vanish, a check that still fails is sent back anyway, and a screenshot may only need another view.
      const needsCommit = cause === 'ci' || (cause === 'screenshot' && views.length === 0);
      return needsCommit && head === tip ? 'it made no commit' : null;
    },
    comment: ({ report }) => ({
      marker: { kind: 'repair', cause, ...(cause === 'screenshot' && { reshoot: true }) },
      text: paragraphs(
        `**${TITLES[cause]}** (attempt ${history.repairs[cause] + 1} of ${MAX_ATTEMPTS}).`,
        prose(report),
      ),
    }),
  });
}

async function attemptRepair(context: JobContext, assignment: Assignment, cause: RepairCause): Promise<ChangeResult> {
  const { worktree, history, ci, tip } = assignment;
  const turn = (blocks: (string | null)[]): Promise<ChangeResult> =>
    editingTurn(context, assignment, { name: `repair-${cause}`, blocks, result: repairResult });
  if (cause === 'check') {
    // A person who asks for another try may have fixed the machine, so the kept failure does not count.
    const { check } = await context.prover.prove(worktree, tip, history.proof?.next === 'retry');
    if (check.state === 'failed' || !(await worktree.isUnchanged(tip))) return turn([checkBlock(check)]);
    return withoutAgent('The check no longer fails, so no agent was needed.');
  }
  if (cause === 'screenshot') {
    return turn([block('problem', history.screenshots?.text), block('views', JSON.stringify(history.views))]);
  }

  // Nobody has checked what an earlier try left unpushed, so the agent must see it before it is pushed.
  const isUntouched = await worktree.isUnchanged(tip);
  // CI tests the branch as merged with the base, so a red run is reproduced that way too.
  if ((await worktree.conflicts()).length === 0) await worktree.merge(worktree.base);
  if (cause === 'conflict')
    return isUntouched && (await worktree.conflicts()).length === 0
      ? withoutAgent('Git merged the base in by itself, so no agent was needed.')
      : turn([]);
  const logs = await context.github.readFailureLogs(ci.failed);
  return turn(logs.map(({ name, log }) => block('log', `${name}\n\n${log}`)));
}
