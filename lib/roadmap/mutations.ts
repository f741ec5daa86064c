import { ServiceError } from '../domain/errors.ts';
import type { LinearApi } from '../trackers/linear/client.ts';

/** One mutation of Linear's, as it is called many times in a request. */
export interface Repeatable {
  operation: string;
  field: string;
  argument: string;
  type: string;
}

/** Linear has batch mutations for issues only. Aliases give the others one request too, though not one transaction. */
export async function mutateEach(api: LinearApi, mutation: Repeatable, values: unknown[]): Promise<void> {
  if (values.length === 0) return;
  const { operation, field, argument, type } = mutation;
  const declarations = values.map((_, n) => `$v${n}: ${type}`).join(', ');
  const calls = values.map((_, n) => `m${n}: ${field}(${argument}: $v${n}) { success }`).join('\n');
  const variables = Object.fromEntries(values.map((value, n) => [`v${n}`, value]));
  await mutate(api, `mutation ${operation}(${declarations}) {\n${calls}\n}`, variables);
}

/** Every field of the mutation must select `success`: Linear can say no without reporting an error. */
export async function mutate<T extends Record<string, object>>(
  api: LinearApi,
  query: string,
  variables: object,
): Promise<T> {
  const data = await api.request<T>(query, variables);
  if (Object.values(data).every((payload) => 'success' in payload && payload.success)) return data;
  throw new ServiceError('Linear', 'refused', 'a write was answered with "success: false"');
}

/** For work that is safe to repeat: a lost response or a hiccup then costs one more try, and not the call. */
export async function withOneRetry<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof ServiceError && error.kind === 'temporary') return work();
    throw error;
  }
}
