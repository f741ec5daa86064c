import type { Config, GateConfig } from '../config/config.ts';
import type { RuleProposal } from '../domain/corrections.ts';
import { messageOf } from '../domain/errors.ts';
import type { InRepository } from '../domain/job.ts';
import type { WorkerMachine } from '../domain/machines.ts';
import type { Details, PublishedScreenshot } from '../domain/marker.ts';
import type { Pull } from '../domain/pull.ts';
import type { Finding } from '../domain/review.ts';
import type { FiledTicket } from '../domain/ticket.ts';
import type { ReadyPull } from '../domain/trial.ts';
import type { World } from '../domain/world.ts';
import { ownRules } from '../jobs/shared/prompts.ts';
import { type GateServices, type Services, servicesOf } from '../loop/services.ts';
import { type Status, statusOf } from '../loop/status.ts';
import { waitAtMost } from '../machine/retry.ts';
import { labelOf, nameOf, subjectOf } from '../plan/actions.ts';
import { isReady, NEEDS_PERSON, type Stage } from '../plan/decision.ts';
import { describeFinding, stands } from '../plan/findings.ts';
import { historyOf } from '../plan/history.ts';
import { type Conflict, type Merge, mergeOrder } from '../plan/merge-order.ts';
import { openProposals } from '../plan/rule-proposals.ts';
import { sum } from '../plan/stats.ts';
import { readyPulls, type TrialStatus, trialStatus } from '../plan/trials.ts';
import { screenshotFiles } from '../store/activity.ts';
import { ruleProposals } from '../store/corrections.ts';
import { filedSince } from '../store/filed.ts';
import { type JobRow, jobsSince, type Spend, totalSpend } from '../store/jobs.ts';
import type { Store } from '../store/store.ts';
import { duration } from '../text/format.ts';
import { conflictsAmong } from '../workspace/scratch-merges.ts';

export type Entry = Status['items'][number];

/** What the markers of a ready pull request record. A screenshot's `file` is its name under /api/pictures. */
type ReadyDetails = Required<Pick<Details, 'findings' | 'left' | 'decisions'>> & { pictures: PublishedScreenshot[] };

export type Ready = Entry & ReadyDetails & Merge & Pick<Pull, 'size'>;

/** `report --json`, which is public. Whatever is still open is listed, however old; `since` bounds the rest. */
export interface Report {
  /** The first, if there are several. */
  repo: string;
  /** Only if there are several. Each then has its own `together` and `rulesFile`, and the lists say whose each entry is. */
  repositories?: RepositoryReport[];
  /** Only if jobs run on other machines. */
  machines?: MachineWork[];
  since: number;
  now: number;
  /** What is wrong with the loop, and what this report could not find out. */
  warnings: string[];
  /** The warnings that are about the loop, as `status` has them. */
  problems: Status['problems'];
  needsYou: (Entry & { question: string })[];
  /** In the order to merge them in. */
  ready: Ready[];
  /** Marked ready, but something is known against each: see its `objections`. */
  heldBack: Entry[];
  /** Null if git could not tell. */
  conflicts: (Conflict & InRepository)[] | null;
  /** How the ready ones did together. Null if there is nothing to try, or checks are off. */
  together: TrialStatus | null;
  drafts: Entry[];
  queued: Entry[];
  merged: Entry[];
  created: (FiledTicket & InRepository)[];
  /** Lines that a person may want to add to `rulesFile`. */
  proposedRules: (RuleProposal & InRepository)[];
  rulesFile: string;
  cost: Spend & { jobs: number; agentMs: number };
}

/** What one machine did in the period. `labels` are those of the work that it ran jobs for. */
export interface MachineWork extends Pick<WorkerMachine, 'name' | 'state'>, Pick<Report, 'cost'> {
  labels: string[];
  keptWorktrees: string[];
}

export type RepositoryReport = Pick<Report, 'repo' | 'conflicts' | 'together' | 'rulesFile' | 'cost'> & {
  name?: string;
};

