// What the operator can do to one ticket, or to the loop. The CLI and the live view both come here.

import { UsageError } from '../domain/errors.ts';
import type { Hold } from '../domain/world.ts';
import { wakeGate } from '../jobs/exclusively.ts';
import { nameOf, type Work } from '../plan/actions.ts';
import { CLEAN_SLATE } from '../plan/outcome.ts';
import type { BoardItem } from '../plan/step.ts';
import { modelPause, userPause } from '../store/facts.ts';
import { askToStop, runningJobs } from '../store/jobs.ts';
import { readRecord, updateRecord } from '../store/records.ts';
import type { Store } from '../store/store.ts';
import { oneLine } from '../text/format.ts';

export const CONTROLS = ['retry', 'cancel', 'pause', 'resume'] as const;
export type Control = (typeof CONTROLS)[number];

const NAMES_SHOWN = 20;

/** By its label, its key or its pull request's number. */
export function answersTo(name: string): (subject: Work) => boolean {
  const wanted = name.trim().toLowerCase().replace(/^#/, '');
  return ({ label, key, pr }) => [label.toLowerCase(), key.toLowerCase(), pr?.toString()].includes(wanted);
}

/** Of a ticket's several pull requests, the live one. */
export function findItem<T extends BoardItem>(items: T[], name: string): T {
  const named = items.filter(answersTo(name));
  const found = named.findLast(({ stage }) => stage !== 'merged' && stage !== 'closed') ?? named.at(-1);
  if (found) return found;
  const choices = items.slice(0, NAMES_SHOWN).map(nameOf).join(', ') || 'none';
  throw new UsageError(
    `"${oneLine(name)}" is not in the ready column, and has no pull request of ours. In sight are: ${choices}`,
  );
}

/** Its session can be resumed, and its work is kept. */
export function stopAgent(store: Store, key: string, reason: string): void {
  for (const { id, job } of runningJobs(store)) if (job.key === key) askToStop(store, id, reason);
}

function hold(store: Store, key: string, kind: Hold['kind']): void {
  updateRecord(store, key, () => ({ hold: { kind, at: Date.now() } }));
  stopAgent(store, key, `${kind} by the operator`);
}

/** Says what it did. */
export function controlTicket(store: Store, control: Control, item: BoardItem): string {
  const said = apply(store, control, item);
  wakeGate(store);
  return `${nameOf(item)} ${said}`;
}

function apply(store: Store, control: Control, { key, pr, stage, reason }: BoardItem): string {
  if (stage === 'merged' || stage === 'closed') throw new UsageError(`There is nothing to ${control}: ${reason}`);
  switch (control) {
    case 'cancel':
      hold(store, key, 'cancelled');
      return 'is cancelled, and its work is kept. `retry` or a comment on its pull request goes on.';
    case 'pause':
      hold(store, key, 'paused');
      return 'is paused. `resume` goes on.';
    case 'resume':
      if (readRecord(store, key).hold?.kind !== 'paused') return `was not paused: ${reason}`;
      updateRecord(store, key, () => ({ hold: null }));
      return 'goes on.';
    case 'retry': {
      const retry = pr !== null && stage !== 'ready' && stage !== 'working';
      updateRecord(store, key, () => ({ ...CLEAN_SLATE, spentUsd: 0, hold: null, retry }));
      return stage === 'skipped' ? `is still left alone: ${reason}` : 'has its attempts and its budget back.';
    }
  }
}

/** Says what it did. */
export function controlLoop(store: Store, control: 'pause' | 'resume'): string {
  userPause.write(store, control === 'pause' ? true : undefined);
  const waiting = modelPause.read(store);
  // Someone who has just logged in or paid should not have to wait for the next try.
  if (control === 'resume' && waiting) modelPause.write(store, { ...waiting, until: Date.now() });
  wakeGate(store);
  return control === 'pause' ? 'Paused: running agents finish, and no other starts. `resume` goes on.' : 'Going on.';
}
