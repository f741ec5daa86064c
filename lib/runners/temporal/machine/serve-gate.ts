// The life of a machine that works for a gate: it joins, runs what it is sent, and leaves.
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { GateConfig } from '../../../config/config.ts';
import { UsageError } from '../../../domain/errors.ts';
import { fact } from '../../../store/facts.ts';
import { runningJobs } from '../../../store/jobs.ts';
import { remoteJobs } from '../../../store/remote-jobs.ts';
import type { Store } from '../../../store/store.ts';
import { digest } from '../../../text/format.ts';
import { Keys } from '../encryption.ts';
import { type Errand, idPrefix, type Presence, VERSION } from '../messages.ts';
import { Server } from '../server.ts';
import { describeMachine, isWorking, type Served } from './describe-machine.ts';
import { JobHost } from './host.ts';
import { Membership } from './membership.ts';
import { JobSupervisor } from './supervise-job.ts';
import { createWorker } from './temporal-worker.ts';

const LOOK_MS = 500;

/** That of the gate whose job it had last. */
const lastGateKey = fact<string>('gate-key');

export interface Serving {
  config: GateConfig;
  store: Store;
  /** It changes when a repository that failed its checks passes them. */
  repositories: Served[];
  /** The repositories whose trial screenshot failed here, as owner/name. */
  failedScreenshots: string[];
  log(text: string): void;
  /** What `resume` does on a gate. */
  resume(): void;
  /** Aborted when it is to take no more jobs, and when it is to stop those that it has. */
  leaving: AbortSignal;
  stopping: AbortSignal;
}

export function machineName({ settings }: GateConfig): string {
  return settings.LO_MACHINE_NAME ?? hostname().replace(/\..*/, '');
}

/** Returns when it has left. Throws if the gate refuses it. */
export async function serveGate({
  config,
  store,
  repositories,
  failedScreenshots,
  log,
  resume,
  leaving,
  stopping,
}: Serving): Promise<void> {
  const name = machineName(config);
  const server = new Server(config);
  const keys = new Keys(config.stateDir);
  const { publicKey } = keys;
  const workflowId = `${idPrefix(config.settings)}/machine/${name}`;
  const address = { name, publicKey, taskQueue: `${workflowId}/${digest(publicKey, 8)}` };
  const host = new JobHost(config, store, () => repositories.filter(isWorking), log);
  let gateKey = lastGateKey.read(store);
  let refusal: string | undefined;

  async function describe(): Promise<Omit<Presence, 'attempt'>> {
    const { report, ...details } = describeMachine(
      repositories,
      failedScreenshots,
      await host.runner.observe(),
      leaving.aborted,
    );
    return {
      ...address,
      report,
      version: VERSION,
      forGate: gateKey ? { gateKey, details: keys.encrypt(gateKey, details) } : undefined,
    };
  }
  const membership = new Membership(
    server,
    { ...address, workflowId, timeoutMs: config.settings.LO_MACHINE_TIMEOUT_SECONDS * 1000 },
    describe,
  );
  const announce = (): Promise<void> => membership.announce();
  const jobs = new JobSupervisor({ store, server, keys, host, log, announce, isLeaving: () => leaving.aborted });

  async function runErrand(errand: Errand): Promise<void> {
    if (errand.kind === 'refuse') refusal = errand.reason;
    if (errand.kind === 'resume') resume();
    if (errand.kind === 'clean') {
      const { repo, folder } = keys.decrypt(errand.gateKey, errand.worktree);
      await host.clean(repo, folder);
    }
    await announce();
  }

  await host.recover();
  const worker = await createWorker(config, address.taskQueue, {
    runErrand,
    stayJoined: () => membership.stayJoined(),
    takeNews: async (...args) => jobs.takeNews(...args),
    superviseJob(envelope) {
      if (gateKey !== envelope.gateKey) lastGateKey.write(store, envelope.gateKey);
      gateKey = envelope.gateKey;
      return jobs.supervise(envelope);
    },
  });
  await membership.join(true);
  leaving.addEventListener('abort', () => void announce().catch(() => {}));
  log(`joined as ${name}, on ${config.settings.LO_TEMPORAL_ADDRESS}`);

  /** A job that has ended is still in hand until Temporal has its result. */
  const isIdle = (): boolean => jobs.attached.length === 0 && runningJobs(store).length === 0;
  const hasUnsent = (): boolean => remoteJobs(store).some(({ run }) => run !== null);

  async function lookAfter(): Promise<void> {
    let problem: string | undefined;
    while (!refusal && !(leaving.aborted && isIdle() && (stopping.aborted || !hasUnsent()))) {
      await sleep(LOOK_MS);
      try {
        for (const { id, stop } of stopping.aborted ? runningJobs(store) : [])
          if (!stop) host.runner.stop(id, 'its machine was told to end');
        await host.recover();
        await jobs.forgetReplaced();
        await (membership.isJoined
          ? server.call((client) => client.workflowService.getSystemInfo({}))
          : membership.join(false));
        if (problem) log('Temporal answers again');
        problem = undefined;
      } catch (error) {
        if (error instanceof UsageError) throw error;
        const text = server.describeFailure(error);
        if (text !== problem) log(text);
        problem = text;
      }
    }
    // If the server cannot be told, the gate finds the machine gone.
    await membership.leave().catch(() => {});
  }

  await Promise.race([worker.run(), lookAfter()]);
  if (refusal) throw new Error(`The gate refuses this machine: ${refusal}.`);
  log('left');
}
