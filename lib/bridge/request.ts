import type { z } from 'zod';
import type { Activity } from '../domain/activity.ts';
import type { Spend } from './spend.ts';

export interface TurnRequest<T> {
  bin: string;
  cwd: string;
  /** The whole environment. Only variables that configure the CLI are added. */
  env: Record<string, string>;
  /** Where the turn's private files go. They keep secrets off the command line, and are deleted afterwards. */
  tempDir: string;
  /** `costUsd` is the `sessionCostUsd` of its last turn. */
  session: { id: string; resume: boolean; costUsd?: number };
  model: string;
  /** Appended to the system prompt, on a resume too. */
  rules: string;
  prompt: string;
  /** Must describe an object: the API refuses a union at the top. */
  result: z.ZodType<T>;
  access: Access;
  /** The operator's additions. They cannot give editing tools to a turn that only reads. */
  tools: { allowed: string[]; disallowed: string[]; permissionMode: string };
  /** Folders besides `cwd` that file tools may read. */
  readableDirs: string[];
  /** The only servers that load. All their tools are allowed. */
  mcpServers: Record<string, object>;
  /** Folders of `<name>/SKILL.md`. If two skills have the same name, the first wins. */
  skillDirs: string[];
  subagents: Record<string, { description: string; prompt: string }>;
  sandbox?: Sandbox;
  /** Paths that file tools may never read, sandbox or not. None may contain `cwd`. */
  denyRead: string[];
  limits: Limits;
  /** Stops the turn at once. The session can be resumed. */
  signal: AbortSignal;
  /** Polled for as long as the session can take a message. Each text is sent to the agent. */
  inbox?: () => string[];
  /** Polled while the agent works. False ends the turn, unless its result is being handed in. */
  mayKeepSpending?: () => boolean;
  /** Called with the turn's spend so far, whenever its cost changes. */
  onSpend?: (spend: Spend) => void;
  /** A reply was past the subscription's limit, and is billed as extra usage. That limit resets at `until`. */
  onExtraUsage?: (until: number | undefined) => void;
  onActivity(activity: Activity): void;
  onStart(started: { failedServers: string[] }): void;
  onQuota(quota: Quota): void;
}

/**
 * - `edit`: any command, file tools within `cwd`, subagents.
 * - `read`: any command, so that a reviewer can run the tests, but no editing tools.
 * - `inspect`: reading tools, and only commands that change nothing, such as `git log`.
 */
export type Access = 'edit' | 'read' | 'inspect';

export interface Sandbox {
  denyRead: string[];
  allowRead: string[];
  allowWrite: string[];
  allowedDomains: string[];
}

export interface Limits {
  silenceMs: number;
  totalMs: number;
  /** For a command that the agent gives no time limit of its own. */
  commandMs: number;
  maxBudgetUsd?: number;
}

export interface Quota {
  /** The share of the subscription's weekly window, from 0 to 1. */
  weeklyUsed: number;
  /** In milliseconds since the epoch. */
  resetsAt: number;
}
