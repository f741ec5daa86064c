import type { Local, Policy } from '../domain/world.ts';
import type { DiskPause } from '../plan/disk.ts';
import type { RateLimits } from '../plan/rate-limits.ts';
import { SET_ASIDE, type Store } from './store.ts';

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

export const firstStart = fact<number>('first-start');
/** Every GitHub login that a gate has run as. */
export const usedLogins = fact<string[]>('used-logins');
export const userPause = fact<true>('user-pause');
export const modelPause = fact<NonNullable<Local['pause']>>('model-pause');
export const quota = fact<NonNullable<Local['quota']>>('quota');
export const pushBlocks = fact<Local['pushBlocks']>('push-blocks');
/** The MCP servers that the latest session could not connect to. */
export const failedServers = fact<string[]>('failed-servers');

export const diskPause = fact<DiskPause>('disk-pause');
export const storeSetAside = fact<{ at: number; text: string }>(SET_ASIDE);

/** What the gate leaves after each probe, so that other commands can show its world without a request. */
export const lastProbe = fact<{ at: number; pid: number; policy: Policy; unreadable: string | null }>('last-probe');

/** Where one of the running gate's listeners is, or why it could not start. */
export type Served = { url: string } | { problem: string };

export const liveView = fact<Served>('live-view');
export const webhooks = fact<Served>('webhooks');

export function rateLimitsIn(store: Store): RateLimits {
  const limit = (name: string): Fact<number> => fact(`rate-limit:${name}`);
  return {
    spentUntil: (name) => limit(name).read(store) ?? 0,
    spend: (name, until) => limit(name).write(store, until),
  };
}