type Part = RepositoryReport & Pick<Report, 'ready' | 'merged' | 'created' | 'proposedRules' | 'warnings'>;

/**
 * `connect` is called only if there are two ready pull requests to try against each other. If that takes longer than
 * `limitMs`, the report goes without it.
 */
export async function morningReport(
  config: GateConfig,
  store: Store,
  worlds: World[],
  since: number,
  connect: () => Promise<GateServices>,
  limitMs?: number,
): Promise<Report> {
  const { items, gate, repo, now, problems, paused, repositories } = statusOf(config, store, worlds);
  const at = (...stages: Stage[]): Entry[] => items.filter(({ stage }) => stages.includes(stage));
  let connecting: Promise<GateServices> | undefined;
  const parts = await Promise.all(
    worlds.map((world) => {
      const own = config.repositories.find(({ scope }) => scope === world.policy.scope) ?? config;
      const connectOwn = async (): Promise<Services> => {
        connecting ??= connect();
        return servicesOf(await connecting, world.policy);
      };
      const entries = items.filter((item) => item.repo === world.policy.repo);
      return partOf(own, store.of(world.policy), world, entries, since, { connect: connectOwn, limitMs });
    }),
  );
  const first = parts[0] as Part;
  const ofAll = <T>(list: (part: Part) => T[]): (T & InRepository)[] =>
    parts.flatMap((part) => list(part).map((one) => ({ ...one, repoName: part.name })));

  return {
    repo,
    repositories:
      repositories &&
      parts.map(({ name, repo, conflicts, together, rulesFile, cost }) => ({
        name,
        repo,
        conflicts,
        together,
        rulesFile,
        cost,
      })),
    machines: worlds[0]?.machines?.map((machine) => workOn(machine, jobsSince(store, since), now)),
    since,
    now,
    warnings: [
      ...problems.map(({ text }) => text),
      !gate.pid && 'The gate is not running, so no work is being done. Start it with `start`',
      paused && 'The orchestrator is paused. Run `resume` to continue',
      ...items.flatMap((item) =>
        item.refused.map((text) => `${nameOf(item)}: ${text.replace(/\.$/, '')}. \`retry\` tries again`),
      ),
      ...parts.flatMap(({ name, warnings }) => warnings.map((text) => (name ? `${name}: ${text}` : text))),
    ].filter((text): text is string => Boolean(text)),
    problems,
    needsYou: NEEDS_PERSON.flatMap((stage) => at(stage)).map((entry) => {
      return { ...entry, question: entry.question ?? entry.reason };
    }),
    ready: parts.flatMap(({ ready }) => ready),
    conflicts: parts.every(({ conflicts }) => conflicts) ? ofAll(({ conflicts }) => conflicts ?? []) : null,
    together: first.together,
    heldBack: items.filter((entry) => isReady(entry) && entry.objections.length > 0),
    drafts: at('draft', 'working', 'stopped').filter((entry) => !isReady(entry)),
    queued: at('queued'),
    merged: parts.flatMap(({ merged }) => merged),
    created: ofAll(({ created }) => created),
    proposedRules: ofAll(({ proposedRules }) => proposedRules),
    rulesFile: first.rulesFile,
    cost: costOf(jobsSince(store, since), now),
  };
}

