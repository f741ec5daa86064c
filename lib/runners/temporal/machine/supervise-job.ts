// The activity of one job. It starts the job's process or finds it again, renews its lease, and sends its reports.
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../domain/errors.ts';
import type { JobResult } from '../../../jobs/run-job.ts';
import { fullDisk } from '../../../machine/disk.ts';
import { describeAction, nameOf } from '../../../plan/actions.ts';
import { DISK_FULL } from '../../../plan/disk.ts';
import { addToInbox, findJob, type JobRow } from '../../../store/jobs.ts';
import {
  forgetRemoteJob,
  type Run,
  readOutbox,
  remoteJob,
  remoteJobs,
  removeFromOutbox,
  updateRemoteJob,
} from '../../../store/remote-jobs.ts';
import type { Store } from '../../../store/store.ts';
import { head } from '../../../text/format.ts';
import type { Encrypted, Keys } from '../encryption.ts';
import { MAX_ENTRY_LENGTH } from '../job/journal.ts';
import { REPLACED } from '../job/lease.ts';
import type { Envelope, GateState, News, Report } from '../messages.ts';
import { sdk } from '../sdk.ts';
import { isNotFound, type Server, unlessNotFound } from '../server.ts';
import type { JobHost } from './host.ts';

const POLL_MS = 50;
/** A request to cancel arrives only as the answer to a heartbeat. */
const HEARTBEAT_MS = 1_000;
/** Each report waits a little longer than the one before, so that even a day's job stays under Temporal's 10,000 signals. */
const REPORT_GAP = { firstMs: 500, growthMs: 4 };
const ERROR_LIMIT = 20_000;

export interface Machine {
  store: Store;
  server: Server;
  keys: Keys;
  host: JobHost;
  log(text: string): void;
  /** It takes no more jobs. */
  isLeaving(): boolean;
  /** Tells the gate at once what room the machine has. */
  announce(): Promise<void>;
}

export class JobSupervisor {
  /** The ids of the jobs whose activity is running here, once for each attempt. */
  readonly attached: string[] = [];
  readonly #machine: Machine;

  constructor(machine: Machine) {
    this.#machine = machine;
  }

  async supervise(envelope: Envelope): Promise<Encrypted<JobResult>> {
    const { store, keys, announce } = this.#machine;
    this.attached.push(envelope.id);
    try {
      const { outcome, error } = await this.#runToEnd(envelope);
      await announce().catch(() => {});
      if (!fullDisk(store.stateDir)) forgetRemoteJob(store, envelope.id);
      return keys.encrypt(envelope.gateKey, { outcome, error: error && head(error, ERROR_LIMIT) });
    } finally {
      this.attached.splice(this.attached.indexOf(envelope.id), 1);
    }
  }

  takeNews(id: string, gateKey: string, encrypted: Encrypted<News>): void {
    const { store, keys } = this.#machine;
    const { state, messages } = keys.decrypt(gateKey, encrypted);
    store.transaction(() => {
      const held = remoteJob(store, id);
      // A job that has been forgotten stays so.
      if (!held && findJob(store, id)) return;
      const last: GateState | null = JSON.parse(held?.state ?? 'null');
      if (state.at >= (last?.at ?? 0)) updateRemoteJob(store, id, { state: JSON.stringify(state) });
      for (const text of messages) addToInbox(store, id, text);
    });
  }

  /** Forgets each job that Temporal has given up, which makes its process stop. One whose activity will be tried again goes on. */
  async forgetReplaced(): Promise<void> {
    const { store, server, log } = this.#machine;
    for (const { id, run } of remoteJobs(store).filter((one) => !this.attached.includes(one.id))) {
      if (!run) continue;
      const described = await server
        .call((client) => client.workflow.getHandle(run.workflowId, run.runId).describe())
        .catch(unlessNotFound);
      if (described?.status.name === 'RUNNING' && described.raw.pendingActivities?.length) continue;
      const row = findJob(store, id);
      if (row?.endedAt === null) log(`${nameOf(row.job)}: ${REPLACED}, so it stops and writes nothing`);
      forgetRemoteJob(store, id);
    }
  }

  async #runToEnd(envelope: Envelope): Promise<JobResult> {
    const { store, keys, host, log, isLeaving } = this.#machine;
    const { id, gateKey, timeoutMs } = envelope;
    const { taskToken, workflowExecution } = sdk('activity').activityInfo();
    const run = workflowExecution as Run;
    const dispatch = keys.decrypt(gateKey, envelope.dispatch);
    const { job } = dispatch.order;
    const isNew = !findJob(store, id);
    if (isNew && isLeaving()) return { outcome: 'stopped', error: 'its machine is leaving' };
    if (fullDisk(store.stateDir)) return this.#giveUpForDisk(id);
    // A frozen machine can thaw with an attempt in hand that has long timed out. This throws for one.
    updateRemoteJob(store, id, { run });
    let isCancelled = await this.#renewLease(envelope, taskToken);
    if (isNew && isCancelled) return { outcome: 'stopped', error: 'it was stopped before it began' };
    if (isNew) log(`${nameOf(job)}: ${describeAction(job)}`);

