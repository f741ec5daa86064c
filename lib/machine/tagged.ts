// A job's processes are found by an environment variable that they inherit. Unlike a process group or a parent pid,
// it survives detaching and the worker's death. Unlike a process name, it cannot match someone else's process.
import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive, type ProcessId, signal } from './identity.ts';
import { processTable, type RunningProcess } from './processes.ts';

/** Its value must hold no spaces, because macOS lists an environment with spaces between the variables. */
export const JOB_TAG = 'LO_JOB_TAG';
/** Set as well for one run of the check command, whose processes end before the job's do. */
export const CHECK_TAG = 'LO_CHECK_TAG';

/** Enough for a dev server or a database to close its files. */
const DEFAULT_GRACE_MS = 5_000;
/** SIGKILL acts at once, except on a process that is stuck in the kernel, which no waiting will help. */
const KILL_WAIT_MS = 1_000;
/** Each round kills what was forked during the previous one. The limit is for a process that cannot be killed. */
const MAX_ROUNDS = 10;
/** Short, because every job ends with this wait. */
const POLL_MS = 25;

export interface TaggedProcess {
  pid: number;
  tag: string;
  rssBytes: number;
}

type Owned = RunningProcess & { tag: string };

/** The processes whose tag starts with `prefix`, and their descendants, even those that cleared the variable. */
export async function taggedProcesses(prefix: string): Promise<TaggedProcess[]> {
  const owned = await findOwned([], JOB_TAG);
  return owned.filter(({ tag }) => tag.startsWith(prefix)).map(({ pid, tag, rssBytes }) => ({ pid, tag, rssBytes }));
}

/** Ends every process whose tag matches, except the caller, and returns how many there were. */
export async function endTagged(
  matches: (tag: string) => boolean,
  graceMs = DEFAULT_GRACE_MS,
  variable = JOB_TAG,
): Promise<number> {
  const signalled: Owned[] = [];
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const targets = (await findOwned(signalled, variable))
      .filter(({ pid, tag }) => pid !== process.pid && matches(tag))
      .filter((target) => signal(target, round === 0 ? 'SIGTERM' : 'SIGKILL'));
    if (targets.length === 0) break;
    signalled.push(...targets);
    await waitForExit(targets, round === 0 ? graceMs : KILL_WAIT_MS);
  }
  return new Set(signalled.map(({ pid }) => pid)).size;
}

/** `known` holds earlier results, so that a process tagged only through its parent is still found once that is dead. */
async function findOwned(known: Owned[], variable: string): Promise<Owned[]> {
  const processes = await processTable.list(variable);
  const unvisited = new Map(processes.map((entry) => [entry.pid, entry]));
  const tags = new Map<number, string | undefined>();

  // Each process is visited once, because a pid reused during the listing could make the parents form a cycle.
  const tagOf = (pid: number): string | undefined => {
    const entry = unvisited.get(pid);
    if (entry) {
      unvisited.delete(pid);
      const earlier = known.find((other) => other.pid === pid && other.started === entry.started);
      tags.set(pid, entry.value || earlier?.tag || tagOf(entry.parent));
    }
    return tags.get(pid);
  };

  return processes.flatMap((entry) => {
    const tag = tagOf(entry.pid);
    return tag === undefined ? [] : { ...entry, tag };
  });
}

async function waitForExit(targets: ProcessId[], limitMs: number): Promise<void> {
  const deadline = performance.now() + limitMs;
  while (targets.some(isAlive) && performance.now() < deadline) await sleep(POLL_MS);
}
