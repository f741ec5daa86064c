// What is true in one simulated night. It is kept without any code of the product's, so that it can judge the product.
import { NOW, REPO } from '../plan/worlds.ts';

export interface Commit {
  id: string;
  /** The changes in it that only a review can vouch for. A clean merge adds none. */
  changes: string[];
  /** Identifies what users see. Null if nothing visible has changed. */
  ui: string | null;
  failsCheck: boolean;
  /** It, or a commit before it, holds a secret. */
  hasSecret: boolean;
  /** How often the base had moved when it was last merged in. */
  base: number;
  /** The commit of a lower layer that it last took in. */
  held?: string;
}

/** What each repository has for itself. */
const ownTruth = () => ({
  pulls: [],
  commits: new Map<string, Commit>(),
  branches: new Map<string, { tip: string; message: string; isDeleted?: boolean }>(),
  /** The branch that each ticket proposes. The names repeat in every repository. */
  branchNames: new Map<string, string>(),
  claims: new Map(),
  /** The changes that have reached the base. */
  landed: [] as string[],
  worktrees: new Map(),
  failedInARow: new Map<string, number>(),
  /** For each ticket, the probe in which a park last answered one of its comments. */
  parkAnswers: new Map<string, number>(),
  baseMoves: 0,
  isGone: false,
  wasAlerted: false,
});

/** The night as its first repository sees it. Only this one sets the time and the weather. */
export class Night {
  readonly repositories: Night[] = [this];
  /** Set only if there are several. */
  name: string | undefined;
  repo = REPO;
  readonly tickets = [];
  /** People's comments on tickets, each with its number of answers. */
  readonly ticketComments = [];
  /** What each reviewer really said, by its summary. */
  readonly reviews = new Map();
  /** The comments that must be answered by morning, each with a way to tell that it no longer must. */
  readonly asked = new Map();
  readonly paused = new Set<string>();
  /** Tickets whose agent always fails, and those whose CI always does. */
  readonly hopeless = new Set<string>();
  readonly alwaysRed = new Set<string>();
  readonly diary: string[] = [];
  readonly brokenPromises: string[] = [];
  probes = 0;
  policy;
  now = NOW;
  hasOutage = false;
  /** People are asleep and nothing breaks any more. */
  isCalm = false;
  #state: number;
  #ids = 0;
  #weights = new Map<string, number>();

  constructor(seed: number) {
    this.#state = seed;
    Object.assign(this, ownTruth());
  }

  /** The same night as another repository sees it. It inherits the board, the clock and the dice. */
  addRepository(): Night {
    const added = Object.assign(Object.create(this), ownTruth());
    this.repositories.push(added);
    return added;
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

  /** Each night has much of a few kinds of event, and none of most. With all of them, little would get to be ready. */
  weightOf = (event: string): number => {
    if (!this.#weights.has(event)) this.#weights.set(event, this.pick([0, 0, 0, 1, 2])!);
    return this.#weights.get(event)!;
  };

  ticket = (key: string) => this.tickets.find((one) => one.key === key);

  pull(number: number | null) {
    return this.pulls.find((one) => one.number === number);
  }

  openPull(key: string) {
    return this.pulls.find((one) => one.origin.key === key && one.state === 'open');
  }

  headOf(pull): Commit {
    return this.commits.get(pull.head)!;
  }

  conflicts(pull): boolean {
    return this.headOf(pull).base < pull.truth.conflictsSince;
  }

  /** A person has cancelled the ticket, or given it to someone outside the tiers. */
  isTakenAway(key: string): boolean {
    const { columnKind, assignee, grantedTo } = this.ticket(key);
    return columnKind === 'cancelled' || columnKind === 'done' || ![grantedTo, 'ada'].includes(assignee.id);
  }

  /** The product catches errors, so a broken promise is recorded and not thrown. */
  promise(holds: unknown, broken: string): void {
    if (holds) return;
    this.brokenPromises.push(broken);
    this.diary.push(`BROKEN: ${broken}`);
  }

  commit(parents: string[], { needsReview = false, base = 0, addsSecret = false, held = undefined } = {}): string {
    const id = this.id('commit');
    const from = parents.map((parent) => this.commits.get(parent)!);
    const changes = [...new Set(from.flatMap((one) => one.changes)), ...(needsReview ? [id] : [])];
    const [ui = null, otherUi] = new Set(from.flatMap((one) => one.ui ?? []));
    const changesUi = otherUi || (parents.length === 1 && this.mishap(0.2));
    this.commits.set(id, {
      id,
      failsCheck: needsReview ? this.mishap(0.15) : from.some((one) => one.failsCheck),
      hasSecret: addsSecret || from.some((one) => one.hasSecret),
      changes,
      held: held ?? from[0]?.held,
      ui: changesUi ? id : ui,
      base: Math.max(base, ...from.map((one) => one.base)),
    });
    return id;
  }

  push(pull, head: string): void {
    if (head === pull.head) return;
    Object.assign(pull, { head, headSeenAt: this.now, checks: [], mergeable: 'unknown' });
    this.branches.get(pull.branch)!.tip = head;
    pull.truth.heads.push(head);
    Object.assign(pull.truth, { green: false, isRerunQueued: false });
  }

  toggleDraft(pull): void {
    Object.assign(pull, { isDraft: !pull.isDraft, draftToggles: pull.draftToggles + 1 });
    pull.truth.announced = false;
    if (!pull.isDraft) pull.truth.requestEvents.push({ kind: 'ready', reviewer: null });
  }
}