/** What only makes sense within one repository. */
async function partOf(
  config: Config,
  store: Store,
  world: World,
  items: Entry[],
  since: number,
  { connect, limitMs }: { connect(): Promise<Services>; limitMs?: number },
): Promise<Part> {
  const { now, policy } = world;
  const pulls = new Map<number | null, Pull>(world.remote.pulls.map((pull) => [pull.number, pull]));
  const ready = readyPulls(items, world).map((rank) => {
    return { rank, entry: items.find(({ pr }) => pr === rank.pr) as Entry, pull: pulls.get(rank.pr) as Pull };
  });
  const rules = ownRules(config);
  return {
    ...{ name: policy.repoName, repo: policy.repo },
    ...(await readReady(ready, store, connect, limitMs)),
    together: trialStatus(items, world),
    merged: items.filter(({ stage, pr }) => stage === 'merged' && (pulls.get(pr)?.closedAt ?? 0) >= since),
    created: filedSince(store, since),
    proposedRules: openProposals(ruleProposals.read(store)?.proposals ?? [], rules.text, now),
    rulesFile: rules.file,
    cost: costOf(
      jobsSince(store, since).filter(({ scope }) => scope === store.scope),
      now,
    ),
  };
}

interface Candidate {
  rank: ReadyPull;
  entry: Entry;
  pull: Pull;
}

/** If git cannot tell, that becomes a warning: half a report is still worth having in the morning. */
async function readReady(
  ready: Candidate[],
  store: Store,
  connect: () => Promise<Services>,
  limitMs: number | undefined,
): Promise<Pick<Report, 'ready' | 'conflicts' | 'warnings'>> {
  const warnings: string[] = [];
  const ranks = ready.map(({ rank }) => rank);
  const findConflicts = async (): Promise<Conflict[]> =>
    ready.length < 2 ? [] : conflictsAmong((await connect()).workspace.clone, ranks);
  const finding = limitMs
    ? waitAtMost(limitMs, findConflicts(), `the branches were not fetched and merged within ${duration(limitMs)}`)
    : findConflicts();
  const conflicts = await finding.catch((error) => {
    warnings.push(`Could not look for conflicts: ${messageOf(error)}`);
    return null;
  });
  const rows = mergeOrder(ranks, conflicts ?? []).map((merge): Ready => {
    const { entry, pull } = ready.find((one) => one.pull.number === merge.pr) as (typeof ready)[number];
    return { ...entry, ...merge, ...detailsOfReady(pull, store), size: pull.size };
  });
  return { ready: rows, conflicts, warnings };
}

function detailsOfReady(pull: Pull, store: Store): ReadyDetails {
  const { findings, fixPass, details } = historyOf(pull);
  const { decisions = [], screenshots = [] } = details;
  const whyLeft = (finding: Finding): string =>
    `Finding ${finding.id}: ${finding.response?.reason ?? describeFinding(finding)}`;
  // A fix pass that was never re-checked has only the author's word for what it left.
  const left = fixPass === 'awaits-recheck' ? (details.left ?? []) : findings.filter(stands).map(whyLeft);
  // A marker of format 1 names no file, so the job's activity is searched for its caption, if no other has that.
  const files = screenshotFiles(store, pull.origin.key);
  const fileOf = (caption: string): string | null =>
    screenshots.filter((one) => one.caption === caption).length === 1 ? (files.get(caption) ?? null) : null;
  return {
    findings: findings.map(describeFinding).map(unwrapped),
    left: left.map(unwrapped),
    decisions: decisions.map(unwrapped),
    pictures: screenshots.map((one) => ({ ...one, file: one.file ?? fileOf(one.caption) })),
  };
}

const unwrapped = (text: string): string => text.trim().replace(/\s*\n\s*/g, ' ');

function workOn({ name, state, worktrees }: WorkerMachine, all: JobRow[], now: number): MachineWork {
  const jobs = all.filter(({ machine }) => machine === name);
  const labels = [...new Set(jobs.map(({ job }) => labelOf(subjectOf(job))))];
  return {
    name,
    state,
    labels,
    cost: costOf(jobs, now),
    keptWorktrees: worktrees.flatMap(({ keptAt }) => keptAt ?? []),
  };
}

function costOf(jobs: JobRow[], now: number): Report['cost'] {
  return {
    jobs: jobs.length,
    agentMs: sum(jobs.map(({ startedAt, endedAt }) => (endedAt ?? now) - startedAt)),
    ...totalSpend(jobs),
  };
}
