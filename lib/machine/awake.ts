import type { Argv } from './run.ts';
import { supervise } from './supervise.ts';

/** Keeps the machine from going to sleep until the returned function is called, or this process dies. */
export function keepAwake(): () => void {
  const inhibitor: Argv =
    process.platform === 'darwin'
      ? ['caffeinate', '-i']
      : ['systemd-inhibit', '--what=sleep', '--who=linear-orchestrator', '--why=Agents are working'];
  // Both work while their command runs. `cat` runs until its input closes, which also happens if we are killed.
  // A failure to start is ignored: servers and containers have neither program, and do not sleep.
  const { stdin } = supervise([...inhibitor, 'cat'], { env: process.env });
  return () => void stdin.end();
}
