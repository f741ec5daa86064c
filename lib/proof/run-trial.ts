// Makes the merges and runs the checks that the search of a trial asks for.
import type { TrialJob } from '../domain/job.ts';
import type { Trial } from '../domain/trial.ts';
import { mergeOrder } from '../plan/merge-order.ts';
import { type Attempt, searchTogether } from '../plan/trial-search.ts';
import { pullList, shortSha } from '../text/format.ts';
import { conflictsAmong, mergeCommits, type ScratchMerge } from '../workspace/scratch-merges.ts';
import type { Worktree } from '../workspace/worktree.ts';
import { checkCommandOf } from './check-command.ts';
import { type CheckContext, resultKey } from './checks.ts';
import { runCheck } from './run-check.ts';

/** `worktree` is on the base. The merges exist only in its clean tree, from which nothing can be pushed. */
export async function runTrial(context: CheckContext, worktree: Worktree, { base, pulls }: TrialJob): Promise<Trial> {
  const { journal, signal } = context;
  const order = mergeOrder(pulls, await conflictsAmong(worktree.clone, pulls));
  const ordered = order.flatMap(({ pr }) => pulls.filter((pull) => pull.pr === pr));
  await worktree.clone.lfs.downloadWhatIsThere(base, ...pulls.map(({ head }) => head));
  const command = await checkCommandOf(worktree, context.config.settings.LO_CHECK_COMMAND);
  const tree = context.workspace.cleanTree(worktree);
  await tree.open();

  const merges = new Map<string, ScratchMerge>();
  async function merge(prs: number[]): Promise<ScratchMerge> {
    let merged: ScratchMerge = { commit: base };
    for (const { head } of ordered.filter(({ pr }) => prs.includes(pr))) {
      if ('conflict' in merged) break;
      signal.throwIfAborted();
      const key: string = `${merged.commit} ${head}`;
      merged = merges.get(key) ?? (await mergeCommits(tree.git, merged.commit, head));
      merges.set(key, merged);
    }
    return merged;
  }

  /** Results are kept, so that a trial which gave way goes on where it was. */
  async function attempt({ action, prs, isAfresh }: Attempt): Promise<string | null> {
    const merged = await merge(prs);
    if ('conflict' in merged) return merged.conflict;
    if (action === 'merge' || !command) return null;
    // Apart from the results of tickets, where a failure means two failed runs.
    const key = `trial:${await resultKey(context, tree, merged.commit, command)}`;
    const kept = isAfresh ? undefined : journal.checkResult(key);
    if (kept) return kept.output ?? null;
    const what = prs.length > 0 ? `with ${pullList(prs)}` : 'alone';
    journal.report({ type: 'step', text: `Checking ${shortSha(base)} ${what}: ${command}` });
    // What set-up generated for the last run may come from a pull request that this one leaves out.
    tree.forgetSetUp();
    const failure = await runCheck(context, tree, merged.commit, command);
    if (!failure) journal.saveCheckResult(key, { state: 'passed' });
    else if (failure.stage === 'check') journal.saveCheckResult(key, { state: 'failed', output: failure.output });
    return failure?.output ?? null;
  }

  const search = searchTogether(ordered, command !== null);
  let step = search.next();
  while (!step.done) step = search.next(await attempt(step.value));
  return { base, pulls: ordered.map(({ pr, head }) => ({ pr, head })), command, ...step.value };
}
