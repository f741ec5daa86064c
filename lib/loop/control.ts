// What the operator can do to one ticket, or to the loop. The CLI and the live view both come here.

import type { GateConfig } from '../config/config.ts';
import { UsageError } from '../domain/errors.ts';
import type { Hold, World } from '../domain/world.ts';
import { nameOf, subjectOf } from '../plan/actions.ts';
import { type BoardItem, isOver } from '../plan/decision.ts';
import { findItems } from '../plan/names.ts';
import { plan } from '../plan/plan.ts';
import { afterRetry, whyNoRetry } from '../plan/records.ts';
import { diskPause, machinesResume, modelPause, userPause } from '../store/facts.ts';
import { runningJobs } from '../store/jobs.ts';
import { wakeGate } from '../store/locks.ts';
import { readRecord, updateRecord } from '../store/records.ts';
import type { Store } from '../store/store.ts';
import type { Services } from './services.ts';

export const CONTROLS = ['retry', 'cancel', 'pause', 'resume'] as const;
export type Control = (typeof CONTROLS)[number];

type Controls = Pick<Services, 'store' | 'runner'>;

/** Asks the ticket's running job to stop, and returns its id. */
export function stopAgent({ store, runner }: Controls, key: string, reason: string): string | undefined {
  const id = runningJobs(store).find(({ job, scope }) => scope === store.scope && subjectOf(job).key === key)?.id;
  if (id) runner.stop(id, reason);
  return id;
}

function hold(controls: Controls, key: string, kind: Hold['kind']): void {
  updateRecord(controls.store, key, () => ({ hold: { kind, at: Date.now() } }));
  stopAgent(controls, key, `${kind} by the operator`);
}

/** Applies to each repository that has the ticket. One that has no repository yet is held in them all. */
export function controlNamed({ store, runner }: Controls, control: Control, worlds: World[], name: string): string {
  const sentences = findItems(plan(...worlds).items, name).flatMap((item) =>
    worlds
      .filter(({ policy }) => !item.repo || policy.repo === item.repo)
      .map(({ policy }) => controlTicket({ store: store.of(policy), runner }, control, item)),
  );
  return [...new Set(sentences)].join('\n');
}

/** Returns a sentence that says what it did. */
export function controlTicket(controls: Controls, control: Control, item: BoardItem): string {
  const said = apply(controls, control, item);
  wakeGate(controls.store);
  return `${nameOf(item)} ${said}`;
}

function apply(controls: Controls, control: Control, item: BoardItem): string {
  const { store } = controls;
  const { key, stage, reason, withdrawn } = item;
  if (isOver(stage)) throw new UsageError(`There is nothing to ${control}: ${reason}`);
  switch (control) {
    case 'cancel':
      hold(controls, key, 'cancelled');
      return 'is cancelled, and its work is kept. To continue, run `retry` or comment on its pull request.';
    case 'pause':
      hold(controls, key, 'paused');
      return 'is paused. Run `resume` to continue.';
    case 'resume':
      if (readRecord(store, key).hold?.kind !== 'paused') return `was not paused: ${reason}`;
      updateRecord(store, key, () => ({ hold: null }));
      return withdrawn ? `is no longer paused, but cannot continue: ${withdrawn}` : 'is resumed.';
    case 'retry': {
      const obstacle = whyNoRetry(item, readRecord(store, key));
      if (obstacle) throw new UsageError(`${nameOf(item)} cannot be retried: ${obstacle}`);
      updateRecord(store, key, (record) => afterRetry(item, record));
      if (readRecord(store, key).refused.length > 0)
        return 'will be retried, with its attempts and budget reset. The refused actions will be tried again too.';
      return stage === 'skipped'
        ? `is still skipped: ${reason}`
        : 'will be retried, with its attempts and budget reset.';
    }
  }
}

/** Returns a sentence that says what it did. */
export function controlLoop({ repositories, settings }: GateConfig, store: Store, control: 'pause' | 'resume'): string {
  userPause.write(store, control === 'pause' ? true : undefined);
  // Someone who has just logged in or paid should not have to wait for the next try.
  for (const own of control === 'resume' ? repositories.map((one) => store.of(one)) : []) {
    const waiting = modelPause.read(own);
    if (waiting) modelPause.write(own, { ...waiting, until: Date.now() });
  }
  if (control === 'resume') diskPause.write(store, undefined);
  if (control === 'resume' && settings.LO_TEMPORAL_ADDRESS) machinesResume.write(store, true);
  wakeGate(store);
  return control === 'pause'
    ? 'Paused: running agents will finish, and no new ones will start. Run `resume` to continue.'
    : 'Resumed.';
}
