// The gate's jobs on other machines: it starts them, finds them again, and passes on what they must hear.
import { setTimeout as sleep } from 'node:timers/promises';
import { subjectOf } from '../../../plan/actions.ts';
import { fact } from '../../../store/facts.ts';
import {
  beginJob,
  endJob,
  findJob,
  type JobRow,
  readInbox,
  removeFromInbox,
  runningElsewhere,
} from '../../../store/jobs.ts';
import { thisProcess } from '../../../store/locks.ts';
import { remoteJob, updateRemoteJob } from '../../../store/remote-jobs.ts';
import { digest } from '../../../text/format.ts';
import { type Address, type Dispatch, type Envelope, idPrefix, MAX_PAYLOAD_LENGTH, type News } from '../messages.ts';
import { unlessNotFound } from '../server.ts';
import { type Snapshot, snapshotOf, stateOf } from './dispatch.ts';
import { FollowedJob, type Link } from './follow-job.ts';
import { JobHistory } from './job-history.ts';
import { listOpen } from './roster.ts';

const OTHER_GATE =
  'jobs are running that a gate with another state folder has started. This one waits until they end. Two gates need a namespace or an LO_OWNER each';
const RETRY_MS = 1_000;
/** A job's state takes a read of the store, so unless the job has a message it is looked at less often. */
const STATE_MS = 1_000;

/** Absent from a new store, which must first look for the jobs of the one before it. */
const hasLooked = fact<true>('has-looked-for-remote-jobs');

export class RemoteJobs {
  readonly #link: Link;
  readonly #followed = new Map<string, FollowedJob>();
  /** Those whose workflow this process is starting just now. */
  readonly #starting = new Set<string>();
  readonly #told = new Map<string, { state?: string; stop?: boolean }>();
  #onEnd: (() => void) | undefined;
  #stateReadAt = 0;

  constructor(link: Link) {
    this.#link = link;
  }

  /** Each job is then followed as it goes, and not only when `catchUp` is called. */
  followFromNowOn(onEnd: () => void): void {
    this.#onEnd = onEnd;
  }

