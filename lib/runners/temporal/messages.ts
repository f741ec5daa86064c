// What the gate and a machine tell each other. No credential is among it.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Config } from '../../config/config.ts';
import { packageRoot } from '../../config/package-root.ts';
import type { Settings } from '../../config/settings.ts';
import type { Activity } from '../../domain/activity.ts';
import type { Correction, RuleProposals } from '../../domain/corrections.ts';
import type { Order, SavedResult } from '../../domain/job.ts';
import type { MachineDetails, MachineReport } from '../../domain/machines.ts';
import type { SessionReading } from '../../domain/panel.ts';
import type { Overview } from '../../domain/routing.ts';
import type { TicketDetails } from '../../domain/ticket.ts';
import type { Local, Policy } from '../../domain/world.ts';
import type { Repository } from '../../github/connection.ts';
import type { GitHubReading } from '../../github/probe.ts';
import type { Spend } from '../../store/jobs.ts';
import type { Identity } from '../setup.ts';
import type { Encrypted } from './encryption.ts';

/** Raise it when a shape in this file changes. `Presence.version` and the errand `refuse` must never change. */
const PROTOCOL = 1;

/** The jobs ask `plan` again, so a machine must run the gate's very release. */
export const VERSION = `${createRequire(import.meta.url)(join(packageRoot, 'package.json')).version} (protocol ${PROTOCOL})`;

/** Temporal refuses 2 MB. This leaves room for base64. */
export const MAX_PAYLOAD_LENGTH = 1_500_000;

/** Of the ids of workflows. Two instances that share a repository have each their own machines. */
export function idPrefix({ LO_OWNER }: Settings): string {
  return ['linear-orchestrator', LO_OWNER].filter(Boolean).join('-');
}

/** Where a machine is reached. */
export interface Address {
  taskQueue: string;
  publicKey: string;
}

/** The details of a machine's heartbeat. */
export interface Presence extends Address {
  name: string;
  version: string;
  /** Of the activity. A frozen machine can be handed a new attempt, and then sends no heartbeat for it. */
  attempt: number;
  report: MachineReport;
  /** For the gate whose job it had last. */
  forGate?: { gateKey: string; details: Encrypted<MachineDetails> };
}

/** The input of a job's workflow. */
export interface Envelope {
  id: string;
  gateKey: string;
  machineKey: string;
  timeoutMs: number;
  dispatch: Encrypted<Dispatch>;
}

/** The settings that say what a job should do. Those that say how to run things are each machine's own. */
export const GATE_SETTINGS = [
  'LO_TRIGGER',
  'LO_FEEDBACK_LOGINS',
  'LO_SCREENSHOTS',
  'LO_UI_PATHS',
  'LO_MODEL',
  'LO_REVIEW_MODEL',
  'LO_READY_STATUS',
  'LO_ALLOW_BACKLOG',
  'LO_ALLOW_UNASSIGNED',
  'LO_DESK_TOKENS',
] as const satisfies (keyof Settings)[];

/** All that a job would otherwise find in the gate's settings and store. */
export interface Dispatch {
  order: Order;
  scope: string;
  config: Pick<Config, 'name' | 'repo' | 'routing' | 'rules'>;
  settings: Partial<Settings>;
  identity: Pick<Identity, 'board' | 'firstStart'> & Pick<Repository, 'base' | 'formerLogins'>;
  policy: Policy;
  state: GateState;
  known: {
    github?: GitHubReading;
    sessions?: SessionReading;
    overview?: Overview;
    savedResult?: SavedResult;
    deskSummary?: string;
    corrections?: Correction[];
    ruleProposals?: RuleProposals;
  };
}

/** The part of that which can change while the job runs. Its spend leaves out the job's own. */
export interface GateState {
  /** When the gate sent it, so that an older one never replaces it. */
  at: number;
  local: Pick<Local, 'running' | 'records' | 'done' | 'pushBlocks' | 'spentTodayUsd' | 'repliedOn'>;
  task: TicketDetails | null;
}

export interface News {
  state: GateState;
  /** For the job's agent. */
  messages: string[];
}

/** The journal's methods that the gate calls again, with the same arguments, on its own store. */
export const JOURNAL_CALLS = [
  'recordFiled',
  'saveDeskSummary',
  'recordCorrection',
  'saveRuleProposals',
  'saveTrial',
  'saveResult',
  'dropResult',
  'recordObstacle',
  'recordPushBlock',
  'recordFailedServers',
] as const;

/** The same, for the chat's tasks. */
export const TASK_CALLS = ['link', 'say', 'answer', 'react', 'file'] as const;

/** One thing that a job has for the gate. */
export type Entry =
  | { type: 'activity'; activity: Activity }
  | { type: 'screenshot'; file: string; offset: number; base64: string }
  | { type: 'worktree'; dir: string }
  | { type: 'session'; id: string }
  | { type: 'model'; model: string }
  | { type: 'journal'; method: (typeof JOURNAL_CALLS)[number]; args: unknown[] }
  | { type: 'task'; method: (typeof TASK_CALLS)[number]; args: unknown[] };

/** A signal from a job. It can arrive twice: entries are numbered, and the spend is a total. */
export interface Report {
  entries: { id: number; entry: Entry }[];
  spend: Spend;
}

export type Errand =
  | { kind: 'refuse'; reason: string }
  | { kind: 'resume' }
  | { kind: 'clean'; gateKey: string; worktree: Encrypted<{ repo: string; folder: string }> };
