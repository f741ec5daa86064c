// What goes wrong at random all through a soak: requests fail, and processes are killed.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, command } from '../../demo/command.ts';
import type { Fault } from '../../demo/server.ts';
import type { Stage } from '../../demo/stage.ts';
import { identify, signal } from '../../lib/machine/identity.ts';
import { type Dice, diceFor, pick } from './dice.ts';
import type { MachineHavoc } from './machine-havoc.ts';
import { listProcesses } from './processes.ts';
import type { Troubles } from './troubles.ts';

const FAULT_RATE = 0.1;
const FAULTS = ['outage', 'lost'] as const;
/** Kills follow writes and calls to the model, where they hurt most. So a slow machine gets no more than a fast one. */
const KILL_RATE = 0.04;
const LONGEST_AIM_MS = 200;
const RESTART_MS = 500;
/** The share of kills that go to the machines and their server, if there are any. */
const MACHINES_SHARE = 0.3;

/** `all` is what a reboot does. */
const VICTIMS = ['gate', 'gate', 'worker', 'worker', 'worker', 'worker', 'claude', 'claude', 'all'] as const;
type Victim = (typeof VICTIMS)[number];

export class Havoc {
  readonly counts = { requests: 0, outage: 0, lost: 0, cut: 0, gate: 0, worker: 0, claude: 0, all: 0 };
  readonly #stage: Stage;
  readonly #machines: MachineHavoc | undefined;
  readonly #kills: Dice;
  readonly #gates: Promise<void>;
  #gate: Command | undefined;
  #isOver = false;

  constructor(stage: Stage, seed: number, troubles: Troubles, machines?: MachineHavoc) {
    this.#stage = stage;
    this.#machines = machines;
    this.#kills = diceFor(seed, 'kills');
    const faults = diceFor(seed, 'faults');
    for (const standIn of [stage.github, stage.linear, stage.model]) {
      standIn.fault = (request) => {
        const hanging = troubles.faultFor(standIn, request);
        if (hanging) return hanging;
        if ((request.writes || standIn === stage.model) && this.#kills() < KILL_RATE) void this.#kill();
        return this.#fault(faults, standIn === stage.model ? FAULTS : [...FAULTS, 'cut']);
      };
    }
    this.#gates = this.#keepGateRunning();
  }

  /** Stops the gate as a user would, which leaves whatever else is running. */
  async end(): Promise<void> {
    this.#isOver = true;
    this.#gate?.kill('SIGTERM');
    await this.#gates;
    await this.#machines?.end();
  }

  #fault(dice: Dice, kinds: readonly ('outage' | 'lost' | 'cut')[]): Fault | undefined {
    this.counts.requests++;
    if (dice() >= FAULT_RATE) return undefined;
    const fault = pick(dice, kinds);
    this.counts[fault]++;
    return fault;
  }

  /** As a service manager would. */
  async #keepGateRunning(): Promise<void> {
    while (!this.#isOver) {
      this.#gate = command(this.#stage, 'start', '--foreground');
      await this.#gate;
      await sleep(RESTART_MS);
    }
  }

  async #kill(): Promise<void> {
    const victim = pick(this.#kills, VICTIMS);
    await sleep(this.#kills() * LONGEST_AIM_MS);
    if (this.#machines && this.#kills() < MACHINES_SHARE) return this.#machines.strike();
    const targets = (await this.#pidsOf(victim)).flatMap((pid) => identify(pid) ?? []);
    if (!this.#isOver && targets.filter((id) => signal(id, 'SIGKILL')).length > 0) this.counts[victim]++;
  }

  async #pidsOf(victim: Victim): Promise<number[]> {
    const gate = this.#gate?.exitCode === null && !this.#gate.signalCode ? [this.#gate.pid ?? 0] : [];
    if (victim === 'gate') return gate;
    const all = (await listProcesses([this.#stage, ...(this.#machines?.machines ?? [])])).filter(
      ({ isTagged }) => isTagged,
    );
    if (victim === 'all') return [...gate, ...all.map(({ pid }) => pid)];
    const sign = victim === 'worker' ? 'dist/worker.js' : '--input-format=stream-json';
    const candidates = all.filter(({ command }) => command.includes(sign));
    return candidates.length > 0 ? [pick(this.#kills, candidates).pid] : [];
  }
}
