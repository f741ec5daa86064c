import { awaitHeartbeat, overdue } from '../loop/watchdog.ts';
import type { ProcessId } from '../machine/identity.ts';
import { storeSetAside } from '../store/facts.ts';
import { findGate, gateInFile } from '../store/gate-file.ts';
import { Store } from '../store/store.ts';
import { until } from './until.ts';

/** A gate takes its lock in a new store within a second. */
const REGISTER_MS = 2_000;

export interface RunningGate extends ProcessId {
  overdue: string | null;
}

/** For `start` and `stop`, which must find the gate whatever state it and its store are in. */
export async function runningGate(stateDir: string): Promise<RunningGate | undefined> {
  await awaitHeartbeat(stateDir);
  const gate = gateInFile(stateDir) ?? (await gateInStore(stateDir));
  return gate && { ...gate, overdue: overdue(stateDir) };
}

async function gateInStore(stateDir: string): Promise<ProcessId | undefined> {
  const store = Store.peek(stateDir);
  try {
    store.verify();
    await awaitEarlierGate(store);
    return findGate(store);
  } finally {
    store.close();
  }
}

/** A gate of an earlier release has only its lock, which a store that was just set aside has taken with it. */
export async function awaitEarlierGate(store: Store): Promise<void> {
  const sinceMs = Date.now() - (storeSetAside.read(store)?.at ?? 0);
  if (sinceMs < REGISTER_MS) await until(() => findGate(store) !== undefined, REGISTER_MS);
}
