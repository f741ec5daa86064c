// Follows one job that runs on another machine, and ends it in the gate's store when Temporal says so.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '../../../config/config.ts';
import type { JobResult } from '../../../jobs/run-job.ts';
import { recordActivity } from '../../../store/activity.ts';
import { endJob, findJob } from '../../../store/jobs.ts';
import { prune } from '../../../store/prune.ts';
import { forgetRemoteJob, type Run } from '../../../store/remote-jobs.ts';
import type { Store } from '../../../store/store.ts';
import type { Keys } from '../encryption.ts';
import type { Envelope } from '../messages.ts';
import { type Server, unlessNotFound } from '../server.ts';
import { applyReport } from './apply-report.ts';
import { type JobEvent, JobHistory } from './job-history.ts';
import { readRoster } from './roster.ts';

export interface Link {
  config: Config;
  store: Store;
  server: Server;
  keys: Keys;
  /** Reads a machine's room again, so that the probe which a job's end brings on sees its pause too. */
  refreshMachine(name: string): Promise<void>;
}

export class FollowedJob {
  readonly run: Run;
  /** Set once the history has been read that far. */
  envelope: Envelope | undefined;
  /** Its machine has taken up the workflow. From then on Temporal watches that machine. */
  isScheduled = false;
  readonly #id: string;
  readonly #link: Link;

  constructor(link: Link, id: string, run: Run) {
    this.#link = link;
    this.#id = id;
    this.run = run;
  }

  /** Reads from the start, since what was applied before is skipped. With `waits`, it returns only when the job has ended. */
  async follow(waits: boolean): Promise<void> {
    const history = new JobHistory(this.#link.server, this.run);
    for (let isLast = false; !isLast; ) {
      const page = await history.next(waits);
      for (const event of page.events) {
        const result = await this.#handle(event);
        if (result) return this.#end(result);
      }
      isLast = page.isLast;
    }
  }

  terminate(reason: string): Promise<unknown> {
    const { workflowId, runId } = this.run;
    return this.#link.server
      .call((client) => client.workflow.getHandle(workflowId, runId).terminate(reason))
      .catch(unlessNotFound);
  }

  async #handle(event: JobEvent): Promise<JobResult | undefined> {
    const { config, store, keys } = this.#link;
    const { machine, startedAt = 0 } = findJob(store, this.#id) ?? {};
    const machineKey = this.envelope?.machineKey ?? '';
    switch (event.type) {
      case 'started':
        this.envelope = event.envelope;
        return;
      case 'scheduled':
        this.isScheduled = true;
        return;
      case 'report':
        await applyReport(config, store, this.#id, keys.decrypt(machineKey, event.report));
        return;
      case 'result':
        return keys.decrypt(machineKey, event.result);
      case 'timed-out': {
        await this.terminate('its machine stopped answering');
        const wasOutage = (readRoster(store).outageAt ?? 0) > startedAt;
        if (wasOutage) return { outcome: 'stopped', error: `${machine} did not come back after Temporal's outage` };
        return { outcome: 'cut', error: `${machine} stopped answering` };
      }
      case 'closed':
        await this.terminate('it ended without a result');
        // The job may write until its lease runs out, so no other may start before that.
        if (this.isScheduled)
          await sleep(this.envelope?.timeoutMs ?? config.settings.LO_MACHINE_TIMEOUT_SECONDS * 1000);
        return {
          outcome: 'stopped',
          error: this.isScheduled ? 'its workflow was ended in Temporal' : `${machine} never took it up`,
        };
    }
  }

  async #end({ outcome, error }: JobResult): Promise<void> {
    const { store, refreshMachine } = this.#link;
    const row = findJob(store, this.#id);
    if (row?.machine) await refreshMachine(row.machine);
    store.transaction(() => {
      // The machine was told to stop, but not why.
      const reason = (outcome === 'stopped' && row?.stop) || error;
      if (row && endJob(store, row, outcome, reason) && reason && outcome === 'cut') {
        recordActivity(store, row.id, { type: 'warning', text: reason });
      }
      forgetRemoteJob(store, this.#id);
    });
    prune(store);
  }
}
