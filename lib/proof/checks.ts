// Runs the check command on a commit, and finds out whose fault a failure is and whether the new tests need the change.
import type { Settings } from '../config/settings.ts';
import type { Proof, TestsWithoutChange, TreeResult } from '../domain/proof.ts';
import { digest, shortSha } from '../text/format.ts';
import type { CleanTree } from '../workspace/clean-tree.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Worktree } from '../workspace/worktree.ts';
import { checkCommandOf } from './check-command.ts';
import { failureLines } from './check-output.ts';
import { type RunContext, runCheck } from './run-check.ts';
import { isTestFile } from './test-files.ts';

/** The settings that can change a result. A user who corrects one of them must not be given the old result. */
const CONDITIONS: (keyof Settings)[] = [
  'LO_CHECK_MINUTES',
  'LO_SETUP_COMMAND',
  'LO_COPY_FILES',
  'LO_AGENT_ENV',
  'LO_SANDBOX',
  'LO_SANDBOX_DOMAINS',
];
const NOT_RUN = { state: 'not-run' } as const;

/** `didNotStart` if it was the set-up that failed. */
type CheckOutcome = TreeResult & { didNotStart?: boolean };

/** The part of a job's context that checks need. */
export interface CheckContext extends RunContext {
  workspace: Pick<Workspace, 'prepare' | 'cleanTree'>;
  journal: RunContext['journal'] & {
    checkResult(key: string): TreeResult | undefined;
    saveCheckResult(key: string, result: TreeResult): void;
  };
}

/** `commit` need not be pushed, or checked out. The worktree is only read. A retry ignores the commit's kept result. */
export async function proveCommit(
  context: CheckContext,
  worktree: Worktree,
  commit: string,
  isRetry = false,
): Promise<Proof> {
  const command = await checkCommandOf(worktree, context.config.settings.LO_CHECK_COMMAND);
  if (!command) return { check: { command, ...NOT_RUN }, withoutChange: NOT_RUN };
  const tree = context.workspace.cleanTree(worktree);
  await tree.open();
  const base = await tree.mergeBase(commit);
  const check = (one: string, what: string): Promise<CheckOutcome> => checkCommit(context, tree, one, command, what);
  const checkBase = (): Promise<CheckOutcome> => check(base, `the base (${shortSha(base)})`);

  async function withoutChange(): Promise<TestsWithoutChange> {
    const testsOnly = await tree.withFilesOf(base, commit, isTestFile);
    if (!testsOnly) return { state: 'no-test-changed' };
    const { state, output = '', didNotStart } = await check(testsOnly, 'the new tests without the change');
    if (state !== 'failed') return { state: 'pass' };
    const saysNothing = didNotStart || (await checkBase()).state === 'failed';
    return saysNothing ? NOT_RUN : { state: 'fail', output: failureLines(output) };
  }

  const withoutKept = { ...context, journal: { ...context.journal, checkResult: () => undefined } };
  const { didNotStart, ...result } = await checkCommit(
    isRetry ? withoutKept : context,
    tree,
    commit,
    command,
    shortSha(commit),
  );
  if (result.state !== 'failed') return { check: { command, ...result }, withoutChange: await withoutChange() };
  const onBase = await checkBase();
  // A base that could not be set up does not excuse a check that ran and failed.
  const state = onBase.state === 'failed' && (didNotStart || !onBase.didNotStart) ? 'fails-on-base' : 'failed';
  return { check: { command, ...result, state }, withoutChange: NOT_RUN };
}

/** The result that was kept for this commit's files, or else one run, and a second if that fails. */
export async function checkCommit(
  context: CheckContext,
  tree: CleanTree,
  commit: string,
  command: string,
  what: string,
): Promise<CheckOutcome> {
  const { journal } = context;
  const key = await resultKey(context, tree, commit, command);
  const kept = journal.checkResult(key);
  if (kept) return kept;
  const keep = (result: TreeResult): TreeResult => {
    journal.saveCheckResult(key, result);
    return result;
  };

  journal.report({ type: 'step', text: `Checking ${what}: ${command}` });
  const first = await runCheck(context, tree, commit, command);
  if (!first) return keep({ state: 'passed' });
  journal.report({ type: 'step', text: `Checking ${what} again, because it failed: ${command}` });
  const second = await runCheck(context, tree, commit, command);
  if (!second) return keep(first.stage === 'check' ? { state: 'flaky', output: first.output } : { state: 'passed' });
  // Set-up also fails while a registry is down. Kept for the base, that would excuse every later failure.
  const failed: TreeResult = { state: 'failed', output: second.output };
  return first.stage === 'check' && second.stage === 'check'
    ? keep(failed)
    : { ...failed, didNotStart: second.stage === 'set-up' };
}

/** What a result is kept under: the commit's files, the command and the settings. */
export async function resultKey(
  { config }: CheckContext,
  tree: CleanTree,
  commit: string,
  command: string,
): Promise<string> {
  const files = await tree.git.run(['rev-parse', `${commit}^{tree}`]);
  return digest(JSON.stringify([files, command, CONDITIONS.map((name) => config.settings[name])]), 32);
}
