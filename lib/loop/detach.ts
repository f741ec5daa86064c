import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import { packageRoot } from '../config/package-root.ts';
import { identify, type ProcessId } from '../machine/identity.ts';

export interface Detached {
  id: ProcessId;
  /** It does nothing until it has this, and ends if its parent dies first. */
  send(input: object): Promise<void>;
}

/** Left to itself, V8 lets garbage grow to several times the 11 MB that the gate keeps. Neither flag limits the heap. */
export const NODE_FLAGS = ['--max-semi-space-size=4', '--heap-growing-percent=30'];

/** Starts the gate or a worker as a process that outlives this one. */
export async function detach(program: 'gate' | 'worker', env: NodeJS.ProcessEnv): Promise<Detached> {
  const child = spawn(process.execPath, [...NODE_FLAGS, join(packageRoot, 'dist', `${program}.js`)], {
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
