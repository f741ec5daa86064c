// Ways to hurt a night, and to see what it did about it.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Turn } from '../../../demo/model/index.ts';
import { type Part, partOf } from '../../../demo/script/reading.ts';
import { identify, isAlive, type ProcessId, signal } from '../../../lib/machine/identity.ts';
import { runningJobs } from '../../../lib/store/jobs.ts';
import { liveHolder } from '../../../lib/store/locks.ts';
import { Store } from '../../../lib/store/store.ts';
import { eventually, type Night } from '../../support/night.ts';

function peek<T>({ stateDir }: Night, read: (store: Store) => T) {
  const store = Store.peek(stateDir);
  try {
    return read(store);
  } finally {
    store.close();
  }
}

export const gateOf = (stage: Night) => peek(stage, (store) => liveHolder(store, 'gate'))!;
export const workersOf = (stage: Night) => peek(stage, runningJobs).map(({ process }) => process);

export async function kill(...victims: ProcessId[]) {
  for (const victim of victims) signal(victim, 'SIGKILL');
  await eventually(() => !victims.some(isAlive));
}

/** Each turn that was begun, by its first request. */
export function turnsOf({ model }: Night, part?: Part) {
  const firsts = model.turns.filter((turn) => turn.calls.length === 0);
  return firsts.filter((turn) => !part || partOf(turn) === part);
}

export const sessionsOf = (turns: Turn[]) => new Set(turns.map(({ sessionId }) => sessionId));

export const writesTo = ({ github, linear }: Night) =>
  [...github.requests, ...linear.requests].filter(({ writes }) => writes);

const linesOf = (file: string) => (existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : []);

export const KEEP_ALERTS = { LO_NOTIFY_COMMAND: 'cat >> alerts' };
export const alertsOf = ({ dir }: Night) => linesOf(join(dir, 'alerts')).map((line) => JSON.parse(line));

/** Shell text with which an agent notes a process of its own, and waits. The stage's folder is above its HOME. */
export const notePid = (name: string, pid: string) => `echo ${pid} >> "$HOME/../${name}"`;
export const WAIT = `${notePid('waiting', '$$')}; until [ -e "$HOME/../released" ]; do sleep 0.2; done`;

export const release = ({ dir }: Pick<Night, 'dir'>) => writeFileSync(join(dir, 'released'), '');

/** The process that was the `nth` to be noted under this name, once there is one. */
export function noted({ dir }: Pick<Night, 'dir'>, name: string, nth = 1) {
  return eventually(() => identify(Number(linesOf(join(dir, name))[nth - 1])));
}

export function script({ dir }: Night, name: string, text: string) {
  writeFileSync(join(dir, name), `#!/bin/sh\n${text}\n`, { mode: 0o755 });
  return join(dir, name);
}
