import { UsageError } from '../domain/errors.ts';
import { oneLine } from '../text/format.ts';
import { MAX_TASKS, type PlanInput, type TaskInput } from './plan-input.ts';

/**
 * Linear has no barrier: 50 tasks that each wait for 50 others take 2,500 relations, and 250 that wait for 250 would
 * take 62,500. Beyond this many, one task waits for the phase before, and the others wait for that one.
 */
const MAX_LINKS_BETWEEN_PHASES = 2_500;
/** Enough to mend in one go, without filling a screen. */
const MAX_PROBLEMS_SHOWN = 10;

export interface OrderedTask extends TaskInput {
  key: string;
  /** Counted from 1. */
  phase: number;
  /** Where the task is in the plan, for messages. */
  place: string;
  /** The task's own blockers, or those that its phase gives it. */
  blockedBy: string[];
}

export interface Order {
  tasks: OrderedTask[];
  notes: string[];
}

export function refusePlan(problems: string[]): UsageError {
  const more = problems.length > MAX_PROBLEMS_SHOWN ? [`and ${problems.length - MAX_PROBLEMS_SHOWN} more`] : [];
  const lines = [...problems.slice(0, MAX_PROBLEMS_SHOWN), ...more].map((problem) => `- ${problem}`);
  return new UsageError(['The plan was refused, and nothing was written:', ...lines].join('\n'));
}

/** Gives every task its key and blockers, or refuses a plan that cannot be worked in order. */
export function orderPlan({ phases }: PlanInput): Order {
  const tasks = phases.flatMap((phase, p) =>
    phase.tasks.map((task, t) => ({
      ...task,
      key: task.key ?? `${phase.name}/${task.title}`,
      phase: p + 1,
      place: `phases[${p}].tasks[${t}]`,
      blockedBy: [...new Set(task.blockedBy)],
    })),
  );
  if (tasks.length > MAX_TASKS) {
    throw refusePlan([`it has ${tasks.length} tasks, and the limit is ${MAX_TASKS}. Split it into several plans.`]);
  }
  const byKey = new Map(tasks.toReversed().map((task) => [task.key, task]));
  const problems = [...duplicateKeys(tasks, byKey), ...laterBlockers(tasks, byKey), ...firstCycle(tasks, byKey)];
  if (problems.length > 0) throw refusePlan(problems);
  return { tasks, notes: phases.flatMap((_, p) => chainToPhaseBefore(tasks, p + 1)) };
}

function duplicateKeys(tasks: OrderedTask[], byKey: Map<string, OrderedTask>): string[] {
  return tasks.flatMap(({ key, place }) => {
    const first = byKey.get(key)?.place;
    return first === place ? [] : `${place}: duplicate key "${oneLine(key)}", as in ${first}. Give each its own key.`;
  });
}

function laterBlockers(tasks: OrderedTask[], byKey: Map<string, OrderedTask>): string[] {
  return tasks.flatMap(({ blockedBy, phase, place }) =>
    blockedBy
      .filter((key) => (byKey.get(key)?.phase ?? 0) > phase)
      .map(
        (key) =>
          `${place}: its blocker "${oneLine(key)}" is in a later phase, which makes a cycle with the order of phases. Move one of the two.`,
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

/** Blocks the phase's tasks that name no blockers. An empty list names none: models write one by habit. */
function chainToPhaseBefore(tasks: OrderedTask[], phase: number): string[] {
  const before = tasks.filter((task) => task.phase === phase - 1).map((task) => task.key);
  const [lead, ...others] = tasks.filter((task) => task.phase === phase && task.blockedBy.length === 0);
  if (!lead) return [];
  const tooMany = before.length * (others.length + 1) > MAX_LINKS_BETWEEN_PHASES;
  lead.blockedBy = before;
  for (const task of others) task.blockedBy = tooMany ? [lead.key] : before;
  if (!tooMany) return [];
  return [
    `Phases ${phase - 1} and ${phase} are too large to link task by task. "${oneLine(lead.title)}" waits for all of phase ${phase - 1}, and ${others.length} other tasks wait for it.`,
  ];
}
