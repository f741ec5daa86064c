import { invalidInput, refuseOtherKeys } from './errors.ts';
import type { Reader } from './fields.ts';
import { byId, checkClientId, labelsOf, newEntity } from './workspace.ts';

/** Linear's own limits. */
const MAX_NAME = 80;
const MAX_SUMMARY = 255;

type LabelInput = {
  id?: string;
  name: string;
  description?: string;
  teamId?: string;
  isGroup?: boolean;
  parentId?: string;
};
type ProjectInput = {
  id?: string;
  name: string;
  description?: string;
  content?: string;
  statusId?: string;
  teamIds: string[];
};

function checkLengths(name: string, description: string | null): void {
  if (name.length === 0 || name.length > MAX_NAME) throw invalidInput(`name must have 1 to ${MAX_NAME} characters.`);
  if (description && description.length > MAX_SUMMARY) {
    throw invalidInput(`description must have at most ${MAX_SUMMARY} characters.`);
  }
}

export const PROJECT_WRITES: Record<string, Reader> = {
  projectCreate(_, { workspace }, { input }: { input: ProjectInput }) {
    refuseOtherKeys('ProjectCreateInput', input, ['id', 'name', 'description', 'content', 'statusId', 'teamIds']);
    checkClientId(workspace.ids, 'Project', input.id);
    const { name, description = '', content = null } = input;
    checkLengths(name, description);
    const teams = input.teamIds.map((id) => byId(workspace.teams, 'Team', id));
    if (teams.length === 0) throw invalidInput('A project needs at least one team.');
    const statuses = workspace.projectStatuses;
    const status = byId(statuses, 'ProjectStatus', input.statusId ?? statuses[0]?.id ?? '');
    const project = { ...newEntity(workspace, input), name, description, content, teams, status };
    workspace.projects.push(project);
    return { project };
  },
  issueLabelCreate(_, { workspace }, { input }: { input: LabelInput }) {
    refuseOtherKeys('IssueLabelCreateInput', input, ['id', 'name', 'description', 'teamId', 'isGroup', 'parentId']);
    checkClientId(workspace.ids, 'IssueLabel', input.id);
    const { name, description = null } = input;
    checkLengths(name, description);
    if (/\p{Emoji_Presentation}/u.test(name)) throw invalidInput('A label name cannot contain emoji.');
    const team = input.teamId ? byId(workspace.teams, 'Team', input.teamId) : null;
    const neighbours = team ? labelsOf(workspace, team) : workspace.labels;
    if (neighbours.some((label) => label.name.toLowerCase() === name.toLowerCase())) {
      throw invalidInput('duplicate label name', `Label "${name}" already exists.`);
    }
    const parent = input.parentId ? byId(workspace.labels, 'IssueLabel', input.parentId) : null;
    if (parent && (!parent.groupType || input.isGroup)) throw invalidInput('Only a group holds labels, and no group.');
    if (parent && parent.team !== team) throw invalidInput('A label must belong to the team of its group.');
    const groupType = input.isGroup ? ('singleSelect' as const) : null;
    const issueLabel = { ...newEntity(workspace, input), name, description, team, groupType, parent };
    workspace.labels.push(issueLabel);
    return { issueLabel };
  },
};
