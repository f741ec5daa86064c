import { randomUUID } from 'node:crypto';
import { messageOf } from '../domain/errors.ts';
import { applyInput, type IssueFields, type IssueInput, toIssueInput } from './issue-fields.ts';
import { findBlockerIds } from './issue-refs.ts';
import { type IssueSummary, SUMMARY, type SummaryNode, toSummary } from './issue-summary.ts';
import { mutate, withOneRetry } from './mutations.ts';
import type { Planner } from './planner.ts';
import { link } from './relations.ts';
import { readIssuePage } from './search-issues.ts';
import { findTeam, firstStatus, holdingStatus } from './teams.ts';

export type NewIssue = IssueFields & { title: string; team?: string };

const CREATE = `mutation PlanningCreateIssue($input: IssueCreateInput!) {
  issueCreate(input: $input) { success issue { ${SUMMARY} } }
}`;

export async function createIssue(planner: Planner, fields: NewIssue): Promise<IssueSummary> {
  const team = await findTeam(planner, fields.team);
  const input = await toIssueInput(planner, team, { ...fields, description: fields.description ?? '' });
  const blockerIds = await findBlockerIds(planner, fields.blockedBy ?? []);
  const place = { stateId: input.stateId ?? firstStatus(team, 'backlog').id, assigneeId: input.assigneeId };
  if (blockerIds.length === 0) return insert(planner, { ...input, ...place, teamId: team.id });

  const held = { stateId: holdingStatus(planner, team).id, assigneeId: null };
  const issue = await insert(planner, { ...input, ...held, teamId: team.id });
  try {
    const links = blockerIds.map((blockerId) => ({ blockerId, blockedId: issue.id }));
    await withOneRetry(() => link(planner, links));
    return await applyInput(planner, issue.id, place);
  } catch (error) {
    const advice = 'Do not create it again: set its blockers, status and assignee with update_issue.';
    throw new Error(`${issue.identifier} was created, but not finished (${messageOf(error)}). ${advice}`, {
      cause: error,
    });
  }
}

/** The id is chosen here, so that a write whose response was lost can be found, and cannot happen twice. */
function insert(planner: Planner, fields: IssueInput & { teamId: string }): Promise<IssueSummary> {
  const input = { ...fields, id: randomUUID() };
  return withOneRetry(async () => {
    try {
      const { issueCreate } = await mutate<{ issueCreate: { issue: SummaryNode } }>(planner.api, CREATE, { input });
      return toSummary(issueCreate.issue);
    } catch (error) {
      const { issues } = await readIssuePage(planner, { id: { eq: input.id } }, { limit: 1 });
      if (issues[0]) return issues[0];
      throw error;
    }
  });
}
