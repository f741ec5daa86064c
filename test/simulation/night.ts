import type { UnansweredComment } from '../../lib/domain/comment.ts';
import type { Marker, Pull } from '../../lib/domain/pull.ts';
import { FRESH_RECORD, type RunningJob, type TicketRecord, type World } from '../../lib/domain/world.ts';
import type { Job } from '../../lib/plan/actions.ts';
import { world } from '../plan/worlds.ts';

/** What really happened to a pull request, kept without the marks or any code of the plan's. */
export interface Truth {
  /** Commits that a review saw, and our own fixes and repairs on top of them. */
  vouched: Set<string>;
  unfixed: boolean;
  /** How often visible files have changed, and how often they had when the pictures were taken. */
  looks: number;
  pictured: number;
  conflicts: boolean;
  green: boolean;
  owed: boolean;
  halted: boolean;
  /** A person flipped it, and nobody has been answered since. */
  overruled: boolean;
  /** We announced a flip and died. Nothing can tell the next flip from ours. */
  announced: boolean;
  ciRepairs: number;
}

export type SimPull = Pull & { truth: Truth };

export interface Worker extends RunningJob {
  /** It can die between any two steps. */
  steps: Iterator<void, 'done' | 'failed' | 'cut'>;
}

/** The writes that follow a model turn, with those already made taken off the front. */
export type Writes = (() => void)[];

export class Night {
  readonly world: World;
  readonly pulls: SimPull[] = [];
  readonly workers: Worker[] = [];
  readonly results = new Map<string, Writes>();
  readonly answers = new Map<string, number>();
  /** The comments that must have their answer by morning, each with a way to tell that it no longer must. */
  readonly asked = new Map<string, () => boolean>();
  readonly failedInARow = new Map<string, number>();
  /** Tickets whose agent always fails, and those whose CI always does. */
  readonly hopeless = new Set<string>();
  readonly alwaysRed = new Set<string>();
  readonly diary: string[] = [];
  /** People are asleep and nothing breaks any more. */
  isCalm = false;
  #state: number;
  #ids = 0;

  constructor(seed: number) {
    this.#state = seed;
    const policy = { maxAgents: 1 + this.below(4), notifies: true, repliesPerHour: 3 };
    this.world = world({ pulls: this.pulls, policy, local: { running: this.workers } });
  }

  /** Mulberry32. */
  #random(): number {
    this.#state = (this.#state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 15), this.#state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  below = (limit: number) => Math.floor(this.#random() * limit);
  chance = (odds: number) => this.#random() < odds;
  mishap = (odds: number) => !this.isCalm && this.chance(odds);
  pick = <T>(values: T[]): T | undefined => values[this.below(values.length)];
  id = (prefix: string) => `${prefix}${++this.#ids}`;

  ticket = (key: string) => this.world.remote.tickets.find((one) => one.key === key)!;
  pull = (number: number | null) => this.pulls.find((one) => one.number === number);
  openPull = (key: string) => this.pulls.find((one) => one.origin.key === key && one.state === 'open');
  isWithdrawn = (key: string) => this.ticket(key).columnKind === 'cancelled';

  record(key: string): TicketRecord {
    this.world.local.records[key] ??= { ...FRESH_RECORD };
    return this.world.local.records[key];
  }

  forgive(key: string): void {
    Object.assign(this.record(key), { failures: 0, interruptions: 0 });
    this.failedInARow.delete(key);
  }

  saveResult(job: Job, writes: Writes): void {
    this.record(job.key).unfinished = job;
    this.results.set(job.key, writes);
  }

  dropResult(key: string): void {
    this.record(key).unfinished = null;
    this.results.delete(key);
  }

  post(pull: SimPull, facts: Marker): void {
    pull.markers.push({ ...facts, id: this.id('mark'), createdAt: this.world.now, text: facts.kind });
    for (const id of facts.acks ?? []) this.answers.set(id, (this.answers.get(id) ?? 0) + 1);
    pull.unanswered = pull.unanswered.filter(({ id }) => !facts.acks?.includes(id));
    if (facts.kind === 'blocked' || facts.kind === 'parked') pull.truth.halted = true;
    if (facts.kind === 'answer' || facts.kind === 'resumed') {
      Object.assign(pull.truth, { halted: false, ciRepairs: 0 });
      if (facts.owes) pull.truth.owed = true;
      if (facts.draftToggles === pull.draftToggles) pull.truth.overruled = false;
    }
  }

  /** An answer on Linear has an id that derives from the comment, so a second one cannot be posted. */
  answerOnTicket({ id }: UnansweredComment): void {
    this.answers.set(id, 1);
    this.world.remote.unanswered = this.world.remote.unanswered.filter((note) => note.id !== id);
  }

  push(pull: SimPull): string {
    Object.assign(pull, { head: this.id('commit'), headSeenAt: this.world.now, checks: [], mergeable: 'unknown' });
    pull.truth.green = false;
    if (this.mishap(0.2)) pull.truth.looks++;
    return pull.head;
  }

  flip(pull: SimPull): void {
    Object.assign(pull, { isDraft: !pull.isDraft, draftToggles: pull.draftToggles + 1 });
    pull.truth.announced = false;
  }
}
