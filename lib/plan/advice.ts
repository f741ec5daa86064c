// Bots advise; people steer. When review bots' findings get a turn, and how many turns they can get.
import type { BotFinding } from '../domain/comment.ts';
import type { Job } from '../domain/job.ts';
import type { Pull } from '../domain/pull.ts';
import type { PartialWorld, Policy } from '../domain/world.ts';
import { count, oneLine, shortSha } from '../text/format.ts';
import { cutOff } from './comments.ts';
import { historyOf, type PullHistory, wasToggledByPerson } from './history.ts';

/** Bots finish minutes apart, and a commit gets one turn. So that turn waits until they have been quiet this long. */
const QUIET_PROBES = 3;
/** It also waits for running checks, which is how a bot shows that it is still reading. Neither wait is longer than this. */
const MAX_GATHERING_PROBES = 20;

export interface Advice {
  /** The findings that were neither fixed nor declined, oldest first. */
  waiting: BotFinding[];
  /** Why those get no turn. */
  bound: string | null;
}

export function adviceOn(pull: Pull, { advisedOn }: PullHistory, policy: Policy, now: number): Advice {
  const waiting = (pull.botFindings ?? []).filter(({ createdAt }) => createdAt >= cutOff({ policy, now }));
  if (policy.botTurns === 0) return { waiting, bound: 'LO_BOT_TURNS is 0' };
  if (advisedOn.length >= policy.botTurns) return { waiting, bound: `LO_BOT_TURNS (${policy.botTurns}) is used up` };
  return {
    waiting,
    bound: advisedOn.includes(pull.head) ? `${shortSha(pull.head)} has already had one round of bot findings` : null,
  };
}

export function isDue({ waiting, bound }: Advice): boolean {
  return waiting.length > 0 && !bound;
}

export function isGathering({ checks }: Pull, { waiting }: Advice, { policy, now }: PartialWorld): boolean {
  const ages = waiting.map(({ createdAt }) => (now - createdAt) / policy.pollMs);
  const isRunning = checks !== 'forbidden' && checks.some(({ state }) => state === 'running');
  return Math.max(...ages) < MAX_GATHERING_PROBES && (isRunning || Math.min(...ages) < QUIET_PROBES);
}

export function describeWaiting({ waiting }: Advice): string {
  const bots = [...new Set(waiting.map(({ author }) => oneLine(author)))];
  return `${count(waiting.length, 'finding')} by ${bots.join(', ')}`;
}

/** What a reader must know of the bots' findings that no fresh session has looked at. */
export function adviceCaveats(advice: Advice, { declined }: PullHistory): string[] {
  return [
    advice.waiting.length > 0 && `${describeWaiting(advice)} not judged${advice.bound ? `: ${advice.bound}` : ' yet'}`,
    declined > 0 && `${count(declined, 'finding')} from review bots declined by the author`,
  ].filter((text): text is string => Boolean(text));
}

/** A fix for a bot is never pushed to a ready pull request, where it could be merged before its re-check. */
export function needsDraftToPush({ kind }: Job, { isDraft }: Pull): boolean {
  return kind === 'advice' && !isDraft;
}

/** Nor does a bot undo a person's own move into or out of draft. */
export function yieldsToPerson({ kind }: Job, pull: Pull | null): boolean {
  return kind === 'advice' && pull !== null && wasToggledByPerson(pull, historyOf(pull));
}
