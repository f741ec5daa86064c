// The machines that have joined, as the gate last saw them. It is kept in the store, for `status` and the page.
import type { GateConfig } from '../../../config/config.ts';
import type { MachineDetails, WorkerMachine } from '../../../domain/machines.ts';
import { mapFew } from '../../../machine/map-few.ts';
import { HOUR_MS } from '../../../plan/comments.ts';
import { fact } from '../../../store/facts.ts';
import type { Store } from '../../../store/store.ts';
import type { Keys } from '../encryption.ts';
import { type Address, idPrefix, type Presence, VERSION } from '../messages.ts';
import { readPresence } from '../presence.ts';
import { type Server, unlessNotFound } from '../server.ts';

/** After this a machine that has not come back is no longer listed. */
const FORGET_AFTER_MS = 3 * 24 * HOUR_MS;

export type KnownMachine = WorkerMachine & Address;

export interface Roster {
  machines: KnownMachine[];
  /** Why the server cannot be asked. */
  problem?: string;
  /** When that was last so. */
  outageAt?: number;
  /** When the server last answered. */
  readAt?: number;
}

const saved = fact<Roster>('machines');

export const readRoster = (store: Store): Roster => saved.read(store) ?? { machines: [] };

export function noteOutage(store: Store, problem: string): void {
  store.transaction(() => saved.write(store, { ...readRoster(store), problem, outageAt: Date.now() }));
}

const NO_REPORT: Presence['report'] = {
  ...{ capacity: { withModel: 0, withoutModel: 0 }, capacityText: 'it is refused', linearUser: null, repositories: [] },
  ...{ pause: null, whyNoNewTickets: null, diskProblem: null },
};

const NO_DETAILS: MachineDetails = { worktrees: [], blocks: [] };

/** Asks after every machine, or `only` after one. */
export async function refreshRoster(
  server: Server,
  store: Store,
  keys: Keys,
  settings: GateConfig['settings'],
  only?: string,
): Promise<void> {
  const idOf = (name: string): string => `${idPrefix(settings)}/machine/${name}`;
  const known = withGapUntil(Date.now(), readRoster(store), settings);
  const listed = only ? [] : await listOpen(server, 'machine', idOf(''));
  const ids = only
    ? [idOf(only)]
    : [...new Set([...listed, ...known.flatMap(({ name, state }) => (state === 'left' ? [] : idOf(name)))])];
  const read = await mapFew(ids, async (id) => ({
    name: id.slice(idOf('').length),
    presence: await readPresence(server, id),
  }));
  const now = Date.now();
  const isForgotten = ({ seenAt, unwatchedMs = 0 }: KnownMachine): boolean =>
    seenAt + unwatchedMs < now - FORGET_AFTER_MS;
  for (const { name } of known.filter(
    (one) =>
      isForgotten(one) && one.state === 'gone' && !read.some((it) => it.name === one.name && it.presence?.isAlive),
  )) {
    await server
      .call((client) => client.workflow.getHandle(idOf(name)).terminate('gone for days'))
      .catch(unlessNotFound);
  }
  store.transaction(() => {
    const roster = readRoster(store);
    const machines = new Map(withGapUntil(now, roster, settings).map((one) => [one.name, one]));
    for (const { name, presence } of read) {
      const before = machines.get(name);
      const { seenAt, unwatchedMs } = before && !presence?.isAlive ? before : { seenAt: now, unwatchedMs: 0 };
      if (presence) machines.set(name, { ...toMachine(presence, keys), seenAt, unwatchedMs });
      else if (before) machines.set(name, { ...before, state: before.refusal ? 'refused' : 'left' });
    }
    const sorted = [...machines.values()].sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
    saved.write(store, { machines: sorted.filter((one) => !isForgotten(one)), outageAt: roster.outageAt, readAt: now });
  });
}

/** A running gate reads several times within the timeout. In any longer gap, it was not watching. */
function withGapUntil(
  now: number,
  { machines, readAt = now }: Roster,
  settings: GateConfig['settings'],
): KnownMachine[] {
  const gapMs = Math.max(0, now - readAt - settings.LO_MACHINE_TIMEOUT_SECONDS * 1000);
  return machines.map((one) => ({ ...one, unwatchedMs: (one.unwatchedMs ?? 0) + gapMs }));
}

function toMachine(presence: Presence & { isAlive: boolean }, keys: Keys): Omit<KnownMachine, 'seenAt'> {
  const { name, version, taskQueue, publicKey, report, forGate, isAlive } = presence;
  const address = { name, taskQueue, publicKey };
  if (version !== VERSION) {
    const refusal = `it runs linear-orchestrator ${version}, and the gate ${VERSION}. Install the same release on both`;
    return { ...address, ...NO_REPORT, state: 'refused', refusal, ...NO_DETAILS };
  }
  const details = forGate?.gateKey === keys.publicKey ? keys.decrypt(publicKey, forGate.details) : NO_DETAILS;
  return { ...address, ...report, state: isAlive ? 'joined' : 'gone', ...details };
}

/** The ids of the open workflows of one type. */
export function listOpen(server: Server, type: string, idStart: string): Promise<string[]> {
  return server.call(async (client) => {
    const ids: string[] = [];
    const query = `WorkflowType = '${type}' AND ExecutionStatus = 'Running'`;
    for await (const { workflowId } of client.workflow.list({ query }))
      if (workflowId.startsWith(idStart)) ids.push(workflowId);
    return ids;
  });
}
