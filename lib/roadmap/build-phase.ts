import type { ExistingTicket } from './existing-tickets.ts';
import type { Planner } from './planner.ts';
import { type Link, linkBlockers } from './relations.ts';
import { batches } from './requests.ts';
import type { Placement, PlannedTicket } from './resolve-plan.ts';

/** Linear's limit for a batch of issues. */
const BATCH_SIZE = 50;

/** What is needed to write one phase. */
export interface PhaseBuild {
  tickets: PlannedTicket[];
  teamId: string;
  projectId: string;
  labelId: string;
  initial: Placement;
  /** The tickets that are known to be in Linear. Updated after every successful write. */
  existing: Map<string, ExistingTicket>;
}

/**
 * Writes what is missing of the phase. A ticket is created in a status that the gate ignores, then gets its blockers,
 * and only then its final status, assignee and phase label. So an interruption lets no ticket be taken too early.
 */
export async function buildPhase(planner: Planner, build: PhaseBuild): Promise<void> {
  const missing = build.tickets.filter((ticket) => !build.existing.has(ticket.id));
  for (const batch of batches(missing, BATCH_SIZE)) await createTickets(planner, build, batch);
  const links = build.tickets.flatMap((ticket) => missingLinks(build, ticket));
  await linkBlockers(planner, links);
  for (const { blockerId, blockedId } of links) build.existing.get(blockedId)?.blockerIds.push(blockerId);
  await moveTickets(planner, build);
}

export function isFinished(build: PhaseBuild, ticket: PlannedTicket): boolean {
  return build.existing.has(ticket.id) && missingLinks(build, ticket).length === 0 && !pendingMove(build, ticket);
}

async function createTickets({ api }: Planner, build: PhaseBuild, tickets: PlannedTicket[]): Promise<void> {
  const { teamId, projectId, initial, existing } = build;
  const issues = tickets.map(({ id, fields }) => ({ id, ...fields, ...initial, teamId, projectId }));
  for (const issue of (await api.sdk.createIssueBatch({ issues })).issues) {
    const { id, identifier, title, url, labelIds, stateId = '', assigneeId = null } = issue;
    existing.set(id, { id, identifier, title, url, labelIds, stateId, assigneeId, archivedAt: null, blockerIds: [] });
  }
}

function missingLinks({ existing }: PhaseBuild, ticket: PlannedTicket): Link[] {
  const current = existing.get(ticket.id);
  if (!current || current.archivedAt) return [];
  return ticket.blockerIds
    .filter((id) => !current.blockerIds.includes(id) && !existing.get(id)?.archivedAt)
    .map((blockerId) => ({ blockerId, blockedId: ticket.id }));
}

/** The update that a ticket still needs, if any. A ticket that a person or the gate has moved stays where it is. */
function pendingMove(
  { existing, labelId, initial }: PhaseBuild,
  ticket: PlannedTicket,
): Partial<Placement> | undefined {
  const current = existing.get(ticket.id);
  if (!current || current.archivedAt) return undefined;
  const isAt = ({ stateId, assigneeId }: Placement): boolean =>
    current.stateId === stateId && current.assigneeId === assigneeId;
  if (!current.labelIds.includes(labelId)) return isAt(initial) || isAt(ticket.unqueued) ? ticket.target : {};
  return isAt(ticket.unqueued) && !isAt(ticket.target) ? ticket.target : undefined;
}

async function moveTickets({ api }: Planner, build: PhaseBuild): Promise<void> {
  const groups = new Map<string, { move: Partial<Placement>; ids: string[] }>();
  for (const ticket of build.tickets) {
    const move = pendingMove(build, ticket);
    if (!move) continue;
    const group = groups.get(JSON.stringify(move)) ?? { move, ids: [] };
    group.ids.push(ticket.id);
    groups.set(JSON.stringify(move), group);
  }
  for (const { move, ids } of groups.values()) {
    for (const batch of batches(ids, BATCH_SIZE)) {
      await api.sdk.updateIssueBatch(batch, { ...move, addedLabelIds: [build.labelId] });
      for (const current of batch.flatMap((id) => build.existing.get(id) ?? [])) {
        current.labelIds.push(build.labelId);
        Object.assign(current, move);
      }
    }
  }
}
