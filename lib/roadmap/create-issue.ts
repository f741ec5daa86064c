import { randomUUID } from 'node:crypto';
import { messageOf } from '../domain/errors.ts';
import { createOnce } from '../trackers/linear/client.ts';
import { applyInput, type IssueFields, toIssueInput } from './issue-fields.ts';
import { findBlockerIds } from './issue-refs.ts';
import { type IssueSummary, readSummary } from './issue-summary.ts';
import { withOneRetry } from './mutations.ts';
import type { Planner } from './planner.ts';
import { link } from './relations.ts';
import { findTeam, firstStatus, holdingStatus } from './teams.ts';

export type NewIssue = IssueFields & { title: string; team?: string };

export async function createIssue(planner: Planner, fields: NewIssue): Promise<IssueSummary> {
  const team = await findTeam(planner, fields.team);
  const input = await toIssueInput(planner, team, { ...fields, description: fields.description ?? '' });
  const blockerIds = await findBlockerIds(planner, fields.blockedBy ?? []);
  const target = { stateId: input.stateId ?? firstStatus(team, 'backlog').id, assigneeId: input.assigneeId };
  const isBlocked = blockerIds.length > 0;
  const start = isBlocked ? { stateId: holdingStatus(planner, team).id, assigneeId: null } : target;
  // We choose the id, so that a retry after a lost response cannot create a second issue.
  const id = randomUUID();
  await withOneRetry(() => createOnce(planner.api, 'issue', { ...input, ...start, id, teamId: team.id }));

  let name = `The issue ${id}`;
  try {
    const created = await readSummary(planner, id);
    if (!isBlocked) return created;
    name = created.identifier;
    const links = blockerIds.map((blockerId) => ({ blockerId, blockedId: id }));
    await withOneRetry(() => link(planner, links));
    await applyInput(planner, id, target);
    return await readSummary(planner, id);
  } catch (error) {
    const advice = 'Do not create it again: set its blockers, status and assignee with update_issue.';
    throw new Error(`${name} was created, but not finished (${messageOf(error)}). ${advice}`, { cause: error });
  }
}
