// What is wrong with the loop as a whole. Each cause is listed once, however many tickets wait for it.
import type { World } from '../domain/world.ts';
import { oneLine, pullList } from '../text/format.ts';
import { problemOf } from './broken.ts';
import { whyDayIsSpent } from './budgets.ts';
import { HOUR_MS } from './comments.ts';
import { hostOf } from './distribute.ts';
import { NO_MACHINE, problemOfMachine, whyJobsAreOutOfReach } from './machines.ts';
import { describePause, describeRefusal } from './pauses.ts';
import { SET_UP } from './push-blocks.ts';
import { wholeGate, whyDiskIsLow } from './slots.ts';

/** A probe takes seconds. One that is this late is waiting for a service, or keeps failing. */
const LATE_PROBE_MS = 60_000;
/** Longer than the longest wait between two tries. After that, no work is waiting for Claude. */
const MODEL_ERROR_SHOWN_MS = 2 * HOUR_MS;

/** The most serious first. The summary is the state of the loop in a word or two. */
const CAUSES = {
  gate: { severity: 'failing', summary: 'Stuck' },
  service: { severity: 'failing', summary: 'Service failing' },
  model: { severity: 'failing', summary: 'Claude failing' },
  'no-machine': { severity: 'paused', summary: 'No machine' },
  disk: { severity: 'paused', summary: 'Paused' },
  account: { severity: 'paused', summary: 'Paused' },
  budget: { severity: 'paused', summary: 'Paused' },
  machine: { severity: 'warning', summary: 'Machine down' },
  repository: { severity: 'warning', summary: 'Repository broken' },
  probe: { severity: 'warning', summary: 'Out of date' },
  'pull-requests': { severity: 'warning', summary: 'Partly read' },
  lists: { severity: 'warning', summary: 'Partly read' },
  push: { severity: 'warning', summary: 'Cannot push' },
  'account-untried': { severity: 'warning', summary: 'Was paused' },
  store: { severity: 'warning', summary: 'Store replaced' },
  webhooks: { severity: 'warning', summary: 'Webhooks off' },
  mcp: { severity: 'warning', summary: 'MCP failing' },
} as const;

type Cause = keyof typeof CAUSES;

export interface Problem {
  cause: Cause;
  severity: 'failing' | 'paused' | 'warning';
  summary: string;
  /** What is wrong, and what to do about it. */
  text: string;
  /** Whether `resume` makes it try again at once. */
  canResume: boolean;
}

/** What the gate knows besides the world. */
export interface Health {
  overdue: string | null;
  /** Null if no gate runs. */
  lastProbeAt: number | null;
  /** The last error of Claude's API, if it has not answered since. */
  modelError: { at: number; text: string } | null;
  /** When agents start again after a job has filled the disk. */
  diskPauseUntil: number | null;
  storeProblem: string | null;
  webhookProblem: string | null;
  failedServers: string[];
}

export function problemsOf(worlds: World[], health: Health): Problem[] {
  const world = wholeGate(worlds);
  const { now, policy, machine, machines, local } = world;
  const { unreadable } = hostOf(worlds);
  const inEach = (textsOf: (one: World) => (string | null | false)[]): (string | false)[] =>
    worlds.flatMap((one) =>
      textsOf(one).map((text) => !!text && (one.policy.repoName ? `${one.policy.repoName}: ${text}` : text)),
    );
  const unknownModel = ({ local, policy }: World): string | false =>
    !!policy.repoName && local.pause?.cause === 'model' && describePause(local.pause);
  const { pause } = local;
  const { failedServers } = health;
  const isPaused = pause !== null && now < pause.until;
  const failure = modelFailure(health, world);
  const isUntried = pause !== null && !isPaused && !failure;
  const texts: Record<Cause, (string | null | false)[]> = {
    gate: [health.overdue],
    service: [unreadable && `Nothing changes while a service cannot be read: ${unreadable}`],
    model: [failure],
    'no-machine': [
      !unreadable && machines !== undefined && !machines.some(({ state }) => state === 'joined') && NO_MACHINE,
    ],
    machine: [
      whyJobsAreOutOfReach(world),
      ...(unreadable ? [] : (machines ?? [])).map((one) => {
        const problem = problemOfMachine(
          one,
          worlds.map(({ policy }) => policy),
          now,
        );
        return problem && `Machine ${one.name}: ${problem}`;
      }),
    ],
    disk: [machine.diskFull ?? (machines ? null : whyDiskIsLow(world))],
    account: [isPaused && describePause(pause)],
    budget: [whyDayIsSpent(policy, local.spentTodayUsd)],
    probe: [!health.overdue && !unreadable && lateProbe(health, world)],
    repository: inEach((one) => [problemOf(one, worlds), unknownModel(one)]),
    'pull-requests': inEach((one) => [!one.unreadable && unreadPulls(one)]),
    lists: worlds.flatMap(({ remote }) => remote.warnings),
    push: inEach((one) =>
      Object.entries(one.local.pushBlocks).map(
        ([key, { reason, needsPerson, until }]) => key !== SET_UP && needsPerson && now < until && reason,
      ),
    ),
    'account-untried': [isUntried && `${describeRefusal(pause)}; the next agent will test whether that is still so`],
    store: [health.storeProblem],
    webhooks: [health.webhookProblem],
    mcp: [failedServers.length > 0 && `Agents could not connect to these MCP servers: ${failedServers.join(', ')}`],
  };
  const resumable: Cause[] = now < (health.diskPauseUntil ?? 0) ? ['account', 'disk'] : ['account'];
  return (Object.keys(CAUSES) as Cause[]).flatMap((cause) =>
    [...new Set(texts[cause])].flatMap((text) =>
      text ? [{ cause, ...CAUSES[cause], text, canResume: resumable.includes(cause) }] : [],
    ),
  );
}

/** An error from before the end of a pause belongs to that pause. */
function modelFailure({ modelError }: Health, { now, local }: World): string | null {
  if (!modelError || modelError.at < Math.max(now - MODEL_ERROR_SHOWN_MS, local.pause?.until ?? 0)) return null;
  const time = new Date(modelError.at).toISOString();
  return `Claude is not answering. Agents try again by themselves. The last error, at ${time}: ${oneLine(modelError.text)}`;
}

function lateProbe({ lastProbeAt }: Health, { now, policy }: World): string | null {
  if (lastProbeAt === null || now < lastProbeAt + policy.pollMs + LATE_PROBE_MS) return null;
  const time = new Date(lastProbeAt).toISOString();
  return `No probe has finished since ${time}, so this may be out of date. A service may be slow to answer`;
}

function unreadPulls({ remote }: World): string | null {
  const unread = remote.pulls.filter(({ unreadable }) => unreadable);
  if (unread.length === 0) return null;
  const reasons = new Set(unread.map(({ unreadable }) => unreadable));
  return `${pullList(unread.map(({ number }) => number))} could not be read: ${[...reasons].join('; ')}`;
}
