import { UsageError } from '../domain/errors.ts';
import { oneLine } from '../text/format.ts';
import { derivedId } from '../trackers/linear/linear.ts';
import type { IssueInput } from './issue-fields.ts';
import { lookUpIssues } from './issue-refs.ts';
import { priorityNumber } from './issue-summary.ts';
import { allowedLabelIds, findLabels, type Label, phaseLabelName } from './labels.ts';
import type { PlanInput } from './plan-input.ts';
import { type Order, type OrderedTask, refusePlan } from './plan-order.ts';
import { outgoingDescription, type Planner } from './planner.ts';
import { type ProjectInput, projectIdFor } from './projects.ts';
import { findStatus, firstStatus, holdingStatus, type Team } from './teams.ts';
import { findUserId } from './users.ts';

export interface Place {
  stateId: string;
  assigneeId: string | null;
}

export interface PlannedTicket {
  /** Derived from the team, the project's name and the task's key, so that a task can become a ticket only once. */
  id: string;
  key: string;
  fields: IssueInput & { title: string };
  blockerIds: string[];
  /** Where a call that does not queue leaves it. */
  unqueued: Place;
  /** Where this call leaves it. */
  target: Place;
}

export interface PlannedPhase {
  number: number;
  name: string;
  label: string;
  tickets: PlannedTicket[];
}

/** A plan with every name looked up: what the board should hold. */
export interface Blueprint {
  team: Team;
  project: ProjectInput;
  /** Where a ticket waits until its blockers exist. */
  holding: Place;
  phases: PlannedPhase[];
}

export interface Draft {
  input: PlanInput;
  order: Order;
  team: Team;
  labels: Label[];
  queue: boolean;
}

/** Reads only. It refuses the plan with every name in it that Linear does not know. */
export async function drawBlueprint(
  planner: Planner,
  { input, order, team, labels, queue }: Draft,
): Promise<Blueprint> {
  const queued = queue ? queuePlace(planner, team) : undefined;
  const backlog = firstStatus(team, 'backlog');
  const ticketId = (key: string): string => derivedId('task', projectIdFor(team, input.project), key);
  const ids = new Map(order.tasks.map(({ key }) => [key, ticketId(key)]));
  const outsiders = order.tasks.flatMap((task) => task.blockedBy).filter((key) => !ids.has(key));
  const existing = await lookUpIssues(planner, outsiders);
  const userIds = new Map<string, Promise<string>>();

  function blockerId(reference: string): string {
    const id = ids.get(reference) ?? existing.get(reference)?.id;
    if (id) return id;
    throw new UsageError(`its blocker "${oneLine(reference)}" is neither the key of a task nor an existing issue.`);
  }

  async function toTicket(task: OrderedTask): Promise<PlannedTicket> {
    const { key, assignee } = task;
    if (assignee && !userIds.has(assignee)) userIds.set(assignee, findUserId(planner, assignee));
    const unqueued = { stateId: backlog.id, assigneeId: (await userIds.get(assignee ?? '')) ?? null };
    const fields = {
      title: planner.outgoing(task.title),
      description: outgoingDescription(planner, task.description ?? ''),
      priority: priorityNumber(task.priority),
      labelIds: allowedLabelIds(planner, findLabels(team, labels, task.labels ?? [])),
      dueDate: task.dueDate,
    };
    const target = queued ? { ...queued, assigneeId: unqueued.assigneeId ?? queued.assigneeId } : unqueued;
    return { id: ticketId(key), key, fields, blockerIds: task.blockedBy.map(blockerId), unqueued, target };
  }

  const phases = input.phases.map(({ name }, index): PlannedPhase => {
    const phase = { number: index + 1, name };
    return { ...phase, label: phaseLabelName(planner, phase), tickets: [] };
  });
  const problems: string[] = [];
  for (const task of order.tasks) {
    try {
      phases[task.phase - 1]?.tickets.push(await toTicket(task));
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      problems.push(`${task.place}: ${error.message}`);
    }
  }
  if (problems.length > 0) throw refusePlan(problems);
  const project = { name: input.project, description: input.description };
  return { team, project, holding: { stateId: holdingStatus(planner, team).id, assigneeId: null }, phases };
}

function queuePlace({ defaults }: Planner, team: Team): Place {
  if (!defaults.tier1UserId) throw new UsageError('Queued tickets go to tier 1, but LO_TIER1 is not set.');
  return { stateId: findStatus(team, defaults.readyStatus, 'LO_READY_STATUS').id, assigneeId: defaults.tier1UserId };
}
