import type { Issue } from '@linear/sdk';
import { UsageError } from '../domain/errors.ts';
import { applyInput, type IssueFields, type IssueInput, toIssueInput } from './issue-fields.ts';
import { findBlockerIds, findIssue } from './issue-refs.ts';
import { type IssueSummary, readSummary } from './issue-summary.ts';
import { withOneRetry } from './mutations.ts';
import { type Planner, signed } from './planner.ts';
import { link, refuseCycle, unlinkOtherBlockers } from './relations.ts';
import { findTeam } from './teams.ts';

/** New blockers go on before the status changes and old ones come off after, so that the gate never sees a gap. */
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
  await refuseCycle(planner, issue, blockerIds);
  const links = blockerIds.map((blockerId) => ({ blockerId, blockedId: issue.id }));
  await withOneRetry(() => link(planner, links));
  await applyInput(planner, issue.id, input);
  if (fields.blockedBy) await withOneRetry(() => unlinkOtherBlockers(planner, issue.id, blockerIds));
  return readSummary(planner, issue.id);
}

/** The trigger word calls from a title too, so a new title signs the description, in the same write. */
function signIfRetitled({ signature }: Planner, { title, description }: Issue, input: IssueInput): IssueInput {
  if (!signature || (input.title ?? title) === title) return input;
  if ((input.description ?? description)?.startsWith(signature)) return input;
  return { ...input, description: signed(signature, description ?? '') };
}
