import type { Priority } from './issue-summary.ts';

/** Well above a night's work, and still within an hour's allowance of requests. */
export const MAX_TASKS = 1_000;
/** Room for the largest plan with several pages of text per task. */
export const MAX_PLAN_BYTES = 8 * 1024 * 1024;
/** Each phase costs at least three requests. */
export const MAX_PHASES = 50;

export interface TaskInput {
  key?: string;
  title: string;
  description?: string;
  priority?: Priority | number;
  labels?: string[];
  assignee?: string;
  dueDate?: string;
  /** Keys of tasks, or existing issues. */
  blockedBy?: string[];
}

export interface PlanInput {
  project: string;
  description?: string;
  team?: string;
  phases: { name: string; tasks: TaskInput[] }[];
}
