import { randomUUID } from 'node:crypto';
import { messageOf } from '../domain/errors.ts';
import { createOnce } from '../trackers/linear/client.ts';
import { type IssueFields, saveIssue, toIssueInput } from './issue-fields.ts';
import { findBlockerIds } from './issue-refs.ts';
import { type IssueSummary, readSummary } from './issue-summary.ts';
import type { Planner } from './planner.ts';
import { linkBlockers } from './relations.ts';
import { withOneRetry } from './requests.ts';
import { findTeam, firstStatus, initialStatus } from './teams-and-users.ts';

export type NewIssue = IssueFields & { title: string; team?: string };

export async function createIssue(planner: Planner, fields: NewIssue): Promise<IssueSummary> {
  const team = await findTeam(planner, fields.team);
  const input = await toIssueInput(planner, team, { ...fields, description: fields.description ?? '' });
  const blockerIds = await findBlockerIds(planner, fields.blockedBy ?? []);
  const target = { stateId: input.stateId ?? firstStatus(team, 'backlog').id, assigneeId: input.assigneeId };
  const isBlocked = blockerIds.length > 0;
  const start = isBlocked ? { stateId: initialStatus(planner, team).id, assigneeId: null } : target;
  // We choose the id, so that a retry after a lost response cannot create a second issue.
  const id = randomUUID();
  await createOnce(planner.api, 'issue', { ...input, ...start, id, teamId: team.id });

  let name = `The issue ${id}`;
  try {
    const created = await readSummary(planner, id);
    if (!isBlocked) return created;
    name = created.identifier;
    const links = blockerIds.map((blockerId) => ({ blockerId, blockedId: id }));
    await withOneRetry(() => linkBlockers(planner, links));
    await saveIssue(planner, id, target);
    return await readSummary(planner, id);
  } catch (error) {
    const advice = 'Do not create it again: set its blockers, status and assignee with update_issue.';
    throw new Error(`${name} was created, but not finished (${messageOf(error)}). ${advice}`, { cause: error });
  }
}
