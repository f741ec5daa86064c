import { join } from 'node:path';
import { NOT_FOUND, run } from '../machine/run.ts';
import type { Sandbox } from './request.ts';

const INSTALL = 'Install bubblewrap and socat, for example with `sudo apt-get install bubblewrap socat`.';
/** The namespaces and mounts that the CLI's sandbox asks for, around a command that does nothing. */
const BWRAP_TEST = '--ro-bind / / --dev /dev --proc /proc --unshare-net --unshare-pid true'.split(' ');

/** Why the CLI's sandbox cannot run here and what to do about it, or nothing if it can. */
export async function sandboxProblem(env: Record<string, string>): Promise<string | undefined> {
  if (process.platform === 'darwin') return undefined;
  if (process.platform !== 'linux') return `The sandbox needs Linux or macOS, and this is ${process.platform}.`;
  const [bwrap, socat] = await Promise.all([run(['bwrap', ...BWRAP_TEST], { env }), run(['socat', '-V'], { env })]);
  if (bwrap.exitCode === NOT_FOUND) return `The sandbox needs bwrap, which is not on PATH. ${INSTALL}`;
  if (!socat.ok) return `The sandbox needs socat, which is not on PATH or does not run. ${INSTALL}`;
  if (bwrap.ok) return undefined;
  const reason = bwrap.stderr.trim() || `exit code ${bwrap.exitCode}`;
  return `bwrap cannot make a sandbox here (${reason}). Allow it to create user namespaces: AppArmor and containers often forbid that.`;
}

/**
 * Variables for the package managers that install into the home folder, which the sandbox cannot write. Set-up runs
 * once for a worktree, so the packages must last as long, and the agent must look for them in the same place.
 */
export function packageFolders(cwd: string): Record<string, string> {
  const names = [
    ...['PNPM_HOME', 'COREPACK_HOME', 'YARN_GLOBAL_FOLDER', 'POETRY_VIRTUALENVS_PATH'],
    ...['CARGO_HOME', 'GOPATH', 'BUNDLE_PATH', 'BUNDLE_USER_HOME', 'GRADLE_USER_HOME', 'PRE_COMMIT_HOME'],
  ];
  const folders = names.map((name) => [name, join(cwd, '.git', 'packages', name.toLowerCase())]);
  // Otherwise Go makes its folders read-only, and the worktree cannot be removed.
  return { ...Object.fromEntries(folders), GOFLAGS: '-modcacherw' };
}

/** `denied` are the paths that file tools may not read. The CLI adds them itself, but misses those with brackets. */
export function sandboxSettings(
  { denyRead, allowRead, allowWrite, allowedDomains }: Sandbox,
  denied: string[],
): object {
  return {
    enabled: true,
    failIfUnavailable: true,
    allowUnsandboxedCommands: false,
    // Otherwise a turn with `inspect` access could run any command.
    autoAllowBashIfSandboxed: false,
    filesystem: { denyRead: [...denyRead, ...denied], allowRead, allowWrite },
    // A project's tests often listen on a local port.
    network: { allowedDomains, allowLocalBinding: true },
  };
}
