import type { World } from '../domain/world.ts';
import { whyNoModel } from './budgets.ts';

export const GB = 2 ** 30;

export interface Slots {
  free: number;
  /** How the number came about: the memory calculation, or the limit that was lower. */
  text: string;
  byMemory: boolean;
  /** The memory calculation and its result, even if a limit was lower. */
  memory: string;
}

export const gigabytes = (bytes: number): string => `${Number((bytes / GB).toFixed(2))} GB`;

export const PAUSED_BY_USER = 'paused by you; `resume` goes on';

/** The world that the shared limits see: every repository's agents, and only a pause that holds for them all. */
export function wholeGate(worlds: World[]): World {
  const first = worlds[0] as World;
  if (worlds.length === 1) return first;
  const pause = first.local.pause?.cause === 'model' ? null : first.local.pause;
  return { ...first, local: { ...first.local, pause, running: worlds.flatMap(({ local }) => local.running) } };
}

/** Why one repository may start no more than `starting` jobs, whatever the gate has room for. */
export function whyRepositoryIsFull({ policy, local, now }: World, starting: number): string | null {
  const { maxRepoAgents = 0, repoName } = policy;
  const agents = local.running.length + starting;
  if (maxRepoAgents > 0 && agents >= maxRepoAgents) return `LO_REPO_MAX_AGENTS is ${maxRepoAgents}`;
  if (!repoName || local.pause?.cause !== 'model') return null;
  return whyNoModel({ policy, local, now }) ?? (agents > 0 ? TRYING_CLAUDE : null);
}

const TRYING_CLAUDE = 'one agent is finding out whether Claude answers again';

/** How many more jobs may start. */
export function slotsOf(world: World, needsModel = true): Slots {
  const { machine, policy, local } = world;
  // A young agent will still grow, so the unused part of its share is reserved.
  const reserved = local.running.reduce((sum, { rssBytes }) => sum + Math.max(0, policy.bytesPerAgent - rssBytes), 0);
  const free = Math.max(0, Math.floor((machine.availableBytes - reserved) / policy.bytesPerAgent));
  const sum = `${gigabytes(machine.availableBytes)} available − ${gigabytes(reserved)} reserved for running agents`;
  const text = `(${sum}) ÷ ${gigabytes(policy.bytesPerAgent)} per agent`;
  const least = limits(world, needsModel).reduce((a, b) => (b.free < a.free ? b : a), { free, text, byMemory: true });
  return { ...least, memory: `room for ${free}: ${text}` };
}

type Limit = Omit<Slots, 'memory'>;

function limits({ machine, policy, local, now }: World, needsModel: boolean): Limit[] {
  const found: Limit[] = [];
  const atMost = (agents: number, text: string): void => {
    found.push({ free: Math.max(0, agents - local.running.length), text, byMemory: false });
  };
  if (local.paused) atMost(0, PAUSED_BY_USER);
  const noModel = needsModel && whyNoModel({ policy, local, now });
  if (noModel) atMost(0, noModel);
  else if (needsModel && local.pause) atMost(1, TRYING_CLAUDE);
  if (machine.diskFull) atMost(0, machine.diskFull);
  const lowDisk = whyDiskIsLow({ machine, policy });
  if (lowDisk) atMost(0, lowDisk);
  // macOS warns with half of its memory still free. Many a Mac stays there all night, so one agent may run.
  if (machine.memoryPressure === 'warning') atMost(1, 'macOS reports memory pressure, so one agent runs at a time');
  if (machine.memoryPressure === 'critical') atMost(0, 'macOS reports critical memory pressure');
  if (policy.loadFactor > 0 && machine.load > machine.cores * policy.loadFactor) {
    atMost(0, `load is above ${machine.cores} cores × LO_LOAD_FACTOR (${policy.loadFactor})`);
  }
  if (policy.maxAgents > 0) atMost(policy.maxAgents, `LO_MAX_AGENTS is ${policy.maxAgents}`);
  return found;
}

export function whyDiskIsLow({ machine, policy }: Pick<World, 'machine' | 'policy'>): string | null {
  if (machine.freeDiskBytes >= policy.diskFloorBytes) return null;
  return `free disk is below LO_DISK_FLOOR (${gigabytes(policy.diskFloorBytes)})`;
}

/** Why no new ticket is taken, even with a free slot. `openPulls` includes those that are about to be opened. */
export function whyNoNewTickets({ policy, local, now }: World, openPulls: number): string | null {
  if (local.quota && local.quota.resetsAt > now && local.quota.weeklyUsed >= policy.usageCeiling) {
    const until = new Date(local.quota.resetsAt).toISOString();
    return `the week's usage has reached LO_USAGE_CEILING (${policy.usageCeiling}); no new work until ${until}`;
  }
  if (policy.maxOpenPulls > 0 && openPulls >= policy.maxOpenPulls) return `LO_MAX_OPEN_PRS is ${policy.maxOpenPulls}`;
  return null;
}