    let startError: unknown;
    let hasStarted = false;
    // Not awaited, since the heartbeats must go on while a worktree is being removed.
    host.start({ dispatch, timeoutMs }).then(
      () => {
        hasStarted = true;
      },
      (error) => {
        startError = error;
      },
    );
    const sender = new ReportSender(this.#machine, envelope, run);
    for (let renewedAt = Date.now(), triedAt = renewedAt; ; await sleep(POLL_MS)) {
      if (startError) return { outcome: 'cut', error: `it could not be started: ${messageOf(startError)}` };
      const row = hasStarted ? findJob(store, id) : undefined;
      if (isCancelled && row && !row.stop) host.runner.stop(id, 'the gate asked it to stop');
      try {
        if (Date.now() - triedAt >= Math.min(HEARTBEAT_MS, timeoutMs / 4)) {
          triedAt = Date.now();
          if (fullDisk(store.stateDir)) return await this.#giveUpForDisk(id);
          isCancelled = await this.#renewLease(envelope, taskToken);
          renewedAt = triedAt;
        }
        if (!row || !(await sender.send(row)) || row.outcome === null) continue;
        log(`${nameOf(job)}: the ${job.kind} job ${row.error ? `ended early: ${row.error}` : 'is done'}`);
        return { outcome: row.outcome, error: row.error };
      } catch (error) {
        // This attempt is over. The job's process goes on, for the next one to find.
        if (isNotFound(error) || Date.now() - renewedAt > timeoutMs) throw error;
      }
    }
  }

  /** The SDK's own heartbeat does not say whether it arrived. Returns whether the job is to be cancelled. */
  async #renewLease({ id, timeoutMs }: Envelope, taskToken: Uint8Array): Promise<boolean> {
    const { store, server } = this.#machine;
    // Without one of its own, the SDK times the activity out by itself, and drops its result.
    sdk('activity').heartbeat();
    const sentAt = Date.now();
    const isCancelled = await server
      .call((client) => client.activity.heartbeat(taskToken), timeoutMs)
      .then(
        () => false,
        (error) => (error instanceof sdk('client').ActivityCancelledError ? true : Promise.reject(error)),
      );
    updateRemoteJob(store, id, { leaseUntil: sentAt + timeoutMs });
    return isCancelled;
  }

  /** The job would wait for room, and hold its ticket, which another machine can take. */
  async #giveUpForDisk(id: string): Promise<JobResult> {
    await this.#machine.host.runner.kill(id);
    return { outcome: 'stopped', error: `${DISK_FULL} on its machine` };
  }
}

class ReportSender {
  readonly #machine: Machine;
  readonly #envelope: Envelope;
  readonly #run: Run;
  #sent = 0;
  #nextAt = 0;
  #lastSpend = JSON.stringify({ costUsd: 0, inputTokens: 0, outputTokens: 0 });

  constructor(machine: Machine, envelope: Envelope, run: Run) {
    this.#machine = machine;
    this.#envelope = envelope;
    this.#run = run;
  }

  /** Sends one report, if one is due. Returns whether nothing was left to send. */
  async send({ id, costUsd, inputTokens, outputTokens, endedAt }: JobRow): Promise<boolean> {
    if (endedAt === null && Date.now() < this.#nextAt) return false;
    const { store, server, keys } = this.#machine;
    const entries = readOutbox(store, id, MAX_ENTRY_LENGTH).map((row) => ({
      id: row.id,
      entry: JSON.parse(row.entry),
    }));
    const report: Report = { entries, spend: { costUsd, inputTokens, outputTokens } };
    if (entries.length === 0 && JSON.stringify(report.spend) === this.#lastSpend) return true;
    const { workflowId, runId } = this.#run;
    const encrypted = keys.encrypt(this.#envelope.gateKey, report);
    this.#nextAt = Date.now() + REPORT_GAP.firstMs + REPORT_GAP.growthMs * this.#sent;
    await server.call((client) => client.workflow.getHandle(workflowId, runId).signal('report', encrypted));
    removeFromOutbox(store, id, entries.at(-1)?.id ?? 0);
    this.#lastSpend = JSON.stringify(report.spend);
    this.#sent++;
    return false;
  }
}
