import { UsageError } from '../domain/errors.ts';
import { runSync } from '../machine/run.ts';
import type { Settings } from './settings.ts';

export class MissingCheckout extends UsageError {}

/** Only ever a question: the user's checkout is not written. */
export function askGit(dir: string, ...args: string[]): string | undefined {
  const { ok, stdout } = runSync(['git', '-C', dir, ...args]);
  return ok ? stdout.trim() : undefined;
}

export function repositoryOf(remoteUrl: string): string | undefined {
  return /^(?:\w+:\/\/[^/]+\/|[^/]+:)(?:.*\/)?([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/.exec(remoteUrl)?.[1];
}

/** Finds the user's checkout, if there is one, and the GitHub repository as owner/name. */
export function locate(
  { LO_REPO, LO_GITHUB_REPO, LO_COPY_FILES }: Settings,
  usesCwd = true,
): { checkout: string | null; repo: string } {
  const checkout = ((LO_REPO || usesCwd) && askGit(LO_REPO ?? process.cwd(), 'rev-parse', '--show-toplevel')) || null;
  if (LO_REPO && !checkout) throw new MissingCheckout(`LO_REPO is "${LO_REPO}", which is not a git checkout`);
  if (!checkout && LO_COPY_FILES.length > 0) throw new UsageError('LO_COPY_FILES needs LO_REPO, to copy from');
  if (LO_GITHUB_REPO) return { checkout, repo: LO_GITHUB_REPO };
  if (!checkout) {
    throw new UsageError('LO_REPO is not set, and this folder is not in a git checkout. Set it, or run `init`');
  }
  const repo = repositoryOf(askGit(checkout, 'config', 'remote.origin.url') ?? '');
  if (!repo)
    throw new UsageError(`The origin of ${checkout} is not a GitHub repository. Set LO_GITHUB_REPO to owner/name`);
  return { checkout, repo };
}
