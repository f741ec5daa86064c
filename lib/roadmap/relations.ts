import { IssueRelationType, type LinearDocument } from '@linear/sdk';
import { UsageError } from '../domain/errors.ts';
import { readExistingTickets } from './existing-tickets.ts';
import type { IssueRef } from './issue-refs.ts';
import type { Planner } from './planner.ts';
import { batches, type Connection, PAGE_INFO, readAll } from './requests.ts';

/** Linear runs a request's mutations one after another; many more would risk the request's timeout. */
const LINKS_PER_REQUEST = 150;
/** The search for a cycle costs one request for each level of blockers, so it stops at this depth. */
const MAX_CYCLE_DEPTH = 25;

export interface Link {
  blockerId: string;
  blockedId: string;
}

export interface Relation {
  id: string;
  type: string;
  /** The related issue. */
  other: { id: string; identifier: string; title: string; state: { name: string } };
}

/**
 * Safe to repeat: Linear reuses an identical relation. A plan can need thousands, and the SDK would spend a request on
 * each, which is more than an hour's rate limit. So they are sent as aliases of one mutation.
 */
export async function linkBlockers({ api }: Planner, links: Link[]): Promise<void> {
  const inputs = links.map(
    ({ blockerId, blockedId }): LinearDocument.IssueRelationCreateInput => ({
      issueId: blockerId,
      relatedIssueId: blockedId,
      type: IssueRelationType.Blocks,
    }),
  );
  for (const batch of batches(inputs, LINKS_PER_REQUEST)) {
    const declarations = batch.map((_, n) => `$v${n}: IssueRelationCreateInput!`);
    const calls = batch.map((_, n) => `m${n}: issueRelationCreate(input: $v${n}) { success }`);
    const variables = Object.fromEntries(batch.map((input, n) => [`v${n}`, input]));
    await api.request(`mutation PlanningLink(${declarations}) { ${calls} }`, variables);
  }
}

export async function unlinkOtherBlockers(planner: Planner, issueId: string, keptIds: string[]): Promise<void> {
  for (const { id, type, other } of await readRelations(planner, issueId, 'inverseRelations')) {
    if (type === 'blocks' && !keptIds.includes(other.id)) await planner.api.sdk.deleteIssueRelation(id);
  }
}

/** An issue's blockers are among its `inverseRelations`; what it blocks is among its `relations`. */
export function readRelations(
  { api }: Planner,
  id: string,
  side: 'relations' | 'inverseRelations',
): Promise<Relation[]> {
  const query = `query PlanningRelations($id: String!, $after: String) {
    issue(id: $id) {
      page: ${side}(first: 100, after: $after) {
        nodes { id type other: ${side === 'relations' ? 'relatedIssue' : 'issue'} { id identifier title state { name } } }
        ${PAGE_INFO}
      }
    }
  }`;
  type Data = { issue: { page: Connection<Relation> } };
  return readAll(async (after) => (await api.request<Data>(query, { id, after })).issue.page);
}

/** Tickets that block each other would never be taken, and Linear would silently reverse an existing direct link. */
export async function throwIfCycle(planner: Planner, issue: IssueRef, blockerIds: string[]): Promise<void> {
  const seen = new Set(blockerIds);
  if (seen.has(issue.id)) throw new UsageError(`${issue.identifier} cannot block itself.`);
  for (let step = blockerIds, depth = 0; step.length > 0 && depth < MAX_CYCLE_DEPTH; depth++) {
    const existing = [...(await readExistingTickets(planner, step)).values()];
    const waiting = existing.find((current) => current.blockerIds.includes(issue.id));
    if (waiting) {
      throw new UsageError(
        `blockedBy would make a cycle: ${waiting.identifier} is itself blocked by ${issue.identifier}.`,
      );
    }
    step = [...new Set(existing.flatMap((current) => current.blockerIds))].filter((id) => !seen.has(id));
    for (const id of step) seen.add(id);
  }
}