  /** If the server does not answer, the workflow may have started or not. `catchUp` finds out. */
  async start(dispatch: Dispatch, { taskQueue, publicKey }: Address): Promise<void> {
    const { config, store, server, keys } = this.#link;
    const { id, job } = dispatch.order;
    // Without the gate's reading, the job reads GitHub for itself.
    const whole = keys.encrypt(publicKey, dispatch);
    const smaller = (): Dispatch => ({ ...dispatch, known: { ...dispatch.known, github: undefined } });
    const encrypted = whole.length <= MAX_PAYLOAD_LENGTH ? whole : keys.encrypt(publicKey, smaller());
    if (encrypted.length > MAX_PAYLOAD_LENGTH) throw new Error('the job is too large for Temporal');
    const timeoutMs = config.settings.LO_MACHINE_TIMEOUT_SECONDS * 1000;
    const envelope: Envelope = { id, timeoutMs, gateKey: keys.publicKey, machineKey: publicKey, dispatch: encrypted };
    const workflowId = this.#workflowId(id);
    this.#starting.add(id);
    try {
      const options = { workflowId, taskQueue, staticSummary: `${subjectOf(job).label}: ${job.kind}` };
      const { firstExecutionRunId: runId } = await server.call((client) =>
        client.workflow.start('job', { ...options, args: [envelope] }),
      );
      updateRemoteJob(store, id, { run: { workflowId, runId } });
      this.#told.set(id, { state: digestOf(dispatch.state) });
      if (this.#onEnd) await this.#follow(id);
    } catch {
      // Its row stays, and holds its ticket.
    } finally {
      this.#starting.delete(id);
    }
  }

  /** Gives a new store the jobs that this gate has started. Throws while any run that it cannot read, and might repeat. */
  async adoptUnknown(): Promise<void> {
    const { store, server, keys } = this.#link;
    if (hasLooked.read(store)) return;
    for (const workflowId of await listOpen(server, 'job', this.#workflowId(''))) {
      const [first] = (await new JobHistory(server, { workflowId, runId: '' }).next(false)).events;
      if (first?.type !== 'started' || findJob(store, first.envelope.id)) continue;
      if (first.envelope.gateKey !== keys.publicKey) throw new Error(OTHER_GATE);
      const { order, scope } = keys.decrypt(first.envelope.machineKey, first.envelope.dispatch);
      // It is read again from its start, for the new store.
      this.#followed.delete(order.id);
      if (beginJob(store.of({ scope }), order, thisProcess)) continue;
      await server
        .call((client) => client.workflow.getHandle(workflowId).terminate('its ticket has another job'))
        .catch(unlessNotFound);
    }
    hasLooked.write(store, true);
  }

  async catchUp(): Promise<void> {
    const rows = runningElsewhere(this.#link.store).filter(({ id }) => !this.#starting.has(id));
    await Promise.all(
      rows.map(async (row) => {
        if (!remoteJob(this.#link.store, row.id)?.run) await this.#findRun(row);
        await this.#follow(row.id);
      }),
    );
  }

  /** Temporal watches a machine only once that has taken up the workflow. */
  async endUnclaimed(joined: string[]): Promise<void> {
    for (const { id, machine } of runningElsewhere(this.#link.store)) {
      const followed = this.#followed.get(id);
      if (followed?.envelope && !followed.isScheduled && !joined.includes(machine ?? ''))
        await followed.terminate('its machine is away');
    }
  }

  async terminate(id: string): Promise<void> {
    await this.#followed.get(id)?.terminate('ended by the operator');
  }

  /** Tells each job of its messages, of what has changed for it, and whether it is to stop. */
  async forward(): Promise<void> {
    const { config, store, server, keys } = this.#link;
    const isStateDue = Date.now() - this.#stateReadAt >= STATE_MS;
    if (isStateDue) this.#stateReadAt = Date.now();
    const snapshots = new Map<string, Snapshot>();
    for (const row of runningElsewhere(store)) {
      const { run, envelope } = this.#followed.get(row.id) ?? {};
      if (!run || !envelope) continue;
      const told = this.#told.get(row.id) ?? {};
      this.#told.set(row.id, told);
      if (row.stop && !told.stop) {
        await server
          .call((client) => client.workflow.getHandle(run.workflowId, run.runId).cancel())
          .catch(unlessNotFound);
        told.stop = true;
      }
      const inbox = readInbox(store, row.id);
      if (inbox.length === 0 && !isStateDue) continue;
      const snapshot = snapshots.get(row.scope) ?? snapshotOf(store.of(row));
      snapshots.set(row.scope, snapshot);
      const news: News = {
        state: await stateOf(row, snapshot, config.settings.LO_DAILY_BUDGET_USD),
        messages: inbox.map(({ text }) => text),
      };
      if (inbox.length === 0 && digestOf(news.state) === told.state) continue;
      const encrypted = keys.encrypt(envelope.machineKey, news);
      // What is too large is dropped: a comment that is not handed in is answered after the job.
      if (encrypted.length <= MAX_PAYLOAD_LENGTH) {
        await server
          .call((client) => client.workflow.getHandle(run.workflowId, run.runId).signal('news', encrypted))
          .catch(unlessNotFound);
      }
      removeFromInbox(store, inbox);
      told.state = digestOf(news.state);
    }
  }

  #workflowId(id: string): string {
    return `${idPrefix(this.#link.config.settings)}/job/${id}`;
  }

  /** For a gate, this returns at once, and the job is followed until it ends. */
  async #follow(id: string): Promise<void> {
    const { run } = remoteJob(this.#link.store, id) ?? {};
    if (!run || (this.#onEnd && this.#followed.has(id))) return;
    const job = new FollowedJob(this.#link, id, run);
    this.#followed.set(id, job);
    if (!this.#onEnd) return job.follow(false);
    void (async () => {
      while (
        !(await job.follow(true).then(
          () => true,
          () => false,
        ))
      )
        await sleep(RETRY_MS, undefined, { ref: false });
      this.#followed.delete(id);
      this.#told.delete(id);
      this.#onEnd?.();
    })();
  }

  /** For a job whose start was not confirmed. Another process may still be at it, so a young one is left alone. */
  async #findRun(row: JobRow): Promise<void> {
    const { store, server, config } = this.#link;
    const workflowId = this.#workflowId(row.id);
    const found = await server.call((client) => client.workflow.getHandle(workflowId).describe()).catch(unlessNotFound);
    if (found) return updateRemoteJob(store, row.id, { run: { workflowId, runId: found.runId } });
    if (Date.now() - row.startedAt > config.settings.LO_MACHINE_TIMEOUT_SECONDS * 1000)
      endJob(store, row, 'stopped', 'Temporal never got it');
  }
}

const digestOf = (state: News['state']): string => digest(JSON.stringify({ ...state, at: 0 }));
