import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import { packageRoot } from '../../config/package-root.ts';
import { identify, type ProcessId } from '../../machine/identity.ts';

export interface Detached {
  id: ProcessId;
  /** The process waits for this input. If its parent dies before sending it, the process exits. */
  send(input: object): Promise<void>;
}

/** Starts the gate or a worker as a process that outlives this one. */
export async function detach(program: 'gate' | 'worker', env: NodeJS.ProcessEnv): Promise<Detached> {
  const child = spawn(process.execPath, [join(packageRoot, 'dist', `${program}.js`)], {
    env,
    cwd: '/',
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  await once(child, 'spawn');
  child.unref();
  const id = identify(child.pid ?? 0);
  if (!id) throw new Error(`The ${program} ended as soon as it was started`);
  return { id, send: (input) => finished(child.stdin.end(JSON.stringify(input)), { readable: false }) };
}
