import type { Issue } from '@linear/sdk';
import { UsageError } from '../domain/errors.ts';
import { type IssueFields, type IssueInput, saveIssue, toIssueInput } from './issue-fields.ts';
import { findBlockerIds, findIssue } from './issue-refs.ts';
import { type IssueSummary, readSummary } from './issue-summary.ts';
import { type Planner, signed } from './planner.ts';
import { linkBlockers, throwIfCycle, unlinkOtherBlockers } from './relations.ts';
import { withOneRetry } from './requests.ts';
import { findTeam } from './teams-and-users.ts';

/** Adds blockers before the status changes and removes old ones after, so the gate never sees the issue unblocked. */
export async function updateIssue(planner: Planner, change: IssueFields & { issue: string }): Promise<IssueSummary> {
  const { issue: reference, ...fields } = change;
  if (Object.values(fields).every((value) => value === undefined)) {
    throw new UsageError('Nothing to change. Give at least one field besides issue.');
  }
  const issue = await findIssue(planner, reference);
  const team = await findTeam(planner, issue.team.id);
  const current = await planner.api.sdk.issue(issue.id);
  const input = signIfRetitled(planner, current, await toIssueInput(planner, team, fields, current.labelIds));
  const blockerIds = await findBlockerIds(planner, fields.blockedBy ?? []);
  await throwIfCycle(planner, issue, blockerIds);
  const links = blockerIds.map((blockerId) => ({ blockerId, blockedId: issue.id }));
  await withOneRetry(() => linkBlockers(planner, links));
  await saveIssue(planner, issue.id, input);
  if (fields.blockedBy) await withOneRetry(() => unlinkOtherBlockers(planner, issue.id, blockerIds));
  return readSummary(planner, issue.id);
}

/** A trigger word in a title counts too, so the write that changes a title also signs the description. */
function signIfRetitled({ signature }: Planner, { title, description }: Issue, input: IssueInput): IssueInput {
  if (!signature || (input.title ?? title) === title) return input;
  if ((input.description ?? description)?.startsWith(signature)) return input;
  return { ...input, description: signed(signature, description ?? '') };
}
