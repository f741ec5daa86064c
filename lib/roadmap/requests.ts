import { ServiceError } from '../domain/errors.ts';

/** Ten thousand records at Linear's largest page. A longer list would use too much of the hourly rate limit. */
const MAX_PAGES = 40;

export const PAGE_INFO = 'pageInfo { hasNextPage endCursor }';

export interface Nodes<T> {
  nodes: T[];
}

export interface Connection<T> extends Nodes<T> {
  pageInfo: { hasNextPage: boolean; endCursor?: string | null };
}

export interface PageRequest {
  limit: number;
  cursor?: string;
}

export function nextCursor({ pageInfo }: Connection<unknown>): string | null {
  return (pageInfo.hasNextPage && pageInfo.endCursor) || null;
}

export async function readAll<T>(readPage: (after: string | undefined) => Promise<Connection<T>>): Promise<T[]> {
  const all: T[] = [];
  let after: string | undefined;
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    const page = await readPage(after);
    all.push(...page.nodes);
    after = nextCursor(page) ?? undefined;
    if (!after) return all;
  }
  throw new ServiceError('Linear', 'refused', `a list has more than ${all.length} entries, too many to read whole`);
}

export function batches<T>(items: T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, n) => items.slice(n * size, (n + 1) * size));
}

/** Retries once after a temporary failure. Only for work that is safe to repeat. */
export async function withOneRetry<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof ServiceError && error.kind === 'temporary') return work();
    throw error;
  }
}
