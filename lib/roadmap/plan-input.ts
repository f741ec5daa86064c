import { UsageError } from '../domain/errors.ts';
import { oneLine } from '../text/format.ts';
import type { Priority } from './issue-summary.ts';

/** Far more than a night's work, and still within Linear's hourly rate limit. */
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
  /** One repository's name, or several with commas. */
  repo?: string;
  /** Keys of tasks, or existing issues. */
  blockedBy?: string[];
}

export interface PlanInput {
  project: string;
  description?: string;
  team?: string;
  /** For the tasks that name none. */
  repo?: string;
  phases: { name: string; tasks: TaskInput[] }[];
}

/**
 * Linear blocks issue by issue, so 50 tasks that wait for 50 others take 2,500 relations. Above this limit, only the
 * first task is blocked by the previous phase, and the other tasks are blocked by that one.
 */
const MAX_LINKS_BETWEEN_PHASES = 2_500;
/** Enough to fix in one go, without filling a screen. */
const MAX_PROBLEMS_SHOWN = 10;

export interface OrderedTask extends TaskInput {
  key: string;
  /** Counted from 1. */
  phase: number;
  /** Where the task is in the plan, for messages. */
  location: string;
  /** The task's own blockers, or those that its phase gives it. */
  blockedBy: string[];
}

export interface Order {
  tasks: OrderedTask[];
  notes: string[];
}

export function invalidPlanError(problems: string[]): UsageError {
  const more = problems.length > MAX_PROBLEMS_SHOWN ? [`and ${problems.length - MAX_PROBLEMS_SHOWN} more`] : [];
  const lines = [...problems.slice(0, MAX_PROBLEMS_SHOWN), ...more].map((problem) => `- ${problem}`);
  return new UsageError(['The plan was refused, and nothing was written:', ...lines].join('\n'));
}

/** Assigns each task its key and blockers, or refuses a plan that cannot be worked in order. */
export function orderPlan({ phases }: PlanInput): Order {
  const tasks = phases.flatMap((phase, p) =>
    phase.tasks.map((task, t) => ({
      ...task,
      key: task.key ?? `${phase.name}/${task.title}`,
      phase: p + 1,
      location: `phases[${p}].tasks[${t}]`,
      blockedBy: [...new Set(task.blockedBy)],
    })),
  );
  if (tasks.length > MAX_TASKS) {
    throw invalidPlanError([
      `it has ${tasks.length} tasks, and the limit is ${MAX_TASKS}. Split it into several plans.`,
    ]);
  }
  const byKey = new Map(tasks.toReversed().map((task) => [task.key, task]));
  const problems = [...duplicateKeys(tasks, byKey), ...laterBlockers(tasks, byKey), ...firstCycle(tasks, byKey)];
  if (problems.length > 0) throw invalidPlanError(problems);
  return { tasks, notes: phases.flatMap((_, p) => blockByPreviousPhase(tasks, p + 1)) };
}

function duplicateKeys(tasks: OrderedTask[], byKey: Map<string, OrderedTask>): string[] {
  return tasks.flatMap(({ key, location }) => {
    const first = byKey.get(key)?.location;
    return first === location
      ? []
      : `${location}: duplicate key "${oneLine(key)}", as in ${first}. Give each its own key.`;
  });
}

function laterBlockers(tasks: OrderedTask[], byKey: Map<string, OrderedTask>): string[] {
  return tasks.flatMap(({ blockedBy, phase, location }) =>
    blockedBy
      .filter((key) => (byKey.get(key)?.phase ?? 0) > phase)
      .map(
        (key) =>
          `${location}: its blocker "${oneLine(key)}" is in a later phase, which makes a cycle with the order of phases. Move one of the two.`,
      ),
  );
}

function firstCycle(tasks: OrderedTask[], byKey: Map<string, OrderedTask>): string[] {
  const cleared = new Set<string>();
  const path: string[] = [];
  function search(key: string): string[] | undefined {
    if (cleared.has(key)) return undefined;
    if (path.includes(key)) return [...path.slice(path.indexOf(key)), key];
    path.push(key);
    for (const blocker of byKey.get(key)?.blockedBy ?? []) {
      const cycle = search(blocker);
      if (cycle) return cycle;
    }
    path.pop();
    cleared.add(key);
    return undefined;
  }
  for (const { key } of tasks) {
    const cycle = search(key)?.map((member) => `"${oneLine(member)}"`);
    if (cycle) return [`dependency cycle: ${cycle.join(' is blocked by ')}. Remove one of these blockers.`];
  }
  return [];
}

/** Makes the previous phase block each task without blockers. `[]` counts as none, as models write it by habit. */
function blockByPreviousPhase(tasks: OrderedTask[], phase: number): string[] {
  const before = tasks.filter((task) => task.phase === phase - 1).map((task) => task.key);
  const [first, ...others] = tasks.filter((task) => task.phase === phase && task.blockedBy.length === 0);
  if (!first) return [];
  const tooMany = before.length * (others.length + 1) > MAX_LINKS_BETWEEN_PHASES;
  first.blockedBy = before;
  for (const task of others) task.blockedBy = tooMany ? [first.key] : before;
  if (!tooMany) return [];
  return [
    `Phases ${phase - 1} and ${phase} are too large to link task by task. "${oneLine(first.title)}" waits for all of phase ${phase - 1}, and ${others.length} other tasks wait for it.`,
  ];
}
