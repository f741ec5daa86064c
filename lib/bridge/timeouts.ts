import type { Limits } from './request.ts';

/** Often enough that a message is delivered without a noticeable wait. */
export const TICK_MS = 200;
/** After its result, the CLI only has to run its closing hooks and stop its MCP servers. */
export const GRACE_MS = 15_000;

/** Measures time by counting timer ticks, so that time while the machine sleeps does not count. */
export class Timeouts {
  #limits: Limits;
  #totalMs = 0;
  #silentMs = 0;
  #idleMs = 0;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  /** Call it on any output, including the heartbeat of a long command. */
  resetSilence(): void {
    this.#silentMs = 0;
  }

  /** Returns a message if a limit has been reached. */
  tick(isWorking: boolean): string | undefined {
    const { silenceMs, totalMs } = this.#limits;
    this.#totalMs += TICK_MS;
    this.#silentMs += TICK_MS;
    this.#idleMs = isWorking ? 0 : this.#idleMs + TICK_MS;
    if (this.#totalMs > totalMs) return `The agent reached its time limit of ${duration(totalMs)}`;
    if (this.#silentMs > silenceMs) return `The agent was silent for ${duration(silenceMs)}`;
    if (this.#idleMs > GRACE_MS) return `Claude Code was still running ${duration(GRACE_MS)} after its result`;
    return undefined;
  }
}

function duration(ms: number): string {
  return ms < 60_000 ? `${ms / 1000} s` : `${Math.round(ms / 60_000)} min`;
}
