import { randomUUID } from 'node:crypto';
import { invalidInput, notFound } from './errors.ts';
import type { Attachment, Comment, Entity, Issue, Label, Relation, State, Team, User, Workspace } from './records.ts';

const UUID_V4 = /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/i;
const PROJECT_STATUSES = { backlog: 'Backlog', planned: 'Planned', started: 'In Progress', completed: 'Completed' };
/** Linear shortens the title in a branch name; the exact length is not documented. */
const BRANCH_TITLE_LENGTH = 60;

export function emptyWorkspace(): Workspace {
  const workspace: Workspace = {
    organization: { id: randomUUID(), name: 'Acme', urlKey: 'acme' },
    ids: new Set(),
    users: [],
    teams: [],
    labels: [],
    projectStatuses: [],
    projects: [],
    issues: [],
    comments: [],
    apps: [],
    sessions: [],
    uploads: new Map(),
  };
  for (const [type, name] of Object.entries(PROJECT_STATUSES)) {
    workspace.projectStatuses.push({ ...newEntity(workspace), type, name });
  }
  return workspace;
}

export function checkClientId(taken: Set<string>, type: string, id: string | null | undefined): void {
  if (id === undefined || id === null) return;
  if (!UUID_V4.test(id)) throw invalidInput('Argument Validation Error', 'id must be a UUID.');
  if (taken.has(id))
    throw invalidInput(`conflict on insert of ${type}`, `Entity ${type} with id ${id} already exists.`);
}

export function newEntity(workspace: Workspace, given: { id?: string | null; createdAt?: number } = {}): Entity {
  const id = given.id ?? randomUUID();
  const createdAt = given.createdAt ?? Date.now();
  workspace.ids.add(id);
  return { id, serial: workspace.ids.size, createdAt, updatedAt: createdAt, archivedAt: null };
}

/** A change always moves `updatedAt`, even within the millisecond of the one before. */
export function touch(entity: Entity): void {
  entity.updatedAt = Math.max(Date.now(), entity.updatedAt + 1);
}

export function byId<T extends Entity>(records: T[], type: string, id: string): T {
  const found = records.find((record) => record.id === id);
  if (!found) throw notFound(type);
  return found;
}

export function findIssue(workspace: Workspace, reference: string): Issue {
  const identifier = reference.toUpperCase();
  const found = workspace.issues.find((issue) => issue.id === reference || issue.identifier === identifier);
  if (!found) throw notFound('Issue');
  return found;
}

export function labelsOf(workspace: Workspace, team: Team): Label[] {
  return workspace.labels.filter((label) => label.team === null || label.team === team);
}

export function oneOfEachGroup(labels: Label[]): Label[] {
  const groups = labels.flatMap(({ parent }) => (parent?.groupType === 'singleSelect' ? [parent] : []));
  if (new Set(groups).size < groups.length) throw invalidInput('An issue can have only one label of a group.');
  return labels;
}

export function attachmentsIn(workspace: Workspace): Attachment[] {
  return workspace.issues.flatMap((issue) => issue.attachments);
}

export function slug(text: string): string {
  return (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join('-');
}

export type NewIssue = Partial<Issue> & { team: Team; state: State; title: string };

export function insertIssue(workspace: Workspace, given: NewIssue): Issue {
  const number = ++given.team.issueCount;
  const identifier = `${given.team.key}-${number}`;
  const issue: Issue = {
    number,
    identifier,
    branchName: slug(`${identifier} ${given.title.slice(0, BRANCH_TITLE_LENGTH)}`),
    description: null,
    priority: 0,
    dueDate: null,
    trashed: null,
    assignee: null,
    delegate: null,
    creator: null,
    botActor: null,
    externalUser: null,
    project: null,
    parent: null,
    labels: [],
    relations: [],
    inverseRelations: [],
    comments: [],
    attachments: [],
    history: [],
    reactions: [],
    contentId: randomUUID(),
    ...given,
    ...newEntity(workspace, given),
    archivedAt: given.archivedAt ?? null,
  };
  workspace.issues.push(issue);
  return issue;
}

/** With no actor, the change is an automation's. */
export function editIssue(workspace: Workspace, issue: Issue, changes: Partial<Issue>, actor: User | null): void {
  const { title = issue.title, description = issue.description, labels = [], delegate = issue.delegate } = changes;
  const added = labels.filter((label) => !issue.labels.includes(label));
  const [isRenamed, isRewritten] = [title !== issue.title, description !== issue.description];
  issue.history.push({
    ...newEntity(workspace),
    actor,
    botActor: null,
    addedLabels: added.length > 0 ? added : null,
    fromTitle: isRenamed ? issue.title : null,
    toTitle: isRenamed ? title : null,
    updatedDescription: isRewritten || null,
    descriptionUpdatedBy: isRewritten && actor ? [actor] : null,
    fromDelegate: delegate === issue.delegate ? null : issue.delegate,
    toDelegate: delegate === issue.delegate ? null : delegate,
  });
  touch(Object.assign(issue, changes));
}

/** A thread on selected text belongs to the description, and not to the issue. */
export function isOnDescription(comment: Comment): boolean {
  return (comment.parent ?? comment).quotedText !== null;
}

/** Whether a comment moves its issue's `updatedAt` is not documented. Here it does not, so nothing can rely on it. */
export function insertComment(
  workspace: Workspace,
  given: Partial<Comment> & Pick<Comment, 'issue' | 'body'>,
): Comment {
  if (given.parent && (given.parent.parent || given.parent.issue !== given.issue)) {
    throw invalidInput('incorrect parent', 'Parent comment must be a top level comment of the same issue.');
  }
  const blank = { user: null, botActor: null, externalUser: null, parent: null, editedAt: null, reactions: [] };
  const comment: Comment = { ...blank, quotedText: null, ...given, ...newEntity(workspace, given) };
  workspace.comments.push(comment);
  comment.issue.comments.push(comment);
  return comment;
}

/** A pair of issues has one relation: an identical one is reused, and any other is replaced. */
export function relate(workspace: Workspace, given: Omit<Relation, keyof Entity>, id?: string): Relation {
  const { issue, relatedIssue, type } = given;
  if (issue === relatedIssue) throw invalidInput('An issue cannot be related to itself.');
  const forward = issue.relations.find((relation) => relation.relatedIssue === relatedIssue);
  if (forward?.type === type) return forward;
  const conflicting = forward ?? issue.inverseRelations.find((relation) => relation.issue === relatedIssue);
  if (conflicting) unrelate(conflicting);
  const relation = { ...given, ...newEntity(workspace, { id }) };
  issue.relations.push(relation);
  relatedIssue.inverseRelations.push(relation);
  return relation;
}

export function unrelate(relation: Relation): void {
  const { issue, relatedIssue } = relation;
  issue.relations = issue.relations.filter((other) => other !== relation);
  relatedIssue.inverseRelations = relatedIssue.inverseRelations.filter((other) => other !== relation);
}
