import type { World } from '../domain/world.ts';
import { whyNoModel } from './budgets.ts';
import { freeOn, NO_MACHINE } from './machines.ts';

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

export const PAUSED_BY_USER = 'paused by you; run `resume` to continue';

/** The world that the shared limits see: every repository's agents, and only a pause that holds for them all. */
export function wholeGate<T extends Room>(worlds: T[]): T {
  const first = worlds[0] as T;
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

const TRYING_CLAUDE = 'one agent is testing whether Claude is responding again';

/** What slots depend on. */
type Room = Pick<World, 'machine' | 'machines' | 'policy' | 'local' | 'now'>;
type Limit = Omit<Slots, 'memory'>;

/** How many more jobs may start. */
export function slotsOf(world: Room, needsModel = true): Slots {
  const room = world.machines ? roomOnMachines(world, needsModel) : roomInMemory(world);
  const caps = [...sharedCaps(world, needsModel), ...(world.machines ? [] : machineCaps(world)), ...ownCap(world)];
  const least = caps
    .map(([agents, text]): Limit => ({ free: Math.max(0, agents - world.local.running.length), text, byMemory: false }))
    .reduce((a, b) => (b.free < a.free ? b : a), room);
  return { ...least, memory: `room for ${room.free}: ${room.text}` };
}

function roomInMemory({ machine, policy, local }: Room): Limit {
  // A young agent will still grow, so the unused part of its share is reserved.
  const reserved = local.running.reduce((sum, { rssBytes }) => sum + Math.max(0, policy.bytesPerAgent - rssBytes), 0);
  const free = Math.max(0, Math.floor((machine.availableBytes - reserved) / policy.bytesPerAgent));
  const sum = `${gigabytes(machine.availableBytes)} available − ${gigabytes(reserved)} reserved for running agents`;
  return { free, text: `(${sum}) ÷ ${gigabytes(policy.bytesPerAgent)} per agent`, byMemory: true };
}

/** Each machine has applied its own memory, disk and account already. */
function roomOnMachines({ machines = [], local }: Room, needsModel: boolean): Limit {
  const joined = machines.filter(({ state }) => state === 'joined');
  const each = joined.map((one) => ({ name: one.name, free: freeOn(one, local.running, needsModel) }));
  const text = each.map(({ name, free }) => `${free} on ${name}`).join(', ') || NO_MACHINE;
  return { free: each.reduce((sum, { free }) => sum + free, 0), text, byMemory: false };
}

/** The most agents that may run, and why. */
type Cap = [agents: number, text: string];

function sharedCaps({ policy, local, now }: Room, needsModel: boolean): Cap[] {
  const caps: Cap[] = local.paused ? [[0, PAUSED_BY_USER]] : [];
  const noModel = needsModel && whyNoModel({ policy, local, now });
  if (noModel) caps.push([0, noModel]);
  else if (needsModel && local.pause) caps.push([1, TRYING_CLAUDE]);
  return caps;
}

function machineCaps({ machine, policy }: Room): Cap[] {
  const caps: Cap[] = [];
  const noDisk = machine.diskFull ?? whyDiskIsLow({ machine, policy });
  if (noDisk) caps.push([0, noDisk]);
  // macOS warns with half of its memory still free. Many a Mac stays there all night, so one agent may run.
  if (machine.memoryPressure === 'warning')
    caps.push([1, 'macOS reports memory pressure, so one agent runs at a time']);
  if (machine.memoryPressure === 'critical') caps.push([0, 'macOS reports critical memory pressure']);
  if (policy.loadFactor > 0 && machine.load > machine.cores * policy.loadFactor) {
    caps.push([0, `load is above ${machine.cores} cores × LO_LOAD_FACTOR (${policy.loadFactor})`]);
  }
  return caps;
}

function ownCap({ policy: { maxAgents } }: Room): Cap[] {
  return maxAgents > 0 ? [[maxAgents, `LO_MAX_AGENTS is ${maxAgents}`]] : [];
}

export function whyDiskIsLow({ machine, policy }: Pick<World, 'machine' | 'policy'>): string | null {
  if (machine.freeDiskBytes >= policy.diskFloorBytes) return null;
  return `free disk is below LO_DISK_FLOOR (${gigabytes(policy.diskFloorBytes)})`;
}

/** Why no new ticket is taken, even with a free slot. `openPulls` includes those that are about to be opened. */
export function whyNoNewTickets({ policy, local, now }: Room, openPulls: number): string | null {
  if (local.quota && local.quota.resetsAt > now && local.quota.weeklyUsed >= policy.usageCeiling) {
    const until = new Date(local.quota.resetsAt).toISOString();
    return `the week's usage has reached LO_USAGE_CEILING (${policy.usageCeiling}); no new work until ${until}`;
  }
  if (policy.maxOpenPulls > 0 && openPulls >= policy.maxOpenPulls) return `LO_MAX_OPEN_PRS is ${policy.maxOpenPulls}`;
  return null;
}
