import type { Place, PlannedTicket } from './blueprint.ts';
import { batches } from './pages.ts';
import type { Planner } from './planner.ts';
import { type Link, link } from './relations.ts';
import type { Standing } from './standings.ts';

/** Linear's limit for a batch of issues. */
const BATCH_SIZE = 50;

/** One phase under construction. */
export interface Site {
  tickets: PlannedTicket[];
  teamId: string;
  projectId: string;
  labelId: string;
  holding: Place;
  /** What is known to be in Linear. Every write that succeeds is noted here. */
  standings: Map<string, Standing>;
}

/**
 * Writes what the phase still lacks. A ticket is created where the gate does not look, then gets its blockers, and
 * only then its place and its phase label. So wherever this stops, no ticket can be taken too early.
 */
export async function buildPhase(planner: Planner, site: Site): Promise<void> {
  const missing = site.tickets.filter((ticket) => !site.standings.has(ticket.id));
  for (const batch of batches(missing, BATCH_SIZE)) await create(planner, site, batch);
  const links = site.tickets.flatMap((ticket) => missingLinks(site, ticket));
  await link(planner, links);
  for (const { blockerId, blockedId } of links) site.standings.get(blockedId)?.blockerIds.push(blockerId);
  await release(planner, site);
}

export function isFinished(site: Site, ticket: PlannedTicket): boolean {
  return site.standings.has(ticket.id) && missingLinks(site, ticket).length === 0 && !releaseOf(site, ticket);
}

async function create({ api }: Planner, site: Site, tickets: PlannedTicket[]): Promise<void> {
  const { teamId, projectId, holding, standings } = site;
  const issues = tickets.map(({ id, fields }) => ({ id, ...fields, ...holding, teamId, projectId }));
  for (const issue of (await api.sdk.createIssueBatch({ issues })).issues) {
    const { id, identifier, title, url, labelIds, stateId = '', assigneeId = null } = issue;
    standings.set(id, { id, identifier, title, url, labelIds, stateId, assigneeId, archivedAt: null, blockerIds: [] });
  }
}

function missingLinks({ standings }: Site, ticket: PlannedTicket): Link[] {
  const standing = standings.get(ticket.id);
  if (!standing || standing.archivedAt) return [];
  return ticket.blockerIds
    .filter((id) => !standing.blockerIds.includes(id) && !standings.get(id)?.archivedAt)
    .map((blockerId) => ({ blockerId, blockedId: ticket.id }));
}

/** The update that a ticket still needs, if any. A ticket that a person or the gate has moved stays where it is. */
function releaseOf({ standings, labelId, holding }: Site, ticket: PlannedTicket): Partial<Place> | undefined {
  const standing = standings.get(ticket.id);
  if (!standing || standing.archivedAt) return undefined;
  const isAt = ({ stateId, assigneeId }: Place): boolean =>
    standing.stateId === stateId && standing.assigneeId === assigneeId;
  if (!standing.labelIds.includes(labelId)) return isAt(holding) || isAt(ticket.unqueued) ? ticket.target : {};
  return isAt(ticket.unqueued) && !isAt(ticket.target) ? ticket.target : undefined;
}

async function release({ api }: Planner, site: Site): Promise<void> {
  const groups = new Map<string, { move: Partial<Place>; ids: string[] }>();
  for (const ticket of site.tickets) {
    const move = releaseOf(site, ticket);
    if (!move) continue;
    const group = groups.get(JSON.stringify(move)) ?? { move, ids: [] };
    group.ids.push(ticket.id);
    groups.set(JSON.stringify(move), group);
  }
  for (const { move, ids } of groups.values()) {
    for (const batch of batches(ids, BATCH_SIZE)) {
      await api.sdk.updateIssueBatch(batch, { ...move, addedLabelIds: [site.labelId] });
      for (const standing of batch.flatMap((id) => site.standings.get(id) ?? [])) {
        standing.labelIds.push(site.labelId);
        Object.assign(standing, move);
      }
    }
  }
}
