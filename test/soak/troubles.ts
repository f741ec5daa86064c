// What goes wrong once in every soak, and lasts a while: Claude's refusals, a full disk and requests that hang.
import type { Failure } from '../../demo/model/moves.ts';
import { spendLimit, usageLimit } from '../../demo/model/moves.ts';
import type { Fault, Logged, StandIn } from '../../demo/server.ts';
import type { Stage } from '../../demo/stage.ts';
import { fill, free } from '../support/small-disk.ts';
import { diceFor } from './dice.ts';

/** The size of the state folder's own disk. */
export const DISK_MB = 256;
const LIMIT_MS = 15_000;
/** Claude Code first tries again by itself, so a short refusal may stop no job. */
const REFUSAL_MS = 20_000;
/** Several probes. */
const FULL_MS = 8_000;

export class Troubles {
  readonly counts = { limited: 0, refused: 0, filled: 0 };
  readonly hanging: { fault: Fault; request: Logged }[] = [];
  readonly #stage: Stage;
  /** Only a worker opens a pull request, so the gate goes on during the minute that these take. */
  readonly #forGitHub: Fault[] = ['hang', 'stall'];
  readonly #forLinear: Fault[] = [];

  constructor(stage: Stage, { seed, tickets }: { seed: number; tickets: number }, smallDisk: string | undefined) {
    this.#stage = stage;
    const { model } = stage;
    const { script } = model;
    const dice = diceFor(seed, 'troubles');
    let refusal: { until: number; count: 'limited' | 'refused'; failure: Failure } | undefined;
    const fillDisk = (): void => {
      if (!smallDisk) return;
      fill(smallDisk, DISK_MB);
      this.counts.filled++;
      setTimeout(() => free(smallDisk), FULL_MS);
    };
    const starts = [
      () => {
        const resetsAt = Math.ceil((Date.now() + LIMIT_MS) / 1000) * 1000;
        refusal = { until: resetsAt, count: 'limited', failure: usageLimit({ resetsAt }) };
      },
      () => {
        refusal = { until: Date.now() + REFUSAL_MS, count: 'refused', failure: spendLimit() };
        // This holds up a probe, so it costs least while no agent may start anyway.
        this.#forLinear.push('stall');
      },
      fillDisk,
    ];
    // Each starts with a request to the model. Every ticket takes at least three, so all of them are reached.
    const due = starts.map((start) => ({ start, at: tickets * (1 + 2 * dice()) })).sort((a, b) => a.at - b.at);
    model.script = (turn) => {
      const isRefusing = (): boolean => refusal !== undefined && Date.now() < refusal.until;
      // With several machines, only the agents of one have the small disk.
      const meetsAgent = due[0]?.start !== fillDisk || turn.text.concat(turn.system).includes(smallDisk ?? '');
      if (!isRefusing() && meetsAgent && due[0] && model.turns.length >= due[0].at) due.shift()?.start();
      if (!refusal || !isRefusing()) return script(turn);
      this.counts[refusal.count]++;
      return refusal.failure;
    };
  }

  /** The fault for a request that is to hang. */
  faultFor(standIn: StandIn, request: Logged): Fault | undefined {
    const opensPull = standIn === this.#stage.github && /^POST .*\/pulls$/.test(request.name);
    const readsLinear = standIn === this.#stage.linear && !request.writes;
    const fault = (opensPull ? this.#forGitHub : readsLinear ? this.#forLinear : []).shift();
    if (fault) this.hanging.push({ fault, request });
    return fault;
  }
}
