import type { Pause, World } from '../domain/world.ts';
import { dollars } from '../text/format.ts';

export const GB = 2 ** 30;

export interface Slots {
  free: number;
  /** The sum behind the number, or the limit that overrode it. */
  text: string;
  byMemory: boolean;
  /** The sum and what it comes to, whether or not a limit overrode it. */
  memory: string;
}

export const gigabytes = (bytes: number): string => `${Number((bytes / GB).toFixed(2))} GB`;

export const PAUSES: Record<Pause['cause'], string> = {
  usage: "Claude's usage limit is reached",
  login: 'the Claude login has expired (run `claude auth login`)',
  credit: 'the Anthropic account is out of credit',
};

export function describePause({ cause, until }: Pause): string {
  return `${PAUSES[cause]}; paused until ${new Date(until).toISOString()}`;
}

/** How many more jobs may start. */
export function slotsOf(world: World): Slots {
  const { machine, policy, local } = world;
  // An agent that has not grown yet will, so the rest of its share is already spoken for.
  const reserved = local.running.reduce((sum, { rssBytes }) => sum + Math.max(0, policy.bytesPerAgent - rssBytes), 0);
  const free = Math.max(0, Math.floor((machine.availableBytes - reserved) / policy.bytesPerAgent));
  const sum = `${gigabytes(machine.availableBytes)} available − ${gigabytes(reserved)} reserved for running agents`;
  const text = `(${sum}) ÷ ${gigabytes(policy.bytesPerAgent)} per agent`;
  const least = ceilings(world).reduce((a, b) => (b.free < a.free ? b : a), { free, text, byMemory: true });
  return { ...least, memory: `room for ${free}: ${text}` };
}

type Ceiling = Omit<Slots, 'memory'>;

function ceilings({ machine, policy, local, now }: World): Ceiling[] {
  const found: Ceiling[] = [];
  const atMost = (agents: number, text: string): void => {
    found.push({ free: Math.max(0, agents - local.running.length), text, byMemory: false });
  };
  if (local.paused) atMost(0, 'paused by you; `resume` goes on');
  if (local.pause && now < local.pause.until) atMost(0, describePause(local.pause));
  else if (local.pause) atMost(1, 'one agent is finding out whether Claude answers again');
  if (policy.dailyBudgetUsd > 0 && local.spentTodayUsd >= policy.dailyBudgetUsd) {
    atMost(0, `LO_DAILY_BUDGET_USD (${dollars(policy.dailyBudgetUsd)}) was spent in the last 24 hours`);
  }
  if (machine.freeDiskBytes < policy.diskFloorBytes) {
    atMost(0, `free disk is below LO_DISK_FLOOR (${gigabytes(policy.diskFloorBytes)})`);
  }
  if (policy.loadFactor > 0 && machine.load > machine.cores * policy.loadFactor) {
    atMost(0, `load is above ${machine.cores} cores × LO_LOAD_FACTOR (${policy.loadFactor})`);
  }
  if (policy.maxAgents > 0) atMost(policy.maxAgents, `LO_MAX_AGENTS is ${policy.maxAgents}`);
  return found;
}

/** Why no further ticket is taken although there may be a slot, given how many pull requests are open or on their way. */
export function whyNoNewTickets({ policy, local, now }: World, openPulls: number): string | null {
  if (local.quota && local.quota.resetsAt > now && local.quota.weeklyUsed >= policy.usageCeiling) {
    const until = new Date(local.quota.resetsAt).toISOString();
    return `the week's usage has reached LO_USAGE_CEILING (${policy.usageCeiling}); no new tickets until ${until}`;
  }
  if (policy.maxOpenPulls > 0 && openPulls >= policy.maxOpenPulls) return `LO_MAX_OPEN_PRS is ${policy.maxOpenPulls}`;
  return null;
}
