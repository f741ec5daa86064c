// What a GitHub App must be allowed to do, and what its owner is told when it is not.

export type Permissions = Record<string, string | undefined>;

interface Need {
  name: string;
  /** As GitHub's settings page calls it. */
  title: string;
  level: 'read' | 'write';
  without: string;
  /** Most work gets done without it. */
  isOptional?: true;
  /** A personal account has no such permission to give. */
  isOfOrganisation?: true;
}

const NEEDS: Need[] = [
  { name: 'contents', title: 'Contents', level: 'write', without: 'nothing can be pushed' },
  { name: 'pull_requests', title: 'Pull requests', level: 'write', without: 'no pull request can be opened' },
  { name: 'checks', title: 'Checks', level: 'read', without: 'CI cannot be read' },
  { name: 'statuses', title: 'Commit statuses', level: 'read', without: 'CI outside Actions cannot be read' },
  { name: 'actions', title: 'Actions', level: 'read', without: 'workflow runs and their logs cannot be read' },
  { name: 'actions', title: 'Actions', level: 'write', without: 'a failed job is not run again', isOptional: true },
  {
    name: 'workflows',
    title: 'Workflows',
    level: 'write',
    without: 'a change to .github/workflows cannot be pushed',
    isOptional: true,
  },
  { name: 'issues', title: 'Issues', level: 'write', without: 'a reaction may be refused', isOptional: true },
  {
    name: 'members',
    title: 'Members',
    level: 'read',
    without: 'a team cannot be asked to review',
    isOptional: true,
    isOfOrganisation: true,
  },
];

/** What a new App asks for. */
export const WANTED_PERMISSIONS: Record<string, Need['level']> = Object.fromEntries([
  ['metadata', 'read'],
  ...NEEDS.map(({ name, level }) => [name, level]),
]);

/** An App's permissions count only once its installation has accepted them. */
export interface Grants {
  asked: Permissions;
  accepted: Permissions;
  installationUrl: string;
  isInOrganisation: boolean;
}

const meets = (permissions: Permissions, { name, level }: Need): boolean =>
  permissions[name] === 'write' || permissions[name] === level;

export function missingPermissions(grants: Grants): { text: string; isOptional: boolean }[] {
  const { asked, accepted, installationUrl, isInOrganisation } = grants;
  const needs = NEEDS.filter(({ isOfOrganisation }) => isInOrganisation || !isOfOrganisation);
  return needs
    .filter((need) => !meets(accepted, need))
    .map((need) => {
      const cure = meets(asked, need)
        ? `The App asks for it: accept that at ${installationUrl}`
        : `Add it in the App's settings, under Permissions & events, and then accept it at ${installationUrl}`;
      const level = need.level === 'read' ? 'Read-only' : 'Read and write';
      return {
        text: `without the permission "${need.title}: ${level}", ${need.without}. ${cure}`,
        isOptional: need.isOptional === true,
      };
    });
}
