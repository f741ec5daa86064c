import { Skipped } from '../domain/errors.ts';
import type { Rerun } from '../domain/world.ts';
import type { Chore } from '../plan/actions.ts';
import { afterRerunTry, blamedFile, latestOrder, runIdsOf } from '../plan/rerun.ts';
import { expireReading } from '../runners/readings.ts';
import { updateRecord } from '../store/records.ts';
import { oneLine } from '../text/format.ts';
import { confirmOnPull } from './final-chores.ts';
import type { Services } from './services.ts';

/** Runs the failed jobs again, if the failure looks unrelated to the change. Throws `Skipped` with the reason if not. */
export async function rerun(services: Services, planned: Extract<Chore, { kind: 'rerun' }>): Promise<void> {
  const { github, store } = services;
  const [{ failed, key, pr }, { head }] = await confirmOnPull(services, planned, planned.pr);
  const order = latestOrder(failed);
  const record = (state: Rerun['state']): void =>
    updateRecord(store, key, (it) => ({ rerun: afterRerunTry(it.rerun, { head, state, order, at: Date.now() }) }));
  const decline = (reason: string): never => {
    record('declined');
    throw new Skipped(reason);
  };
  // From here the wait is bounded, also if every request below fails.
  record('due');

  const logs = (await github.readFailureLogs(failed)).map(({ log }) => log);
  const blamed = blamedFile(logs, await github.changedFiles(pr));
  if (blamed) decline(`the failure names ${oneLine(blamed)}, which the pull request changes`);
  const answer = await github.rerunOnce(runIdsOf(failed));
  // A job that fails again between two probes leaves the fingerprint as it was.
  expireReading(store, { key, pr });
  if (answer.state === 'declined') decline(answer.reason);
  if (answer.state === 'busy') throw new Skipped('the rest of its workflow is still running');
  record('started');
}
