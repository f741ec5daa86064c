import type { TicketComment } from '../domain/comment.ts';
import type { Ticket } from '../domain/ticket.ts';
import type { Local, Machine, Policy, World } from '../domain/world.ts';
import type { Readings } from '../jobs/readings.ts';
import { readMachine } from '../machine/resources.ts';
import type { Store } from '../store/store.ts';
import { chatNotes, taskTickets } from '../store/tasks.ts';
import { readLocal } from './local.ts';

/** The half of the world that takes no request to read. */
export interface Here {
  machine: Machine;
  local: Local;
  tasks: Ticket[];
  chat: TicketComment[];
}

export async function readHere(stateDir: string, store: Store): Promise<Here> {
  const local = await readLocal(stateDir, store);
  return { local, tasks: taskTickets(store), chat: chatNotes(store), machine: await readMachine(stateDir) };
}

export function worldOf(here: Here, { github, linear }: Readings, policy: Policy, unreadable: string | null): World {
  const pulls = github?.pulls ?? [];
  // A task that is being taken has a pull request that no probe has seen yet.
  const inHand = new Set([
    ...pulls.filter(({ state }) => state === 'open').map(({ origin }) => origin.key),
    ...here.local.running.filter(({ job }) => job.pr === null).map(({ job }) => job.key),
  ]);
  const remote = {
    pulls,
    otherPulls: github?.otherPulls ?? [],
    baseChecks: github?.baseChecks ?? [],
    tickets: [
      ...(linear?.tickets ?? []),
      ...here.tasks.filter(({ key, columnKind }) => columnKind === 'ready' || inHand.has(key)),
    ],
    unanswered: [...(linear?.unanswered ?? []), ...here.chat],
    skipped: linear?.skipped ?? [],
  };
  return { now: Date.now(), policy, machine: here.machine, local: here.local, remote, unreadable };
}
