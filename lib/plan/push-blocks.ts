// What GitHub refuses or would refuse to have pushed, whose fault that is, and which work waits for it.
import type { Job, Work } from '../domain/job.ts';
import type { BranchRules, Conventions, PushBlock } from '../domain/rules.ts';
import type { Local, Policy, World } from '../domain/world.ts';
import { digest } from '../text/format.ts';
import { describePattern, meets } from '../text/patterns.ts';
import { type Chore, isWorkJob } from './actions.ts';
import { HOUR_MS } from './comments.ts';
import { PROBES_PAUSED } from './pauses.ts';
import { isBoardKey } from './queue.ts';

type PushBlocks = Record<string, PushBlock>;

export const NEW_TICKETS = 'new-tickets';
/** The block of a repository whose set-up fails on its base. It holds every author. */
export const SET_UP = 'set-up';
/** The block of a machine that GitHub or Linear refuses. It holds every job there. */
export const NO_ACCESS = 'no-access';
const PUSHING: Job['kind'][] = ['author', 'fix', 'advice', 'repair'];
/** A block that no job has met again for so long belongs to work that is over. */
const FORGET_AFTER_MS = 24 * HOUR_MS;

/** What ends a refusal: time, another branch name, a change of the work, or only a person. */
export type Cure = 'wait' | 'name' | 'work' | 'person';

/** The first that applies wins, so no agent is paid while something else would still refuse the push. */
const CURES: [Cure, RegExp][] = [
  ['wait', /added to a merge\s+queue|queued for merging/i],
  ['name', /directory file conflict|exists; cannot create|refname conflict/i],
  ['person', /verified signatures|(author|committer) email|GH007|merge commits|protected ref|through a pull request/i],
  ['work', /refusing to allow .* workflow|push protection|GH00[189]|commit message|file (path|size|extension)/i],
];

export function cureOf(reason: string): Cure {
  return CURES.find(([, pattern]) => pattern.test(reason))?.[0] ?? 'person';
}

export function whyNotThisBranch(branch: string, rules: BranchRules): string | null {
  const broken = rules.names.find((pattern) => !meets(branch, pattern));
  if (broken) return `a branch's name ${describePattern(broken)}`;
  if (rules.forbidsCreation) return `a rule forbids creating ${branch}`;
  return rules.forbidsUpdates ? `a rule forbids pushing to ${branch} once it exists` : null;
}

export function whyNotThisEmail(email: string, { emails }: Conventions): string | null {
  const broken = emails.find((pattern) => !meets(email, pattern));
  if (!broken) return null;
  const cure = email.includes('[bot]@') ? 'Set LO_COMMIT_AS=me' : 'Set user.email in your checkout';
  return `a commit's e-mail address ${describePattern(broken)}, and ours is ${email}. ${cure}, and restart`;
}

/** What refuses one ticket's first commit would refuse them all. A task's label differs, and so may its fate. */
export function pushBlockKey({ key, pr }: Pick<Work, 'key' | 'pr'>): string {
  return pr === null && isBoardKey(key) ? NEW_TICKETS : key;
}

/** What needs a person may be one machine's credentials, signing key or tools, so it holds only where it was met. */
export function concernsOneMachine({ needsPerson }: Omit<PushBlock, 'until'>): boolean {
  return needsPerson;
}

/** The blocks after a job has met one, or has found none. */
export function withPushBlock(
  known: PushBlocks,
  key: string,
  met: Omit<PushBlock, 'until'> | null,
  { pollMs }: Pick<Policy, 'pollMs'>,
  now: number,
): PushBlocks {
  const kept = Object.entries(known).filter(([one, { until }]) => one !== key && until > now - FORGET_AFTER_MS);
  return { ...Object.fromEntries(kept), ...(met && { [key]: { ...met, until: now + PROBES_PAUSED * pollMs } }) };
}

/** Why a job waits. Once the time is up one job looks again, and the others wait for what it finds. */
export function whyPushBlocked(
  job: Job,
  starting: Job[],
  { local, now }: { local: Pick<Local, 'pushBlocks' | 'running'>; now: number },
): string | null {
  for (const key of blockKeysOf(job)) {
    const pushBlock = local.pushBlocks[key];
    if (!pushBlock) continue;
    const others = [
      ...starting,
      ...local.running.flatMap((one) => (one.startedAt >= pushBlock.until ? [one.job] : [])),
    ];
    const isBeingTried = others.some((other) => blockKeysOf(other).includes(key));
    if (now < pushBlock.until || isBeingTried) return pushBlock.reason;
  }
  return null;
}

export function blockKeysOf(job: Job): string[] {
  if (!isWorkJob(job) || !PUSHING.includes(job.kind)) return [];
  return job.kind === 'author' ? [pushBlockKey(job), SET_UP] : [pushBlockKey(job)];
}

/** One for each reason, however much work waits for it. */
export function pushBlockAlerts({ local, policy, machines = [] }: World): Chore[] {
  const onMachines = machines.flatMap(({ name, blocks }) =>
    blocks
      .filter(({ repo }) => repo === policy.repo)
      .map((block) => ({ ...block, reason: `${name}: ${block.reason}` })),
  );
  const reasons = [...Object.values(local.pushBlocks), ...onMachines].flatMap(({ reason, needsPerson }) =>
    needsPerson ? [reason] : [],
  );
  return [...new Set(reasons)].map((reason) => {
    const alert = { event: 'paused', ticket: null, title: null, url: null, reason } as const;
    // GitHub names the refused commit, which is another at each try.
    const once = `push-block:${digest(reason.replace(/\b[0-9a-f]{40}\b/g, ''))}`;
    return { key: 'loop', label: 'loop', pr: null, kind: 'notify', alert, once };
  });
}
