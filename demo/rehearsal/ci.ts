// The stand-in's CI for the user's repository: the set-up, and then the command of --ci. On the base it also
// tries the check command.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { askGit } from '../../lib/config/checkout.ts';
import { setUpCommand } from '../../lib/workspace/set-up.ts';
import { alwaysGreen, type CiJob, runStep, runsJob, type StepResult } from '../github/ci-hooks.ts';
import type { CiHook, HostedRepository } from '../github/index.ts';
import type { OwnRepository } from './read.ts';

/** What ran on one commit. A step that did not run, or has not finished, is absent. */
export interface CommitRun {
  sha: string;
  setUp?: StepResult;
  /** Files under version control that the set-up changed. */
  changedBySetUp?: string[];
  ci?: StepResult;
  /** Only on the base. On other commits the orchestrator runs it. */
  check?: StepResult;
}

export interface RehearsalCi {
  runs: CommitRun[];
  /** Runs the set-up and the check command on the base even with no --ci. */
  runOnBase(): Promise<void>;
}

type InTurn = <T>(work: () => Promise<T>) => Promise<T>;

/** Two runs of someone's tests at once could collide on a port or a database, also in different repositories. */
export function oneAtATime(): InTurn {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const done = last.then(work);
    last = done.catch(() => undefined);
    return done;
  };
}

export function installCi(
  { site, source, own }: OwnRepository & { site: HostedRepository },
  { ci: ciCommand, check }: { ci: string | undefined; check: string | null },
  inTurn: InTurn,
): RehearsalCi {
  const { LO_SETUP_COMMAND, LO_COPY_FILES, LO_JOB_MINUTES, LO_CHECK_MINUTES } = own.settings;
  const runs: CommitRun[] = [];
  const job: CiJob = async (cwd, sha, signal) => {
    const run: CommitRun = { sha };
    runs.push(run);
    const bash = (command: string, env: NodeJS.ProcessEnv, minutes = LO_JOB_MINUTES): Promise<StepResult> =>
      runStep(command, { cwd, env, signal, timeoutMs: minutes * 60_000 });
    for (const path of LO_COPY_FILES) {
      cpSync(join(source.checkout ?? '', path), join(cwd, path), { recursive: true, dereference: true });
    }
    const setUp = setUpCommand(cwd, LO_SETUP_COMMAND);
    if (setUp) {
      // Without CI=true, as in an agent's worktree.
      run.setUp = await bash(setUp, own.env);
      if (run.setUp.conclusion !== 'success') return { conclusion: run.setUp.conclusion, log: run.setUp.log };
      run.changedBySetUp = askGit(cwd, 'diff', '--name-only')?.split('\n').filter(Boolean);
    }
    if (ciCommand) run.ci = await bash(ciCommand, { ...own.env, CI: 'true' });
    if (check && sha === source.commit) {
      run.check = check === ciCommand ? run.ci : await bash(check, { ...own.env, CI: '1' }, LO_CHECK_MINUTES);
    }
    return { conclusion: run.ci?.conclusion ?? 'success', log: run.ci?.log ?? '' };
  };
  const hook = runsJob(site, 1, (...run) => inTurn(() => job(...run)));
  // Marking a pull request ready starts CI again on the same commit, which would only make the user wait.
  const oncePerCommit: CiHook = (run) => (site.checks.some(({ sha }) => sha === run.sha) ? undefined : hook(run));
  site.ci = ciCommand ? oncePerCommit : alwaysGreen(site);
  return { runs, runOnBase: async () => hook({ sha: source.commit, branch: source.base }) };
}
