import { constants } from 'node:os';
import { runInTerminal } from '../machine/supervise.ts';

interface AttachOptions {
  bin: string;
  cwd: string;
  env: Record<string, string>;
  sessionId: string;
}

/** Opens a session in the user's terminal, and returns the CLI's exit code once they leave it. */
export async function attachSession({ bin, cwd, env, sessionId }: AttachOptions): Promise<number> {
  const { code, signal, startError } = await runInTerminal([bin, '--resume', sessionId], { cwd, env });
  if (signal) return 128 + constants.signals[signal];
  if (code === undefined) throw new Error(`Claude Code could not be started: ${startError}`);
  return code;
}
