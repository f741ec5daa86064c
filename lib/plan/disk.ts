// A full disk is no ticket's fault.
import type { Policy } from '../domain/world.ts';
import { MAX_ATTEMPTS } from './bounds.ts';
import { PROBES_PAUSED } from './pauses.ts';

export const DISK_FULL = 'the disk is full';

/** An install can fill this much between two measurements, and remove its files again when it fails. */
const NEARLY_FULL_BYTES = 256 * 2 ** 20;

/** In the words of Linux, macOS, Node and SQLite. Node has no name for EDQUOT, and uses ENOSPC for watchers too. */
const FULL_DISK_WORDS =
  /no space left on device|dis[kc] quota exceeded|disk is full|out of disk space|\b(ENOSPC(?!: System limit)|EDQUOT|SQLITE_FULL)\b|system error -(122|69)\b/i;

/** The first line of an error or an output that speaks of a full disk. */
export function fullDiskLine(text: string): string | undefined {
  return text.split('\n').find((line) => FULL_DISK_WORDS.test(line));
}

/** What a worker knows about a job that ended without its product. */
export interface DiskEvidence {
  error: string;
  /** The disk could not be written during the job, or just after it. */
  wasFull: boolean;
  leastFreeBytes: number;
  /** The errors of the ticket's earlier jobs, oldest first. */
  earlierErrors: (string | null)[];
}

/**
 * Whether the job pays nothing. Words alone are believed only a few times in a row: a failing test may print them on
 * a disk that has room, and would then be tried for ever.
 */
export function isDiskToBlame({ error, wasFull, leastFreeBytes, earlierErrors }: DiskEvidence): boolean {
  if (wasFull) return true;
  if (!fullDiskLine(error)) return false;
  const inARow = earlierErrors.length - 1 - earlierErrors.findLastIndex((earlier) => !fullDiskLine(earlier ?? ''));
  return leastFreeBytes < NEARLY_FULL_BYTES || inARow < MAX_ATTEMPTS;
}

/** A job ran out of space, and there is room again now that it has ended. The next would probably fill it too. */
export interface DiskPause {
  until: number;
}

export function pauseAfterFullDisk({ pollMs }: Policy, now: number): DiskPause {
  return { until: now + PROBES_PAUSED * pollMs };
}

/** Why no agent may start, if that is for the disk. `fullAt` is a folder that cannot be written now. */
export function describeFullDisk(fullAt: string | null, pause: DiskPause | undefined, now: number): string | null {
  if (fullAt) return `${DISK_FULL} at ${fullAt}. Free some space, and work will resume automatically`;
  if (!pause || pause.until <= now) return null;
  const until = new Date(pause.until).toISOString();
  return `${DISK_FULL}, or nearly: a job ran out of space. Free some space; agents start again at ${until}, or with \`resume\``;
}
