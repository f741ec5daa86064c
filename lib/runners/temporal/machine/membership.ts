// This machine's workflow, whose heartbeats tell the gate that it is there and what room it has.
import { setTimeout as sleep } from 'node:timers/promises';
import { UsageError } from '../../../domain/errors.ts';
import type { Presence } from '../messages.ts';
import { readPresence } from '../presence.ts';
import { sdk } from '../sdk.ts';
import { isNotFound, type Server } from '../server.ts';

type Self = Pick<Presence, 'name' | 'taskQueue' | 'publicKey'> & { workflowId: string; timeoutMs: number };

export class Membership {
  readonly #server: Server;
  readonly #self: Self;
  readonly #describe: () => Promise<Omit<Presence, 'attempt'>>;
  readonly #leaving = new AbortController();
  #attempt: { taskToken: Uint8Array; attempt: number } | undefined;

  constructor(server: Server, self: Self, describe: () => Promise<Omit<Presence, 'attempt'>>) {
    this.#server = server;
    this.#self = self;
    this.#describe = describe;
  }

  get isJoined(): boolean {
    return this.#attempt !== undefined;
  }

  /** At the `first` call it ends the workflow that an earlier process has left. Later it only makes sure that there is one. */
  async join(isFirst: boolean): Promise<void> {
    const { name, workflowId, taskQueue, publicKey, timeoutMs } = this.#self;
    const present = await readPresence(this.#server, workflowId);
    const isOther = present !== undefined && present.publicKey !== publicKey;
    if (isOther && present.isAlive) {
      throw new UsageError(`Another machine has joined as "${name}". Give this one its own LO_MACHINE_NAME`);
    }
    const workflowIdConflictPolicy = isFirst || isOther ? 'TERMINATE_EXISTING' : 'USE_EXISTING';
    await this.#server.call((client) =>
      client.workflow.start('machine', { workflowId, taskQueue, workflowIdConflictPolicy, args: [timeoutMs] }),
    );
  }

  /** The activity. It returns when the machine leaves, and throws when Temporal has given up this attempt. */
  async stayJoined(): Promise<void> {
    const { taskToken, attempt } = sdk('activity').activityInfo();
    const own = { taskToken, attempt };
    const { signal } = this.#leaving;
    this.#attempt = own;
    try {
      while (!signal.aborted) {
        // The SDK must see heartbeats too, or it times the activity out by itself.
        await this.#beat(own, sdk('activity').heartbeat).catch((error) =>
          isNotFound(error) ? Promise.reject(error) : undefined,
        );
        await sleep(this.#self.timeoutMs / 6, undefined, { signal }).catch(() => {});
      }
    } finally {
      if (this.#attempt === own) this.#attempt = undefined;
    }
  }

  async announce(): Promise<void> {
    if (this.#attempt) await this.#beat(this.#attempt);
  }

  async leave(): Promise<void> {
    this.#leaving.abort();
    await this.#server.call((client) => client.workflow.result(this.#self.workflowId));
  }

  async #beat(
    { taskToken, attempt }: { taskToken: Uint8Array; attempt: number },
    tellSdk?: (presence: Presence) => void,
  ): Promise<void> {
    const presence: Presence = { ...(await this.#describe()), attempt };
    tellSdk?.(presence);
    await this.#server.call((client) => client.activity.heartbeat(taskToken, presence));
  }
}
