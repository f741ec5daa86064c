import type { Pause } from '../domain/pause.ts';
import type { Routing } from '../domain/routing.ts';
import type { Local, World } from '../domain/world.ts';
import type { DiskPause } from '../plan/disk.ts';
import type { RateLimits } from '../plan/rate-limits.ts';
import type { Store } from './store.ts';
import { SET_ASIDE } from './store-file.ts';

/** A single value in the store, kept as JSON under its name. */
export interface Fact<T> {
  read(store: Store): T | undefined;
  /** Writes only if the value differs. Undefined removes it. */
  write(store: Store, value: T | undefined): void;
}

export function fact<T>(name: string): Fact<T> {
  return {
    read(store) {
      const [row] = store.all<{ value: string }>('SELECT value FROM facts WHERE name = ?', name);
      return row && JSON.parse(row.value);
    },
    write(store, value) {
      const json = value === undefined ? null : JSON.stringify(value);
      const [same] = store.all('SELECT 1 WHERE ? IS (SELECT value FROM facts WHERE name = ?)', json, name);
      if (same) return;
      if (json === null) store.run('DELETE FROM facts WHERE name = ?', name);
      else store.run('INSERT INTO facts VALUES (?, ?) ON CONFLICT DO UPDATE SET value = excluded.value', name, json);
    },
  };
}

/** A fact that each repository has for itself. */
export function repositoryFact<T>(name: string): Fact<T> {
  return {
    read: (store) => fact<T>(store.scoped(name)).read(store),
    write: (store, value) => fact<T>(store.scoped(name)).write(store, value),
  };
}

const accountPause = fact<Pause>('model-pause');
const unknownModelPause = repositoryFact<Pause>('unknown-model-pause');

/** The account's pause holds for every repository. A model that does not exist stops only those that name it. */
export const modelPause: Fact<Pause> = {
  read: (store) => accountPause.read(store) ?? unknownModelPause.read(store),
  write(store, pause) {
    const isOfModel = pause?.cause === 'model';
    accountPause.write(store, isOfModel ? undefined : pause);
    if (isOfModel || !pause) unknownModelPause.write(store, pause);
  },
};

export const firstStart = fact<number>('first-start');
/** Every GitHub login that a gate has run as. */
export const usedLogins = repositoryFact<string[]>('used-logins');
export const userPause = fact<true>('user-pause');
export const quota = fact<NonNullable<Local['quota']>>('quota');
export const pushBlocks = repositoryFact<Local['pushBlocks']>('push-blocks');
/** The MCP servers that the latest session could not connect to. */
export const failedServers = fact<string[]>('failed-servers');

/** `resume` was called, and the other machines have not been told. */
export const machinesResume = fact<true>('machines-resume');
export const diskPause = fact<DiskPause>('disk-pause');
export const storeSetAside = fact<{ at: number; text: string }>(SET_ASIDE);

/** What the gate leaves after each probe, so that other commands can show its world without a request. */
export const lastProbe = fact<{
  at: number;
  pid: number;
  /** Why nothing at all could be done. */
  unreadable: string | null;
  /** A gate of an earlier release leaves none. */
  repositories?: Pick<World, 'policy' | 'unreadable' | 'isBroken'>[];
  routing?: Routing;
}>('last-probe');

/** Where one of the running gate's listeners is, or why it could not start. */
export type Served = { url: string } | { problem: string };

export const liveView = fact<Served>('live-view');
export const webhooks = fact<Served>('webhooks');

/** `account` tells apart the limits of several credentials for one service. */
export function rateLimitsIn(store: Store, account = ''): RateLimits {
  const limit = (name: string): Fact<number> => fact(`rate-limit:${account}${name}`);
  return {
    spentUntil: (name) => limit(name).read(store) ?? 0,
    spend: (name, until) => limit(name).write(store, until),
  };
}
