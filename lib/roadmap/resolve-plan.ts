import { findRepository } from '../config/repositories.ts';
import { UsageError } from '../domain/errors.ts';
import { withoutRepositoryLines } from '../plan/routing.ts';
import { oneLine } from '../text/format.ts';
import { paragraphs } from '../text/markdown.ts';
import { namesIn } from '../trackers/linear/board.ts';
import { derivedId } from '../trackers/linear/linear.ts';
import type { IssueInput } from './issue-fields.ts';
import { lookUpIssues } from './issue-refs.ts';
import { priorityNumber } from './issue-summary.ts';
import { allowedLabelIds, findLabels, type Label, phaseLabelName } from './labels.ts';
import { sameName } from './names.ts';
import { invalidPlanError, type Order, type OrderedTask, type PlanInput } from './plan-input.ts';
import { type Planner, prepareDescription } from './planner.ts';
import { type ProjectInput, projectIdFor } from './projects.ts';
import { findStatus, findUserId, firstStatus, initialStatus, type Team } from './teams-and-users.ts';

export interface Placement {
  stateId: string;
  assigneeId: string | null;
}

export interface PlannedTicket {
  /** Derived from the team, the project's name and the task's key, so that a task can become a ticket only once. */
  id: string;
  key: string;
  fields: IssueInput & { title: string };
  blockerIds: string[];
  /** Its status and assignee if the plan is not queued. */
  unqueued: Placement;
  /** Its status and assignee after this call. */
  target: Placement;
}

export interface PlannedPhase {
  number: number;
  name: string;
  label: string;
  tickets: PlannedTicket[];
}

/** A plan whose names have been resolved to Linear's ids. */
export interface ResolvedPlan {
  team: Team;
  project: ProjectInput;
  /** The status and assignee that a ticket has until its blockers are linked. */
  initial: Placement;
  phases: PlannedPhase[];
}

export interface PlanToResolve {
  input: PlanInput;
  order: Order;
  team: Team;
  labels: Label[];
  queue: boolean;
}

/** Writes nothing. Throws one error that lists every task with a name that Linear does not know. */
export async function resolvePlan(
  planner: Planner,
  { input, order, team, labels, queue }: PlanToResolve,
): Promise<ResolvedPlan> {
  const queued = queue ? queuedPlacement(planner, team) : undefined;
  const backlog = firstStatus(team, 'backlog');
  const ticketId = (key: string): string => derivedId('task', projectIdFor(team, input.project), key);
  const ids = new Map(order.tasks.map(({ key }) => [key, ticketId(key)]));
  const externalBlockers = order.tasks.flatMap((task) => task.blockedBy).filter((key) => !ids.has(key));
  const externalIssues = await lookUpIssues(planner, externalBlockers);
  const userIds = new Map<string, Promise<string>>();

  function blockerId(reference: string): string {
    const id = ids.get(reference) ?? externalIssues.get(reference)?.id;
    if (id) return id;
    throw new UsageError(`its blocker "${oneLine(reference)}" is neither the key of a task nor an existing issue.`);
  }

  async function toTicket(task: OrderedTask): Promise<PlannedTicket> {
    const { key, assignee } = task;
    if (assignee && !userIds.has(assignee)) userIds.set(assignee, findUserId(planner, assignee));
    const unqueued = { stateId: backlog.id, assigneeId: (await userIds.get(assignee ?? '')) ?? null };
    const fields = {
      title: planner.redact(task.title),
      description: prepareDescription(
        planner,
        withRepositoryLine(planner, task.description ?? '', task.repo ?? input.repo),
      ),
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
      problems.push(`${task.location}: ${error.message}`);
    }
  }
  if (problems.length > 0) throw invalidPlanError(problems);
  const project = { name: input.project, description: input.description };
  return { team, project, initial: { stateId: initialStatus(planner, team).id, assigneeId: null }, phases };
}

/** The line is how a ticket names its repository. A name that this gate does not serve is refused. */
function withRepositoryLine({ repositories }: Planner, description: string, wanted: string | undefined): string {
  if (wanted === undefined) return description;
  const names = wanted
    .split(',')
    .map((one) => (repositories ? findRepository(repositories, one, 'its repo').name : one.trim()));
  return paragraphs(withoutRepositoryLines(description), `repo: ${names.join(', ')}`);
}

function queuedPlacement({ defaults }: Planner, team: Team): Placement {
  if (!defaults.tier1UserId) throw new UsageError('Queued tickets go to tier 1, but LO_TIER1 is not set.');
  const ready = namesIn(defaults.readyStatus).find((one) => team.statuses.some(({ name }) => sameName(name, one)));
  return {
    stateId: findStatus(team, ready ?? defaults.readyStatus, 'LO_READY_STATUS').id,
    assigneeId: defaults.tier1UserId,
  };
}
