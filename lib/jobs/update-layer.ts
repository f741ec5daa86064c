import { whyOutdated } from '../plan/stack-reasons.ts';
import { paragraphs, prose } from '../text/markdown.ts';
import { type ChangeAssignment, type PullJob, readChangeAssignment } from './shared/assignment.ts';
import { makeChange } from './shared/change.ts';
import { type JobContext, JobEnd } from './shared/context.ts';
import { ownCommit } from './shared/conventions.ts';
import { editingTurn } from './shared/editing-turn.ts';
import { type ChangeResult, repairResult } from './shared/results.ts';
import { MERGED_CLEANLY, NEEDS_REBASE, withoutAgent } from './shared/without-agent.ts';

/** Brings a layer up to date with what has become of the one below it. An agent is needed only if that conflicts. */
export async function updateLayer(context: JobContext, job: PullJob): Promise<void> {
  const assignment = await readChangeAssignment(context, job);
  const { worktree, history } = assignment;
  await makeChange<ChangeResult>(context, assignment, {
    schema: repairResult,
    produce: () => update(context, assignment),
    async objection({ hadNoAgent, layerUpdate }) {
      const { needed } = layerUpdate ?? {};
      if (needed && !(await worktree.holds('HEAD', needed))) return 'the merge of the base is not in the branch';
      const isEmptied = !hadNoAgent && history.worked && (await worktree.changedFiles()).length === 0;
      return isEmptied ? 'the branch no longer changes any file' : null;
    },
    comment: ({ report, layerUpdate: { reason, fields } = { reason: '', fields: {} } }) => ({
      marker: { kind: 'repair', cause: 'stack', ...fields },
      text: paragraphs(
        `**Updated:** ${prose(reason)}.`,
        prose(report),
        fields.widened && "Its diff now includes that pull request's changes too, so all of it is reviewed again.",
      ),
    }),
  });
}

async function update(context: JobContext, assignment: ChangeAssignment): Promise<ChangeResult> {
  const { worktree, tip, layer, authorship } = assignment;
  const reason = whyOutdated(layer);
  if (!layer || !reason) throw new JobEnd('cut', 'it is up to date');
  const { state, below, lowerCommits } = layer;
  // A base that lacked the lower layer would pass for one that had dropped it.
  const needed = state === 'behind' ? below.head : state === 'landed' ? below.mergeCommit : undefined;
  if (state !== 'moved' && !(needed && (await worktree.holds(worktree.base, needed)))) {
    throw new JobEnd('cut', `${layer.base} does not have #${below.number} as GitHub shows it`);
  }
  if (authorship.conventions.linearHistory && needed && !(await worktree.isRebased(needed, lowerCommits))) {
    return { ...withoutAgent(NEEDS_REBASE), status: 'blocked' };
  }

  // Nobody has checked what an earlier try left unpushed, so the agent must see it before it is pushed.
  const isUntouched = await worktree.isUnchanged(tip);
  async function mergeBase(): Promise<void> {
    if (!authorship.conventions.linearHistory) await worktree.mergeNewBase(state === 'moved' ? [] : lowerCommits);
  }
  await mergeBase();
  // A change of base starts no CI. A push does.
  if (state !== 'behind' && (await worktree.isUnchanged(tip))) {
    await worktree.commitNothing(ownCommit('Run CI against the new base', authorship).message);
  }
  const result: ChangeResult =
    isUntouched && (await worktree.conflicts()).length === 0
      ? withoutAgent(MERGED_CLEANLY)
      : await editingTurn(context, assignment, { name: 'repair-conflict', blocks: [], result: repairResult });
  // An agent that gave up our merge for a plain one has brought back what the base dropped. Otherwise this does nothing.
  if (result.status === 'done' && !result.hadNoAgent) await mergeBase();
  const fields =
    state === 'behind'
      ? { below: below.number, on: below.head, reshoot: true as const }
      : { widened: state === 'moved' };
  return { ...result, layerUpdate: { reason, needed, fields } };
}
