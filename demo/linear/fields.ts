import { invalidInput } from './errors.ts';
import { appOf, hasScope } from './oauth.ts';
import type { Activity, Caller, Comment, Issue, Label, Project, Session, Team, User } from './records.ts';
import { attachmentsIn, byId, findIssue, isOnDescription, labelsOf, slug } from './workspace.ts';

/** Reads one field. A connection returns all of its records; filtering and paging come afterwards. */
export type Reader = (source: never, caller: Caller, args: never) => unknown;

const CLOSED_STATES = ['completed', 'canceled', 'duplicate'];
const ENTITY = 'id createdAt updatedAt archivedAt';

function stored(names: string): Record<string, Reader> {
  return Object.fromEntries(names.split(' ').map((name) => [name, (source: Record<string, unknown>) => source[name]]));
}

function link({ workspace }: Caller, path: string): string {
  return `https://linear.app/${workspace.organization.urlKey}/${path}`;
}

function issueUrl(issue: Issue, caller: Caller): string {
  return link(caller, `issue/${issue.identifier}/${encodeURIComponent(slug(issue.title))}`);
}

function isOpen(issue: Issue): boolean {
  return !CLOSED_STATES.includes(issue.state.type);
}

const lists: Record<string, Reader> = {
  teams: (_, { workspace }) => workspace.teams,
  users: (_, { workspace }, args: { includeDisabled?: boolean }) =>
    workspace.users.filter((user) => user.active || args.includeDisabled),
};

/** Every field that the stand-in can read, by type. Asking for another one is an error. */
export const FIELDS: Record<string, Record<string, Reader>> = {
  Query: {
    ...lists,
    viewer: (_, { viewer }) => viewer,
    organization: (_, { workspace }) => workspace.organization,
    user: (_, { workspace }, { id }: { id: string }) => byId(workspace.users, 'User', id),
    team: (_, { workspace }, { id }: { id: string }) =>
      workspace.teams.find((team) => team.key === id) ?? byId(workspace.teams, 'Team', id),
    workflowStates: (_, { workspace }) => workspace.teams.flatMap((team) => team.states),
    issueLabels: (_, { workspace }) => workspace.labels,
    projectStatuses: (_, { workspace }) => workspace.projectStatuses,
    projects: (_, { workspace }) => workspace.projects,
    project: (_, { workspace }, { id }: { id: string }) => byId(workspace.projects, 'Project', id),
    issues: (_, { workspace }) => workspace.issues,
    issue: (_, { workspace }, { id }: { id: string }) => findIssue(workspace, id),
    comments: (_, { workspace }) => workspace.comments,
    comment: (_, { workspace }, { id }: { id?: string }) => {
      if (!id) throw invalidInput('A comment is looked up by its id.');
      return byId(workspace.comments, 'Comment', id);
    },
    agentSessions: (_, { workspace }) => workspace.sessions,
    agentActivities: (_, { workspace }) => workspace.sessions.flatMap(({ activities }) => activities),
    attachments: (_, { workspace }) => attachmentsIn(workspace),
    attachment: (_, { workspace }, { id }: { id: string }) => byId(attachmentsIn(workspace), 'Attachment', id),
  },
  Organization: {
    ...stored('id name urlKey'),
    ...lists,
    projectStatuses: (_, { workspace }) => workspace.projectStatuses,
  },
  User: {
    ...stored(`${ENTITY} name displayName email active guest app gitHubUserId`),
    url: (user: User, caller) => link(caller, `profiles/${user.displayName}`),
    isAssignable: (user: User, { workspace }) => hasScope(workspace, user, 'app:assignable'),
    isMentionable: (user: User, { workspace }) => hasScope(workspace, user, 'app:mentionable'),
    supportsAgentSessions: (user: User, { workspace }) => appOf(workspace, user)?.hasSessions ?? false,
    isMe: (user: User, { viewer }) => user === viewer,
    organization: (_, { workspace }) => workspace.organization,
  },
  ExternalUser: stored('id name displayName'),
  ActorBot: stored('id name type'),
  Team: {
    ...stored(`${ENTITY} key name states`),
    displayName: (team: Team) => team.name,
    labels: (team: Team, { workspace }) => labelsOf(workspace, team),
    issues: (team: Team, { workspace }) => workspace.issues.filter((issue) => issue.team === team),
  },
  WorkflowState: stored(`${ENTITY} name type position team`),
  IssueLabel: {
    ...stored(`${ENTITY} name description team groupType parent`),
    isGroup: (label: Label) => label.groupType !== null,
  },
  ProjectStatus: stored(`${ENTITY} name type`),
  Project: {
    ...stored(`${ENTITY} name description content status teams`),
    url: (project: Project, caller) => link(caller, `project/${project.id}`),
    issues: (project: Project, { workspace }) => workspace.issues.filter((issue) => issue.project === project),
  },
  Issue: {
    ...stored(`${ENTITY} number identifier title description branchName priority dueDate trashed team state assignee`),
    ...stored('creator botActor delegate project parent labels'),
    ...stored('relations inverseRelations comments attachments history'),
    url: issueUrl,
    children: (issue: Issue, { workspace }) => workspace.issues.filter(({ parent }) => parent === issue),
    labelIds: (issue: Issue) => issue.labels.map((label) => label.id),
    externalUserCreator: (issue: Issue) => issue.externalUser,
  },
  IssueHistory: stored(
    `${ENTITY} actor botActor addedLabels fromTitle toTitle updatedDescription descriptionUpdatedBy fromDelegate toDelegate`,
  ),
  IssueRelation: stored(`${ENTITY} type issue relatedIssue`),
  Comment: {
    ...stored(`${ENTITY} body quotedText editedAt user botActor externalUser parent reactions`),
    url: (comment: Comment, caller) => `${issueUrl(comment.issue, caller)}#comment-${comment.id.split('-')[0]}`,
    issue: (comment: Comment) => (isOnDescription(comment) ? null : comment.issue),
    issueId: (comment: Comment) => (isOnDescription(comment) ? null : comment.issue.id),
    documentContent: (comment: Comment) =>
      isOnDescription(comment) ? { id: comment.issue.contentId, issue: comment.issue } : null,
    parentId: (comment: Comment) => comment.parent?.id ?? null,
    children: (comment: Comment) => comment.issue.comments.filter((reply) => reply.parent === comment),
  },
  AgentSession: {
    ...stored(`${ENTITY} appUser creator issue comment sourceComment status externalLinks dismissedAt dismissedBy`),
    ...stored('activities'),
    plan: ({ plan, updatedAt }: Session) => plan && { entries: plan, updatedAt: new Date(updatedAt) },
  },
  AgentActivity: {
    ...stored(`${ENTITY} agentSession user signal ephemeral sourceComment`),
    content: ({ content }: Activity) => ({
      ...content,
      __typename: `AgentActivity${content.type.replace(/^./, (letter) => letter.toUpperCase())}Content`,
    }),
  },
  DocumentContent: stored('id issue'),
  Reaction: stored(`${ENTITY} emoji user`),
  Attachment: { ...stored(`${ENTITY} title subtitle url metadata issue creator`), externalUserCreator: () => null },
};

/** What a filter can ask about, although no query can select it. */
export const FILTER_ONLY: Record<string, Record<string, Reader>> = {
  AgentActivity: {
    type: ({ content }: Activity) => content.type,
    agentSessionId: ({ agentSession }: Activity) => agentSession.id,
  },
  Issue: {
    hasBlockedByRelations: (issue: Issue) =>
      isOpen(issue) && issue.inverseRelations.some((relation) => relation.type === 'blocks' && isOpen(relation.issue)),
  },
};
