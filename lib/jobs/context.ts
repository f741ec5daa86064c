import { mkdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { tagPrefix } from '../config/layout.ts';
import type { Activity } from '../domain/activity.ts';
import { messageOf } from '../domain/errors.ts';
import { endTagged, JOB_TAG } from '../machine/tagged.ts';
import type { Job } from '../plan/actions.ts';
import type { Outcome } from '../plan/outcome.ts';
import type { Services } from './services.ts';
import type { Setup } from './setup.ts';

/** All that a worker is told. */
export interface Order {
  id: string;
  job: Job;
  port: number;
  setup: Setup;
}

/** What a job has to hand. */
export interface JobContext extends Services {
  id: string;
  /** The whole environment of anything that runs an agent's code. */
  env: Record<string, string>;
  tempDir: string;
  /** Aborted when the job is asked to stop. */
  signal: AbortSignal;
  tell(activity: Activity): void;
}

/** Ends a job without its product. Any other error is a failure. */
export class JobEnd extends Error {
  readonly outcome: Exclude<Outcome, 'done'>;

  constructor(outcome: JobEnd['outcome'], message: string) {
    super(message);
    this.outcome = outcome;
  }
}

/** Not in the state folder, whose path may be too long for the sockets that programs put here. */
function tempDirOf(id: string): string {
  return join(tmpdir(), `lo-job-${id}`);
}

export function tagOf({ config }: Setup, id: string): string {
  return tagPrefix(config.stateDir) + id;
}

export function jobVariables({ id, port, setup }: Omit<Order, 'job'>): Record<string, string> {
  const { name, email } = setup.identity.committer;
  return {
    ...setup.config.agentEnv,
    [JOB_TAG]: tagOf(setup, id),
    PORT: String(port),
    TMPDIR: tempDirOf(id),
    // With no hosts file and no credential helper, neither gh nor git finds the user's login.
    GH_CONFIG_DIR: join(tempDirOf(id), 'gh'),
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: 'credential.helper',
    GIT_CONFIG_VALUE_0: '',
    GIT_TERMINAL_PROMPT: '0',
    GIT_AUTHOR_NAME: name,
    GIT_AUTHOR_EMAIL: email,
  };
}

/** Ends every process that a job started, and removes its temp folder. */
export async function clearUp(setup: Setup, id: string, warn: (text: string) => void): Promise<void> {
  await endTagged((tag) => tag === tagOf(setup, id));
  // An agent can leave what we may not remove, such as a container's files. That is no failure of its job.
  await rm(tempDirOf(id), { recursive: true, force: true, maxRetries: 3 }).catch((error) => {
    warn(`${tempDirOf(id)} could not be removed: ${messageOf(error)}`);
  });
}

export async function withContext<T>(
  services: Services,
  { id, port, signal, tell }: Pick<Order, 'id' | 'port'> & Pick<JobContext, 'signal' | 'tell'>,
  work: (context: JobContext) => Promise<T>,
): Promise<T> {
  const tempDir = tempDirOf(id);
  mkdirSync(tempDir, { mode: 0o700 });
  try {
    return await work({ ...services, id, signal, tell, tempDir, env: jobVariables({ id, port, setup: services }) });
  } finally {
    await clearUp(services, id, (text) => tell({ type: 'warning', text }));
  }
}
