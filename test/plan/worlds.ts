import type { TicketComment, UnansweredComment } from '../../lib/domain/comment.ts';
import type { Job } from '../../lib/domain/job.ts';
import type { PostedMarker } from '../../lib/domain/marker.ts';
import type { Check, Pull } from '../../lib/domain/pull.ts';
import type { Ticket } from '../../lib/domain/ticket.ts';
import type { Local, Machine, Policy, Remote, RunningJob, TicketRecord, World } from '../../lib/domain/world.ts';
import { subjectOf } from '../../lib/plan/actions.ts';
import { plan } from '../../lib/plan/plan.ts';
import { FRESH_RECORD } from '../../lib/plan/records.ts';
import { GB } from '../../lib/plan/slots.ts';

export const NOW = Date.UTC(2026, 2, 1);
export const MINUTE = 60_000;
export const HEAD = 'a1b2c3d4e5';

export const REPO = 'acme/shop';

const POLICY: Policy = {
  repo: REPO,
  tiers: [['ada'], ['bob']],
  allowUnassigned: false,
  allowBacklog: false,
  hasReviewColumn: true,
  answer: 'mentions',
  feedbackSince: null,
  deskSince: 0,
  ci: 'required',
  ciGraceMs: 5 * MINUTE,
  runsChecks: false,
  screenshots: 'on',
  hasApp: true,
  screenshotBlocker: null,
  bytesPerAgent: 2.5 * GB,
  maxAgents: 0,
  loadFactor: 0,
  diskFloorBytes: 2 * GB,
  maxOpenPulls: 0,
  stackDepth: 0,
  repliesPerHour: 20,
  botTurns: 3,
  ticketBudgetUsd: 0,
  dailyBudgetUsd: 0,
  usageCeiling: 0.9,
  pollMs: MINUTE,
  notifies: false,
};

export interface Scene extends Partial<Remote> {
  policy?: Partial<Policy>;
  machine?: Partial<Machine>;
  local?: Partial<Local>;
  unreadable?: string;
  machines?: World['machines'];
}

export function world({ policy, machine, local, unreadable, machines, ...remote }: Scene = {}): World {
  const idle = {
    running: [],
    records: {},
    done: [],
    worktrees: [],
    pushBlocks: {},
    paused: false,
    pause: null,
    quota: null,
  };
  return {
    now: NOW,
    policy: { ...POLICY, ...policy },
    machine: { availableBytes: 64 * GB, load: 0, cores: 4, freeDiskBytes: 100 * GB, diskFull: null, ...machine },
    local: { ...idle, spentTodayUsd: 0, repliedOn: [], corrections: { pulls: 0, latestAt: 0, lookedAt: 0 }, ...local },
    remote: { pulls: [], otherPulls: [], bases: [], tickets: [], unanswered: [], skipped: [], warnings: [], ...remote },
    unreadable: unreadable ?? null,
    machines,
  };
}

export const CLAIM = { assignee: 'ada' };
export const person = (id: string) => ({ id, name: id });

/** ENG-n, in Todo, assigned to tier 1. A lower number is older. */
export function ticket(n: number, more: Partial<Ticket> = {}): Ticket {
  return {
    key: `ENG-${n}`,
    label: `ENG-${n}`,
    title: `Ticket ${n}`,
    textDigest: null,
    source: 'linear',
    url: null,
    column: 'Todo',
    columnKind: 'ready',
    assignee: person('ada'),
    priority: 0,
    createdAt: n,
    archived: false,
    blockedBy: [],
    claim: null,
    ...more,
  };
}

export function mark(kind: PostedMarker['kind'], more: object = {}): PostedMarker {
  const defaults = { id: kind, createdAt: NOW - 120 * MINUTE, text: '', head: HEAD, draftToggles: 0, acks: [] };
  return { kind, ...defaults, ...more } as PostedMarker;
}

export function check(state: Check['state'], more: Partial<Check> = {}): Check {
  return { identity: more.name ?? 'test', name: 'test', order: 1, state, ...more };
}

export const WORK = mark('work', { head: HEAD });
export const REVIEWED = [WORK, mark('review', { head: HEAD, findings: 0 })];
export const PROMOTED = [...REVIEWED, mark('ready', { draftToggles: 0 })];

/** A draft with nothing against it: #n, for ENG-n. */
export function draft(more: Partial<Pull> = {}): Pull {
  const { number = 1 } = more;
  return {
    repo: REPO,
    base: 'main',
    number,
    nodeId: `node-${number}`,
    url: `https://github.example/pull/${number}`,
    title: `ENG-${number}: Ticket ${number}`,
    origin: { key: `ENG-${number}`, label: `ENG-${number}`, assignee: 'ada', since: 1_000 },
    state: 'open',
    isDraft: true,
    draftToggles: 0,
    branch: `ada/eng-${number}`,
    head: HEAD,
    commits: [HEAD],
    markedReady: null,
    changeRequests: [],
    headSeenAt: NOW - 60 * MINUTE,
    createdAt: number,
    closedAt: null,
    mergeable: 'yes',
    checks: [check('passed')],
    requiredChecks: [],
    size: { files: 1, added: 1, removed: 0 },
    markers: REVIEWED,
    unanswered: [],
    skipped: [],
    checklist: null,
    unreadable: null,
    ...more,
  };
}

export const ready = (more: Partial<Pull> = {}) =>
  draft({ isDraft: false, draftToggles: 1, markers: PROMOTED, ...more });

export function note(id = 'n1', more: Partial<UnansweredComment> = {}): UnansweredComment {
  const rest = { cut: false, url: null, target: id, thread: null };
  return { id, author: 'mate', body: 'Why?', createdAt: NOW - MINUTE, place: 'conversation', ...rest, ...more };
}

export function ticketNote(n: number, more: Partial<TicketComment> = {}): TicketComment {
  return { ...note(`t${n}`), place: 'ticket-comment', key: `ENG-${n}`, label: `ENG-${n}`, hasTrigger: false, ...more };
}

export function job(kind: Job['kind'], n = 1, pr: number | null = n): Job {
  return { kind, repo: REPO, key: `ENG-${n}`, label: `ENG-${n}`, pr } as Job;
}

export function running(job: Job, more: Partial<RunningJob> = {}): RunningJob {
  return { id: `job-${subjectOf(job).key}`, job, startedAt: NOW - 10 * MINUTE, rssBytes: 0, stopping: false, ...more };
}

/** The store's record of ENG-1. */
export const recorded = (more: Partial<TicketRecord>) => ({ records: { 'ENG-1': { ...FRESH_RECORD, ...more } } });

/** What the plan does, in short, leaving out the routine chores of checklists and reactions. */
export function moves(scene: Scene): string[] {
  const { jobs, chores } = plan(world(scene));
  return [...jobs, ...chores]
    .filter(({ kind }) => kind !== 'describe' && kind !== 'see')
    .map((action) => ('cause' in action ? `${action.kind} ${action.cause}` : action.kind));
}

export const started = (scene: Scene) => plan(world(scene)).jobs.map((one) => subjectOf(one).label);
export const reason = (scene: Scene) => plan(world(scene)).items[0]?.reason;

export const NO_RULES = {
  ...{ signatures: false, linearHistory: false, forbidsCreation: false, forbidsUpdates: false },
  ...{ messages: [], emails: [], names: [] },
};
