import { thousands } from '../../text/format.ts';
import type { LinearApi } from './client.ts';

/** Linear may show a write a moment after a later one, so each probe reads back over the last minute. */
export const OVERLAP_MS = 60_000;
/** Reading more of one list at every probe would use up the hour's rate limit. */
export const MAX_PAGES = 20;

const FILTERS = {
  issues: 'IssueFilter',
  comments: 'CommentFilter',
  users: 'UserFilter',
  teams: 'TeamFilter',
  workflowStates: 'WorkflowStateFilter',
  agentActivities: 'AgentActivityFilter',
  agentSessions: null,
};

export interface List {
  field: keyof typeof FILTERS;
  filter?: object;
  /** For a list that has no filter: it is read by `updatedAt`, newest first, until a page reaches this time. */
  changedAfter?: number;
  select: string;
  /** The page size. Linear prices a query by what it could return, not by what it does. */
  first: number;
  maxPages?: number;
  /** Called with the number that were read, if there are more. Without it, a list that is too long is an error. */
  onOverflow?(read: number): void;
  includeArchived?: boolean;
}

interface Page {
  nodes: { updatedAt?: string }[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

/** Reads several lists to their ends, with one request for the next page of all of them. */
export async function readLists<T extends Record<keyof T, unknown[]>>(
  api: LinearApi,
  operation: string,
  lists: Record<keyof T, List>,
): Promise<T> {
  const found: Record<string, unknown[]> = {};
  let unread = Object.entries<List>(lists).map(([name, list]) => ({ ...list, name, after: null as string | null }));
  for (let page = 1; unread.length > 0; page++) {
    const declarations = unread.map(
      ({ name, field, filter }) => `${filter ? `$${name}: ${FILTERS[field]}, ` : ''}$${name}After: String`,
    );
    const selections = unread.map(
      ({ name, field, filter, first, select, includeArchived = false }) =>
        `${name}: ${field}(${filter ? `filter: $${name}` : 'orderBy: updatedAt'}, after: $${name}After, first: ${first}, includeArchived: ${includeArchived}) {
          nodes { ${select} } pageInfo { hasNextPage endCursor }
        }`,
    );
    const variables = unread.flatMap(({ name, filter, after }) => [
      [name, filter],
      [`${name}After`, after],
    ]);
    const query = `query ${operation}(${declarations.join(', ')}) { ${selections.join('\n')} }`;
    const data = await api.request<Record<string, Page>>(query, Object.fromEntries(variables));
    unread = unread.flatMap((list) => {
      const { nodes, pageInfo } = data[list.name] as Page;
      const read = [...(found[list.name] ?? []), ...nodes];
      found[list.name] = read;
      const isFarEnough = Date.parse(nodes.at(-1)?.updatedAt ?? '') <= (list.changedAfter ?? -Infinity);
      if (!pageInfo.hasNextPage || isFarEnough) return [];
      if (page < (list.maxPages ?? MAX_PAGES)) return [{ ...list, after: pageInfo.endCursor }];
      if (!list.onOverflow)
        throw new Error(`Linear has more than ${thousands(read.length)} ${list.field} to read here`);
      list.onOverflow(read.length);
      return [];
    });
  }
  return found as T;
}
