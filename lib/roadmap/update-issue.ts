import { UsageError } from '../domain/errors.ts';
import { applyInput, type IssueFields, type IssueInput, toIssueInput } from './issue-fields.ts';
import { findBlockerIds, findIssue } from './issue-refs.ts';
import type { IssueSummary } from './issue-summary.ts';
import { withOneRetry } from './mutations.ts';
import { type Planner, signed } from './planner.ts';
import { link, readRelations, refuseCycle, unlink } from './relations.ts';
import { findTeam } from './teams.ts';

interface Current {
  title: string;
  description: string | null;
  labelIds: string[];
}

const CURRENT = 'query PlanningCurrentIssue($id: String!) { issue(id: $id) { title description labelIds } }';

/** New blockers go on before the status changes and old ones come off after, so that the gate never sees a gap. */
export async function updateIssue(planner: Planner, change: IssueFields & { issue: string }): Promise<IssueSummary> {
  const { issue: reference, ...fields } = change;
  if (Object.values(fields).every((value) => value === undefined)) {
    throw new UsageError('Nothing to change. Give at least one field besides issue.');
  }
  const issue = await findIssue(planner, reference);
  const team = await findTeam(planner, issue.team.id);
  const { issue: current } = await planner.api.request<{ issue: Current }>(CURRENT, { id: issue.id });
  const input = signIfRetitled(planner, current, await toIssueInput(planner, team, fields, current.labelIds));
  if (!fields.blockedBy) return applyInput(planner, issue.id, input);

  const blockerIds = await findBlockerIds(planner, fields.blockedBy);
  await refuseCycle(planner, issue, blockerIds);
  const links = blockerIds.map((blockerId) => ({ blockerId, blockedId: issue.id }));
  await withOneRetry(() => link(planner, links));
  const updated = await applyInput(planner, issue.id, input);
  await withOneRetry(async () => {
    const relations = await readRelations(planner, issue.id, 'inverseRelations');
    const stale = relations.filter(({ type, other }) => type === 'blocks' && !blockerIds.includes(other.id));
    await unlink(planner, stale);
  });
  return updated;
}

/** The trigger word calls from a title too, so a new title signs the description, in the same write. */
function signIfRetitled({ signature }: Planner, { title, description }: Current, input: IssueInput): IssueInput {
  if (!signature || (input.title ?? title) === title) return input;
  if ((input.description ?? description)?.startsWith(signature)) return input;
  return { ...input, description: signed(signature, description ?? '') };
}
