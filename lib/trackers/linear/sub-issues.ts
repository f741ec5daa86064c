// Reads a ticket's open sub-issues, and files new ones.
import { IssueRelationType } from '@linear/sdk';
import { ServiceError } from '../../domain/errors.ts';
import type { Part, SubIssue, Ticket } from '../../domain/ticket.ts';
import { CLOSED_TYPES, columnKindOf, ownTeams, readyColumnOf } from './board.ts';
import { createOnce } from './client.ts';
import { inheritedFrom, relateOnce } from './follow-up.ts';
import { ISSUE, type IssueNode, isOpen, toTicket } from './issue.ts';
import { among, derivedId, type Linear } from './linear.ts';
import { type List, readLists } from './lists.ts';

export interface SubIssueNode extends Pick<IssueNode, 'id' | 'identifier' | 'state' | 'inverseRelations'> {
  assignee: { id: string } | null;
  parent: { id: string };
}

/** Few fields, since every one of them counts a hundred times towards a probe's 10,000 points. */
export const SUB_ISSUE = 'id identifier state { id name type } assignee { id } parent { id }';

/** The open sub-issues of the tickets that match `parent`. Another team's can be ours only by a delegation. */
export function subIssueList({ board }: Linear, parent: object): List {
  const mayBeOurs = [{ team: among(ownTeams(board).map(({ team }) => team.id)) }, ...delegatedToUs(board)];
  return { field: 'issues', first: 100, select: SUB_ISSUE, filter: { and: [isOpen, { or: mayBeOurs }, { parent }] } };
}

export function delegatedToUs({ agent }: Linear['board']): object[] {
  return agent ? [{ delegate: { id: { eq: agent.id } } }] : [];
}

/** Gives each ticket its own, in the order of their numbers. `withBlockers` are the issues whose blockers were read. */
export function withSubIssues<T extends Ticket>(
  ticket: T,
  nodes: SubIssueNode[],
  withBlockers: Pick<IssueNode, 'id' | 'inverseRelations'>[],
  { board }: Linear,
): T {
  const subIssues = nodes
    .filter(({ parent }) => parent.id === ticket.key)
    .sort((a, b) => a.identifier.localeCompare(b.identifier, 'en', { numeric: true }))
    .map(({ id, identifier, state, assignee }): SubIssue => {
      const relations = withBlockers.find((one) => one.id === id)?.inverseRelations?.nodes ?? [];
      return {
        key: id,
        label: identifier,
        column: state.name,
        columnKind: columnKindOf(board, state),
        isStarted: state.type === 'started',
        assignee: assignee?.id ?? null,
        isBlockedByParent: relations.some(({ type, issue }) => type === 'blocks' && issue.identifier === ticket.label),
      };
    });
  return subIssues.length > 0 ? { ...ticket, subIssues } : ticket;
}

interface ParentNode {
  team: { id: string };
  assignee: { id: string } | null;
  inverseRelations: { nodes: { type: string; issue: { id: string; state: { type: string } } }[] };
}

const PARENT = 'team { id } assignee { id } inverseRelations(first: 50) { nodes { type issue { id state { type } } } }';

export async function fileSubIssues(
  linear: Linear,
  key: string,
  idempotencyKey: string,
  parts: Part[],
): Promise<Ticket[]> {
  const { api, board } = linear;
  const [parent] = await readIssues<ParentNode>(linear, 'Parent', [key], PARENT);
  if (!parent) throw new ServiceError('Linear', 'refused', 'the ticket is gone');
  const teamId = parent.team.id;
  const inherited = {
    ...(await inheritedFrom(linear, key, teamId)),
    teamId,
    assigneeId: parent.assignee?.id,
    // Another team has no ready column, so there they start where its new tickets do.
    stateId: readyColumnOf(board, teamId),
  };
  // What the parent still waits for, its first part does.
  let blockers = parent.inverseRelations.nodes
    .filter(({ type, issue }) => type === 'blocks' && !CLOSED_TYPES.includes(issue.state.type))
    .map(({ issue }) => issue.id);
  const ids: string[] = [];
  for (const [index, part] of parts.entries()) {
    const id = derivedId('ticket', idempotencyKey, String(index));
    await createOnce(api, 'issue', { ...inherited, ...part, id, parentId: key });
    for (const blocker of blockers) await relateOnce(linear, blocker, id, IssueRelationType.Blocks);
    blockers = [id];
    ids.push(id);
  }
  const filed = await readIssues<IssueNode>(linear, 'Filed', ids, ISSUE);
  if (filed.length < ids.length) throw new ServiceError('Linear', 'temporary', 'the sub-issues could not be read back');
  return filed.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id)).map((node) => toTicket(node, linear));
}

async function readIssues<T>({ api }: Linear, operation: string, ids: string[], select: string): Promise<T[]> {
  const issues: List = { field: 'issues', first: ids.length, select, filter: among(ids), includeArchived: true };
  return (await readLists<{ issues: T[] }>(api, operation, { issues })).issues;
}
