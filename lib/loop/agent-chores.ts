// The chores of a Linear agent.

import { ServiceError, Skipped } from '../domain/errors.ts';
import { EVERY_PANEL, isPanelFailing } from '../plan/panels.ts';
import { afterStop } from '../plan/stops.ts';
import { markDone } from '../store/done.ts';
import { recordPanel } from '../store/panels.ts';
import { updateRecord } from '../store/records.ts';
import { plain } from '../text/markdown.ts';
import { openPanel, updatePanel } from '../trackers/linear/panel.ts';
import { trackerOf } from '../trackers/tracker.ts';
import type { ChoreOf } from './final-chores.ts';
import type { Services } from './services.ts';

/** It is recorded before Linear is told, so that a failed write cannot stop the work again after it was resumed. */
export async function obeyStop({ store, runner, trackers }: Services, chore: ChoreOf<'obey-stop'>): Promise<void> {
  const { key, stop, holds, jobIds, toAnswer, once } = chore;
  if (holds) updateRecord(store, key, (record) => afterStop(record, stop));
  for (const id of jobIds) runner.stop(id, `stopped by ${stop.author} in Linear`);
  if (once) markDone(store, once);
  const next = holds ? ' The work so far is kept. To continue, reply or delegate the ticket again.' : '';
  for (const comment of toAnswer) {
    await trackerOf(trackers, key).answer(comment, `**Stopped**, as ${plain(stop.author)} asked.${next}`);
  }
}

export function answerDelegation({ trackers }: Services, chore: ChoreOf<'answer-delegation'>): Promise<void> {
  const { key, comment, reason } = chore;
  return trackerOf(trackers, key).answer(comment, `${plain(comment.author)}: ${plain(reason)}.`);
}

export async function writePanel(services: Services, chore: ChoreOf<'open-panel' | 'update-panel'>): Promise<void> {
  const { store, linear, policy } = services;
  if (!linear || isPanelFailing(chore.key, { local: services.readLocal(), policy, now: Date.now() })) {
    throw new Skipped("Linear's agent API has just failed");
  }
  try {
    if (chore.kind === 'open-panel') return await openPanel(linear, chore.key);
    await updatePanel(linear, chore.panel, chore.update);
    recordPanel(store, 'shown', chore.panel, chore.shown);
  } catch (error) {
    // Each write that hangs would hold up the tick, so after one of those no panel is tried.
    const isAboutThisOne = error instanceof ServiceError && error.kind === 'refused';
    recordPanel(store, 'failedAt', isAboutThisOne ? chore.key : EVERY_PANEL, Date.now());
    throw error;
  }
}
