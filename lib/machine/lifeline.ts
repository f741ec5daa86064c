import { type SupervisedProcess, supervise } from './supervise.ts';

/** Sends SIGTERM to `child` if this process dies first, even by SIGKILL. */
export function endWithThisProcess({ pid, done }: SupervisedProcess, env: Record<string, string>): void {
  if (pid === undefined) return;
  // Nothing is ever written to the shell's input, so `read` returns only when our end of the pipe is gone.
  const watcher = supervise(['/bin/sh', '-c', 'read -r _; kill "$0"', String(pid)], { env });
  void done.then(watcher.stop);
}
