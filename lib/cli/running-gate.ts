import { awaitHeartbeat, overdue } from '../loop/watchdog.ts';
import type { ProcessId } from '../machine/identity.ts';
import { findGate, gateInFile } from '../store/gate-file.ts';
import { Store } from '../store/store.ts';

export interface RunningGate extends ProcessId {
  overdue: string | null;
}

/** For `start` and `stop`, which must find the gate whatever state it and its store are in. */
export async function runningGate(stateDir: string): Promise<RunningGate | undefined> {
  await awaitHeartbeat(stateDir);
  const gate = gateInFile(stateDir) ?? gateInStore(stateDir);
  return gate && { ...gate, overdue: overdue(stateDir) };
}

function gateInStore(stateDir: string): ProcessId | undefined {
  const store = Store.peek(stateDir);
  try {
    store.verify();
    return findGate(store);
  } finally {
    store.close();
  }
}
