import { check, note, ticket, ticketNote } from '../plan/worlds.ts';
import type { Night, SimPull } from './night.ts';
import { endWorker } from './workers.ts';

type Event = (night: Night) => void;

const onOpenPull =
  (act: (pull: SimPull, night: Night) => void): Event =>
  (night) => {
    const pull = night.pick(night.pulls.filter(({ state }) => state === 'open'));
    if (pull) act(pull, night);
  };

export function fileTicket(night: Night): void {
  const { tickets } = night.world.remote;
  const filed = ticket(tickets.length + 1, { priority: night.below(5) });
  tickets.push(filed);
  if (night.chance(0.08)) night.hopeless.add(filed.key);
  if (night.chance(0.08)) night.alwaysRed.add(filed.key);
}

/** What people and the machine do during the night, each with its odds per probe. */
const EVENTS: [string, number, Event][] = [
  ['a ticket is filed', 0.02, fileTicket],
  [
    'a comment on a pull request',
    0.12,
    (night) => {
      const pull = night.pick(night.pulls);
      if (!pull) return;
      const id = night.id('note');
      pull.unanswered.push(note(id, { createdAt: night.world.now }));
      night.asked.set(id, () => false);
    },
  ],
  [
    'a comment on a ticket',
    0.08,
    (night) => {
      const { remote, now } = night.world;
      const n = 1 + night.below(remote.tickets.length);
      const said = ticketNote(n, { id: night.id('note'), createdAt: now, hasTrigger: night.chance(0.4) });
      remote.unanswered.push(said);
      if (said.hasTrigger) night.asked.set(said.id, () => false);
      else if (night.openPull(said.key)) night.asked.set(said.id, () => night.isWithdrawn(said.key));
    },
  ],
  ['a person pushes', 0.04, onOpenPull((pull, night) => night.push(pull))],
  [
    'a person flips a pull request',
    0.03,
    onOpenPull((pull, night) => {
      if (!pull.truth.announced) pull.truth.overruled = true;
      night.flip(pull);
    }),
  ],
  [
    'a pull request is merged or closed',
    0.02,
    onOpenPull((pull, night) => {
      Object.assign(pull, { state: pull.isDraft ? 'closed' : 'merged', closedAt: night.world.now });
      if (!pull.isDraft && !night.isWithdrawn(pull.origin.key)) night.ticket(pull.origin.key).columnKind = 'done';
    }),
  ],
  [
    'the base moves',
    0.08,
    (night) => {
      for (const pull of night.pulls) {
        pull.mergeable = 'unknown';
        pull.truth.conflicts ||= night.chance(0.4);
      }
    },
  ],
  ['CI runs again', 0.04, onOpenPull((pull) => addRun(pull, 'running'))],
  [
    'a ticket is cancelled, or dragged back to Todo',
    0.03,
    (night) => {
      const moved = night.pick(night.world.remote.tickets)!;
      if (moved.columnKind !== 'cancelled') moved.columnKind = night.chance(0.3) ? 'cancelled' : 'ready';
    },
  ],
  [
    'the user asks for a retry',
    0.02,
    onOpenPull(({ origin }, night) => {
      night.forgive(origin.key);
      Object.assign(night.record(origin.key), { retry: true, hold: null });
    }),
  ],
  [
    'the machine restarts',
    0.03,
    (night) => {
      for (const worker of [...night.workers]) endWorker(night, worker, 'cut');
    },
  ],
  [
    'the store is deleted',
    0.02,
    (night) => {
      Object.assign(night.world.local, { records: {}, done: [] });
      night.results.clear();
      night.failedInARow.clear();
    },
  ],
];

function addRun(pull: SimPull, state: 'running' | 'passed' | 'failed' | 'cancelled'): void {
  const runs = pull.checks as ReturnType<typeof check>[];
  runs.unshift(check(state, { order: runs.length }));
  pull.truth.green = state === 'passed';
}

/** GitHub takes its time to work out mergeability and to run CI, which never starts on a conflict. */
function catchUp(night: Night, pull: SimPull): void {
  if (!night.mishap(0.3)) pull.mergeable = pull.truth.conflicts ? 'no' : 'yes';
  const latest = (pull.checks as ReturnType<typeof check>[])[0]?.state;
  if (latest === 'passed' || latest === 'failed' || pull.truth.conflicts || night.mishap(0.2)) return;
  if (night.mishap(0.3)) addRun(pull, night.chance(0.8) ? 'running' : 'cancelled');
  else addRun(pull, night.alwaysRed.has(pull.origin.key) || night.mishap(0.25) ? 'failed' : 'passed');
}

export function letThingsHappen(night: Night): void {
  const { world } = night;
  for (const [name, odds, happen] of EVENTS) {
    if (!night.mishap(odds)) continue;
    night.diary.push(name);
    happen(night);
  }
  world.unreadable = night.mishap(world.unreadable ? 0.6 : 0.03) ? 'HTTP 502' : null;
  for (const pull of night.pulls) {
    pull.unreadable = pull.state === 'open' && night.mishap(0.03) ? 'HTTP 502' : null;
    catchUp(night, pull);
  }
}
