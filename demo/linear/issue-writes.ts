import { invalidInput, refuseOtherKeys } from './errors.ts';
import type { Reader } from './fields.ts';
import { hasScope } from './oauth.ts';
import type { Caller, Issue, Label, Team, User, Workspace } from './records.ts';
import { afterDelegation } from './sessions.ts';
import {
  byId,
  checkClientId,
  editIssue,
  findIssue,
  insertIssue,
  labelsOf,
  type NewIssue,
  oneOfEachGroup,
  relate,
  touch,
  unrelate,
} from './workspace.ts';

/** Linear's own limits. */
const MAX_BATCH = 50;
const MAX_TITLE = 255;
const LOWEST_PRIORITY = 4;

const EDITABLE = [
  'title',
  'description',
  'priority',
  'dueDate',
  'stateId',
  'assigneeId',
  'delegateId',
  'projectId',
  'parentId',
  'labelIds',
];

interface Edit {
  title?: string | null;
  description?: string | null;
  priority?: number | null;
  dueDate?: string | null;
  stateId?: string | null;
  assigneeId?: string | null;
  delegateId?: string | null;
  projectId?: string | null;
  parentId?: string | null;
  labelIds?: string[] | null;
  addedLabelIds?: string[];
  removedLabelIds?: string[];
}

type Creation = Edit & { id?: string; teamId: string };
type RelationInput = { id?: string; issueId: string; relatedIssueId: string; type: string };

function toLabels(workspace: Workspace, team: Team, ids: string[]): Label[] {
  const labels = [...new Set(ids)].map((id) => byId(labelsOf(workspace, team), 'IssueLabel', id));
  if (labels.some(({ groupType }) => groupType)) throw invalidInput('A label group cannot be put on an issue.');
  return oneOfEachGroup(labels);
}

function toDelegate(workspace: Workspace, id: string): User {
  const user = byId(workspace.users, 'User', id);
  if (!user.app || !hasScope(workspace, user, 'app:assignable')) throw invalidInput('That user cannot be a delegate.');
  return user;
}

/** Checks an edit and turns its ids into records. It changes nothing, so a refused write leaves no trace. */
function toChanges(workspace: Workspace, team: Team, edit: Edit): Partial<Issue> {
  const { title, description, priority, dueDate, stateId, assigneeId, projectId, parentId, labelIds } = edit;
  if (title !== undefined && (!title?.trim() || title.length > MAX_TITLE)) {
    throw invalidInput('Argument Validation Error', `title must have 1 to ${MAX_TITLE} characters.`);
  }
  if (priority && (priority < 0 || priority > LOWEST_PRIORITY)) throw invalidInput('priority must be 0 to 4.');
  if (dueDate && !/^\d{4}-\d\d-\d\d$/.test(dueDate)) throw invalidInput('dueDate must be a date.');
  const project = projectId ? byId(workspace.projects, 'Project', projectId) : null;
  if (project && !project.teams.includes(team)) throw invalidInput("The project must include the issue's team.");
  return {
    ...(title && { title }),
    ...(description !== undefined && { description }),
    ...(priority !== undefined && { priority: priority ?? 0 }),
    ...(dueDate !== undefined && { dueDate }),
    ...(stateId && { state: byId(team.states, 'WorkflowState', stateId) }),
    ...(assigneeId !== undefined && {
      assignee: assigneeId === null ? null : byId(workspace.users, 'User', assigneeId),
    }),
    ...(edit.delegateId !== undefined && { delegate: edit.delegateId ? toDelegate(workspace, edit.delegateId) : null }),
    ...(projectId !== undefined && { project }),
    ...(parentId !== undefined && { parent: parentId ? findIssue(workspace, parentId) : null }),
    ...(labelIds && { labels: toLabels(workspace, team, labelIds) }),
  };
}

/** Creates all of the issues or none. */
function create({ workspace, viewer }: Caller, inputs: Creation[]): Issue[] {
  const taken = new Set(workspace.ids);
  const checked = inputs.map((input): NewIssue => {
    refuseOtherKeys('IssueCreateInput', input, ['id', 'teamId', ...EDITABLE]);
    checkClientId(taken, 'Issue', input.id);
    if (input.id) taken.add(input.id);
    const team = byId(workspace.teams, 'Team', input.teamId);
    const title = input.title ?? '';
    const { state = team.states[0], ...changes } = toChanges(workspace, team, { ...input, title });
    if (!state) throw invalidInput('The team has no statuses.');
    return { ...changes, id: input.id, team, title, state, creator: viewer };
  });
  const issues = checked.map((issue) => insertIssue(workspace, issue));
  for (const issue of issues) if (issue.delegate) afterDelegation(workspace, issue, viewer);
  return issues;
}

/** Changes all of the issues or none. */
function update({ workspace, viewer }: Caller, ids: string[], edit: Edit): Issue[] {
  refuseOtherKeys('IssueUpdateInput', edit, [...EDITABLE, 'addedLabelIds', 'removedLabelIds']);
  const checked = ids.map((id) => {
    const issue = findIssue(workspace, id);
    const labelIds = [
      ...(edit.labelIds ?? issue.labels.map((label) => label.id)),
      ...(edit.addedLabelIds ?? []),
    ].filter((labelId) => !edit.removedLabelIds?.includes(labelId));
    const changes = toChanges(workspace, issue.team, { ...edit, labelIds });
    for (let above = changes.parent; above; above = above.parent) {
      if (above === issue) throw invalidInput('An issue cannot be a sub-issue of itself.');
    }
    return { issue, changes };
  });
  for (const { issue, changes } of checked) {
    const isDelegated = changes.delegate && changes.delegate !== issue.delegate;
    editIssue(workspace, issue, changes, viewer);
    if (isDelegated) afterDelegation(workspace, issue, viewer);
  }
  return checked.map(({ issue }) => issue);
}

function batch<T>(items: T[]): T[] {
  if (items.length > 0 && items.length <= MAX_BATCH) return items;
  throw invalidInput('Argument Validation Error', `A batch holds 1 to ${MAX_BATCH} issues.`);
}

export const ISSUE_WRITES: Record<string, Reader> = {
  issueCreate: (_, caller, { input }: { input: Creation }) => ({ issue: create(caller, [input])[0] }),
  issueBatchCreate: (_, caller, { input }: { input: { issues: Creation[] } }) => ({
    issues: create(caller, batch(input.issues)),
  }),
  issueUpdate: (_, caller, { id, input }: { id: string; input: Edit }) => ({
    issue: update(caller, [id], input)[0],
  }),
  issueBatchUpdate: (_, caller, { ids, input }: { ids: string[]; input: Edit }) => ({
    issues: update(caller, batch(ids), input),
  }),
  issueArchive(_, { workspace }, { id, trash }: { id: string; trash?: boolean }) {
    const entity = Object.assign(findIssue(workspace, id), { archivedAt: Date.now(), trashed: trash || null });
    touch(entity);
    return { entity };
  },
  issueRelationCreate(_, { workspace }, { input }: { input: RelationInput }) {
    checkClientId(workspace.ids, 'IssueRelation', input.id);
    const pair = {
      issue: findIssue(workspace, input.issueId),
      relatedIssue: findIssue(workspace, input.relatedIssueId),
    };
    return { issueRelation: relate(workspace, { ...pair, type: input.type }, input.id) };
  },
  issueRelationDelete(_, { workspace }, { id }: { id: string }) {
    const relations = workspace.issues.flatMap((issue) => issue.relations);
    unrelate(byId(relations, 'IssueRelation', id));
    return { entityId: id };
  },
};
