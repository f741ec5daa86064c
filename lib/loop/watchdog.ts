// Whether the gate hangs. It records a heartbeat every second while it gets on, and others look at that.
import { setTimeout as sleep } from 'node:timers/promises';
import { gateInFile } from '../store/gate-file.ts';
import { duration } from '../text/format.ts';
import type { Log } from './log.ts';

export const HEARTBEAT_MS = 1_000;
/** Several heartbeats, so that a busy machine is not taken for a hang. */
const SILENT_MS = 5 * HEARTBEAT_MS;
/** Time for a machine that just woke to let the gate run. */
const WAKE_MS = 3 * HEARTBEAT_MS;
const POLL_MS = 100;

/** A step is reading the services, or one chore. At the default interval, a request's time limit comes long before. */
const STEP_PROBES = 3;
const LEAST_STEP_MS = 20_000;
/** With nothing read before, a probe reads every pull request of ours. */
const FIRST_PROBE_MS = 15 * 60_000;

/** Notices a probe that does not get on. It counts heartbeats, so that time while the machine sleeps does not count. */
export class Watchdog {
  readonly #stepMs: number;
  #limitMs = Number.POSITIVE_INFINITY;
  #stalledMs = 0;

  constructor(pollMs: number) {
    this.#stepMs = Math.max(LEAST_STEP_MS, STEP_PROBES * pollMs);
  }

  async watch<T>(isFirst: boolean, probe: () => Promise<T>): Promise<T> {
    this.#limitMs = Math.max(this.#stepMs, isFirst ? FIRST_PROBE_MS : 0);
    this.#stalledMs = 0;
    try {
      return await probe();
    } finally {
      this.#limitMs = Number.POSITIVE_INFINITY;
    }
  }

  /** A probe logs each step that it has finished, so every line is progress. */
  noting(log: Log): Log {
    return (text) => {
      this.#stalledMs = 0;
      log(text);
    };
  }

  /** Call it every HEARTBEAT_MS. False while the probe in hand is stuck. */
  tick(): boolean {
    this.#stalledMs += HEARTBEAT_MS;
    return this.#stalledMs <= this.#limitMs;
  }
}

/** Says so if the running gate hangs, and what to do. Call `awaitHeartbeat` first, in case the machine just woke. */
export function overdue(stateDir: string): string | null {
  const gate = gateInFile(stateDir);
  const silentMs = gate ? Date.now() - gate.heartbeatAt : 0;
  if (silentMs <= SILENT_MS) return null;
  return `the gate is overdue: it has been stuck or suspended for ${duration(silentMs)}. Run \`stop\`, and then \`start\`. No work is lost`;
}

/** Returns at once, unless the gate looks overdue. */
export async function awaitHeartbeat(stateDir: string): Promise<void> {
  for (let waited = 0; waited < WAKE_MS && overdue(stateDir); waited += POLL_MS) await sleep(POLL_MS);
}
