import type { LinearApi } from './client.ts';

/** 5,000 entries of one list. Past that, a probe would eat the hour's allowance. */
const MAX_PAGES = 20;

const FILTERS = {
  issues: 'IssueFilter',
  comments: 'CommentFilter',
  users: 'UserFilter',
  teams: 'TeamFilter',
  workflowStates: 'WorkflowStateFilter',
};

export interface List {
  field: keyof typeof FILTERS;
  filter: object;
  select: string;
  /** The page size. Linear prices a query by what it could return, not by what it does. */
  first: number;
  maxPages?: number;
  includeArchived?: boolean;
}

interface Page {
  nodes: unknown[];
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
    const declarations = unread.map(({ name, field }) => `$${name}: ${FILTERS[field]}, $${name}After: String`);
    const selections = unread.map(
      ({ name, field, first, select, includeArchived = false }) =>
        `${name}: ${field}(filter: $${name}, after: $${name}After, first: ${first}, includeArchived: ${includeArchived}) {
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
      found[list.name] = [...(found[list.name] ?? []), ...nodes];
      return pageInfo.hasNextPage && page < (list.maxPages ?? MAX_PAGES)
        ? [{ ...list, after: pageInfo.endCursor }]
        : [];
    });
  }
  return found as T;
}
