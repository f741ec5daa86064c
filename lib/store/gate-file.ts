// The gate names itself twice, in the store's lock and in a file, so that it is still found when either is damaged.
// The file's modification time is the gate's heartbeat.
import { readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { layoutOf } from '../config/layout.ts';
import { isAlive, type ProcessId } from '../machine/identity.ts';
import { liveHolder, takeLock, thisProcess } from './locks.ts';
import type { Store } from './store.ts';

function readGateFile(stateDir: string): (ProcessId & { heartbeatAt: number }) | undefined {
  const file = layoutOf(stateDir).gate;
  try {
    const { pid, started } = JSON.parse(readFileSync(file, 'utf8'));
    return { pid, started, heartbeatAt: statSync(file).mtimeMs };
  } catch {
    // Missing or damaged. A gate that runs writes it again within a second.
    return undefined;
  }
}

/** Needs no store, which a gate that hangs may have locked. A gate of an earlier release has no file. */
export function gateInFile(stateDir: string): (ProcessId & { heartbeatAt: number }) | undefined {
  const gate = readGateFile(stateDir);
  return gate && isAlive(gate) ? gate : undefined;
}

export function findGate(store: Store): ProcessId | undefined {
  return gateInFile(store.stateDir) ?? liveHolder(store, 'gate');
}

/** Makes this process the gate. If another is, it returns that one. */
export function becomeGate(store: Store): ProcessId | undefined {
  return store.transaction(() => {
    const named = gateInFile(store.stateDir);
    const other = named && named.pid !== process.pid ? named : takeLock(store, 'gate');
    if (!other) recordHeartbeat(store.stateDir);
    return other;
  });
}

export function recordHeartbeat(stateDir: string): void {
  const file = layoutOf(stateDir).gate;
  const { pid, started } = readGateFile(stateDir) ?? {};
  // A new time needs no room on the disk.
  if (pid === thisProcess.pid && started === thisProcess.started) utimesSync(file, new Date(), new Date());
  else writeFileSync(file, JSON.stringify(thisProcess), { mode: 0o600 });
}
