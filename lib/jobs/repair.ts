import type { RepairCause } from '../domain/marker.ts';
import { MAX_ATTEMPTS } from '../plan/bounds.ts';
import { oneLine } from '../text/format.ts';
import { paragraphs, prose } from '../text/markdown.ts';
import { type ChangeAssignment, type PullJob, readChangeAssignment } from './shared/assignment.ts';
import { makeChange } from './shared/change.ts';
import type { JobContext } from './shared/context.ts';
import { checkBlock } from './shared/correction-texts.ts';
import { editingTurn } from './shared/editing-turn.ts';
import { block } from './shared/prompts.ts';
import { type ChangeResult, repairResult } from './shared/results.ts';
import { hasPersonsTitle } from './shared/title.ts';
import { MERGED_CLEANLY, NEEDS_REBASE, withoutAgent } from './shared/without-agent.ts';
import { updateLayer } from './update-layer.ts';

const TITLES: Record<Exclude<RepairCause, 'stack'>, string> = {
  conflict: 'Conflict repaired',
  ci: 'CI repaired',
  check: 'Check repaired',
  screenshot: 'Page repaired',
};

export async function repair(context: JobContext, job: PullJob & { cause: RepairCause }): Promise<void> {
  const { cause } = job;
  if (cause === 'stack') return updateLayer(context, job);
  const assignment = await readChangeAssignment(context, job);
  const { tip, history, worktree } = assignment;
  await makeChange<ChangeResult>(context, assignment, {
    schema: repairResult,
    produce: () => attemptRepair(context, assignment, cause),
    async objection({ views, hadNoAgent, isTitleOnly }, head) {
      if (!hadNoAgent && (await worktree.changedFiles()).length === 0) return 'the branch no longer changes any file';
      // A conflict can vanish, a check that still fails is sent back anyway, and a screenshot may only need another view.
      const needsCommit = (cause === 'ci' && !isTitleOnly) || (cause === 'screenshot' && views.length === 0);
      return needsCommit && head === tip ? 'it made no commit' : null;
    },
    comment: ({ report, isTitleOnly }) => ({
      marker: { kind: 'repair', cause, retitled: isTitleOnly, ...(cause === 'screenshot' && { reshoot: true }) },
      text: paragraphs(
        `**${isTitleOnly ? 'Title changed' : TITLES[cause]}** (attempt ${history.repairs[cause] + 1} of ${MAX_ATTEMPTS}).`,
        prose(report),
      ),
    }),
  });
}

async function attemptRepair(
  context: JobContext,
  assignment: ChangeAssignment,
  cause: RepairCause,
): Promise<ChangeResult> {
  const { worktree, history, ci, tip } = assignment;
  const turn = (blocks: (string | null)[], covers?: string): Promise<ChangeResult> =>
    editingTurn(context, assignment, { name: `repair-${cause}`, blocks, covers, result: repairResult });
  if (cause === 'check') {
    // A person who asks for another try may have fixed the machine, so the kept failure does not count.
    const { check } = await context.prover.prove(worktree, tip, history.proof?.next === 'retry');
    if (check.state === 'failed' || !(await worktree.isUnchanged(tip))) return turn([checkBlock(check)]);
    return withoutAgent('The check no longer fails, so no agent was needed.');
  }
  if (cause === 'screenshot') return turn([block('problem', history.screenshots?.text)], history.screenshots?.id);

  // Nobody has checked what an earlier try left unpushed, so the agent must see it before it is pushed.
  const isUntouched = await worktree.isUnchanged(tip);
  const mayMerge = !assignment.authorship.conventions.linearHistory;
  if (cause === 'conflict' && !mayMerge) return { ...withoutAgent(NEEDS_REBASE), status: 'blocked' };
  // CI tests the branch as merged with the base, so a red run is reproduced that way too.
  if (mayMerge && (await worktree.conflicts()).length === 0) await worktree.merge(worktree.base);
  if (cause === 'conflict')
    return isUntouched && (await worktree.conflicts()).length === 0 ? withoutAgent(MERGED_CLEANLY) : turn([]);
  const logs = await context.github.readFailureLogs(ci.failed);
  const merged = await worktree.head();
  const result = await turn(logs.map(({ name, log }) => block('log', `${name}\n\n${log}`)));
  const title = oneLine(result.title ?? '');
  const hasNewTitle = result.status === 'done' && title !== '' && title !== assignment.pull.title;
  if (!hasNewTitle || !isUntouched || !(await worktree.isUnchanged(merged))) return result;
  // The merge was only there to reproduce the failure.
  await worktree.resetTo(tip);
  if (!hasPersonsTitle(assignment)) return { ...result, isTitleOnly: true };
  const report = `The title fails a check. A person wrote it, so I have left it. This one should pass: ${title}`;
  return { ...result, status: 'blocked', report };
}
