import type { LinearDocument } from '@linear/sdk';
import { type Priority, priorityNumber } from './issue-summary.ts';
import { allowedLabelIds, findLabels, readLabels } from './labels.ts';
import { type Planner, prepareDescription } from './planner.ts';
import { findProject } from './projects.ts';
import { withOneRetry } from './requests.ts';
import { findStatus, findUserId, type Team } from './teams-and-users.ts';

/** An issue's fields as a caller gives them, by name. Undefined leaves a field as it is, and null clears it. */
export interface IssueFields {
  title?: string;
  description?: string;
  status?: string;
  labels?: string[];
  priority?: Priority | number;
  assignee?: string | null;
  dueDate?: string | null;
  project?: string | null;
  blockedBy?: string[];
}

/** The fields that Linear's inputs for creating and for updating an issue have in common. */
export type IssueInput = Pick<
  LinearDocument.IssueUpdateInput,
  'title' | 'description' | 'stateId' | 'labelIds' | 'priority' | 'assigneeId' | 'dueDate' | 'projectId'
>;

/** Looks up every name, so that a wrong one is refused before anything is written. */
export async function toIssueInput(
  planner: Planner,
  team: Team,
  fields: IssueFields,
  currentLabelIds: string[] = [],
): Promise<IssueInput> {
  const { title, description, status, labels, priority, assignee, dueDate, project } = fields;
  const chosen = labels && findLabels(team, await readLabels(planner, team), labels, currentLabelIds);
  return {
    title: title && planner.redact(title),
    description: description === undefined ? undefined : prepareDescription(planner, description),
    stateId: status && findStatus(team, status).id,
    labelIds: chosen && allowedLabelIds(planner, chosen, currentLabelIds),
    priority: priorityNumber(priority),
    assigneeId: assignee && (await findUserId(planner, assignee)),
    dueDate,
    projectId: project && (await findProject(planner, project, team)).id,
  };
}

export async function saveIssue({ api }: Planner, id: string, input: IssueInput): Promise<void> {
  await withOneRetry(() => api.sdk.updateIssue(id, input));
}
