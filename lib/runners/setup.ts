import type { Config, GateConfig } from '../config/config.ts';
import type { Policy } from '../domain/world.ts';
import type { Installation } from '../github/app.ts';
import { fullName, type Repository } from '../github/connection.ts';
import { GB } from '../plan/slots.ts';
import type { Board } from '../trackers/linear/board.ts';
import type { Committer } from '../workspace/git.ts';
import type { SigningSettings } from '../workspace/signing.ts';

/** The accounts, ids and programs that the settings name. They are looked up once, at start. */
export interface Identity {
  /** A person's token. An App has `installation` instead, and asks for tokens as it needs them. */
  githubToken?: string;
  installation?: Installation;
  repository: Repository;
  /** Null when it runs on GitHub alone. */
  board: Board | null;
  committer: Committer;
  /** The proxy and the certificates of the user's own git. A gate of an earlier release passes none. */
  gitNetwork?: Record<string, string>;
  signing?: SigningSettings;
  browser: string | null;
  firstStart: number;
}

/** One repository's. Each worker is passed it as plain data, so that an edit to the .env changes no running process. */
export interface Setup {
  config: Config;
  identity: Identity;
}

/** What the gate is passed. It has an identity for each of the config's repositories, or the reason why there is none. */
export interface GateSetup {
  config: GateConfig;
  identities: (Identity | { problem: string })[];
}

/** With several repositories, what tells this one's world from the others. */
export function namesOf({ routing, name, scope }: Config): Pick<Policy, 'repoName' | 'scope'> {
  return { scope, ...(routing && { repoName: name }) };
}

/** False for a gate whose jobs all run on machines that have joined it. */
export function runsJobs({ settings, isWorker }: Config): boolean {
  return !settings.LO_TEMPORAL_ADDRESS || isWorker === true;
}

export function policyOf(setup: Setup): Policy {
  const { settings } = setup.config;
  const { board, firstStart, repository } = setup.identity;
  return {
    repo: fullName(repository),
    ...namesOf(setup.config),
    login: repository.login,
    linearUser: board?.me,
    machineWaitMs: settings.LO_MACHINE_WAIT_MINUTES * 60_000,
    maxRepoAgents: settings.LO_REPO_MAX_AGENTS,
    tiers: board?.tiers ?? [],
    allowUnassigned: settings.LO_ALLOW_UNASSIGNED,
    allowBacklog: settings.LO_ALLOW_BACKLOG,
    hasReviewColumn: Object.values(board?.moves ?? {}).some(({ review }) => review),
    answer: settings.LO_ANSWER,
    feedbackSince: settings.LO_FEEDBACK_SINCE ?? null,
    deskSince: settings.LO_FEEDBACK_SINCE ?? firstStart,
    ci: settings.LO_CI,
    ciGraceMs: settings.LO_CI_GRACE_SECONDS * 1000,
    runsChecks: settings.LO_CHECK_COMMAND !== 'off',
    screenshots: settings.LO_SCREENSHOTS,
    hasApp: hasApp(setup.config),
    screenshotBlocker: screenshotBlocker(setup),
    bytesPerAgent: settings.LO_RAM_PER_AGENT * GB,
    maxAgents: settings.LO_MAX_AGENTS,
    loadFactor: settings.LO_LOAD_FACTOR,
    diskFloorBytes: settings.LO_DISK_FLOOR * GB,
    maxOpenPulls: settings.LO_MAX_OPEN_PRS,
    stackDepth: settings.LO_STACK_DEPTH,
    repliesPerHour: settings.LO_REPLIES_PER_HOUR,
    botTurns: settings.LO_BOT_TURNS,
    ticketBudgetUsd: settings.LO_TICKET_BUDGET_USD,
    dailyBudgetUsd: settings.LO_DAILY_BUDGET_USD,
    usageCeiling: settings.LO_USAGE_CEILING,
    pollMs: settings.LO_POLL_SECONDS * 1000,
    reviewers: settings.LO_REVIEWERS,
    notifies: settings.LO_NOTIFY_COMMAND !== undefined,
  };
}

const hasApp = ({ settings }: Config): boolean => Boolean(settings.LO_APP_COMMAND || settings.LO_APP_COMPOSE);

function screenshotBlocker({ config, identity }: Setup): string | null {
  const waiver = 'or waive screenshots with LO_SCREENSHOTS=off';
  if (!hasApp(config)) return `no app is configured: set LO_APP_COMMAND or LO_APP_COMPOSE, ${waiver}`;
  // Other machines say for themselves whether they have a browser.
  return identity.browser || !runsJobs(config)
    ? null
    : `no browser was found: install Chrome or Chromium, set LO_BROWSER, ${waiver}`;
}
