// What ties a new ticket to the one that it came from.
import { IssueRelationType, type LinearDocument } from '@linear/sdk';
import { withRetries } from '../../machine/retry.ts';
import { readyColumnOf } from './board.ts';
import { isInvalidInput } from './client.ts';
import { derivedId, type Linear } from './linear.ts';
import { readLists } from './lists.ts';

interface SourceNode {
  priority: number;
  team: { id: string };
  project: { id: string; archivedAt: string | null; teams: { nodes: { id: string }[] } } | null;
}

interface Relations {
  inverseRelations: { nodes: { id: string }[] };
}

const SOURCE = 'priority team { id } project { id archivedAt teams(first: 50) { nodes { id } } }';

/** The source's priority and project, and its team if that is one of ours. Null if it is gone. */
export async function inheritedFrom(
  { api, board }: Linear,
  key: string,
  givenTeamId?: string,
): Promise<Pick<LinearDocument.IssueCreateInput, 'priority' | 'projectId' | 'teamId'> | null> {
  const { issues } = await readLists<{ issues: SourceNode[] }>(api, 'Source', {
    issues: { field: 'issues', first: 1, select: SOURCE, filter: { id: { eq: key } }, includeArchived: true },
  });
  if (!issues[0]) return null;
  const { priority, project, team } = issues[0];
  const teamId = givenTeamId ?? (readyColumnOf(board, team.id) ? team.id : board.team.id);
  // The source may be another team's, and Linear refuses a project that the new ticket's team is not in.
  const fits = project && !project.archivedAt && project.teams.nodes.some(({ id }) => id === teamId);
  return { priority, teamId, projectId: fits ? project.id : undefined };
}

/** Once only: Linear would replace whatever relation a person has chosen for the pair since. */
export async function relateOnce(
  { api }: Linear,
  issueId: string,
  relatedIssueId: string,
  type = IssueRelationType.Related,
): Promise<void> {
  const id = derivedId('relation', issueId, relatedIssueId);
  async function exists(): Promise<boolean> {
    const query = 'query Relations($id: String!) { issue(id: $id) { inverseRelations(first: 50) { nodes { id } } } }';
    const { issue } = await api.request<{ issue: Relations }>(query, { id: relatedIssueId });
    return issue.inverseRelations.nodes.some((one) => one.id === id);
  }
  await withRetries(async () => {
    try {
      await api.sdk.createIssueRelation({ id, issueId, relatedIssueId, type });
    } catch (error) {
      // Invalid means that it was made before, or that one of the two is gone.
      if (!isInvalidInput(error) && !(await exists())) throw error;
    }
  });
}
