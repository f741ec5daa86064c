import { type LinearError, LinearGraphQLClient } from '@linear/sdk';
import { messageOf, ServiceError } from '../../domain/errors.ts';
import { withDeadline } from '../../machine/deadline.ts';
import { withRetries } from '../../machine/retry.ts';
import { DEFAULT_BACKOFF_MS, isInReserve, type RateLimits, rateLimitError } from '../../plan/rate-limits.ts';
import { oneLine } from '../../text/format.ts';

/** The SDK sets no timeout, and a probe must not hang for the night. */
export const TIMEOUT_MS = 30_000;

export interface LinearApi {
  request<T>(query: string, variables?: object): Promise<T>;
}

/** The SDK's plain client: `LinearClient` brings 3 MB of generated queries, none of which is used. */
export function connectLinear(apiKey: string, apiUrl: string, allowances: RateLimits): LinearApi {
  const headers = { authorization: apiKey, 'user-agent': 'linear-orchestrator' };
  async function send<T>(query: string, variables: object, signal: AbortSignal): Promise<T> {
    const spentUntil = allowances.spentUntil('linear');
    if (spentUntil > Date.now()) throw rateLimitError('Linear', spentUntil);
    // The signal is an option of the whole client, hence a client per call.
    const client = new LinearGraphQLClient(apiUrl, { headers, signal });
    try {
      const answer = await client.rawRequest<T, Record<string, unknown>>(query, { ...variables });
      const reset = resetOfSpentLimit(answer.headers);
      if (reset) allowances.spend('linear', reset);
      return answer.data as T;
    } catch (error) {
      throw explain(error as LinearError, allowances);
    }
  }
  return {
    request: <T>(query: string, variables: object = {}): Promise<T> =>
      withDeadline(TIMEOUT_MS, (signal) => {
        const once = (): Promise<T> => send(query, variables, signal);
        return /^\s*query\b/.test(query) ? withRetries(once) : once();
      }),
  };
}

function resetOfSpentLimit(headers: Headers | undefined): number | undefined {
  const header = (limit: string, part: string): number => Number(headers?.get(`x-ratelimit-${limit}-${part}`) ?? NaN);
  const spent = ['requests', 'complexity'].find((limit) =>
    isInReserve(header(limit, 'remaining'), header(limit, 'limit')),
  );
  return spent ? header(spent, 'reset') : undefined;
}

function explain(error: LinearError, allowances: RateLimits): ServiceError {
  const response = error.raw?.response;
  const errors = (response?.errors ?? []) as { extensions?: { code?: string; type?: string } }[];
  const codes = errors.flatMap(({ extensions }) => [extensions?.code, extensions?.type?.toUpperCase()]);
  const { status = 0 } = error;
  if (status === 429 || codes.includes('RATELIMITED')) {
    const until = resetOfSpentLimit(response?.headers) ?? Date.now() + DEFAULT_BACKOFF_MS;
    allowances.spend('linear', until);
    return rateLimitError('Linear', until);
  }
  if (status === 401 || codes.includes('AUTHENTICATION_ERROR')) {
    return new ServiceError('Linear', 'unauthorised', 'LINEAR_API_KEY was not accepted');
  }
  if (status === 0 || codes.includes('INTERNAL_SERVER_ERROR'))
    return new ServiceError('Linear', 'temporary', 'no answer');
  // Linear gives reasons when it refuses. An answer without any is from something on the way: a proxy, a Wi-Fi login.
  if (status >= 500 || errors.length === 0) return new ServiceError('Linear', 'temporary', `HTTP ${status}`);
  return new ServiceError('Linear', 'refused', oneLine(messageOf(error), 400));
}

/** Creates a comment or an issue under an id of our choosing, unless an earlier try already did. */
export async function createOnce(api: LinearApi, kind: 'comment' | 'issue', input: { id: string }): Promise<void> {
  const type = kind === 'comment' ? 'Comment' : 'Issue';
  const exists = async (): Promise<boolean> => {
    const { found } = await api.request<{ found: { nodes: unknown[] } }>(
      `query Find${type}($id: ID!) {
        found: ${kind}s(filter: { id: { eq: $id } }, first: 1, includeArchived: true) { nodes { id } }
      }`,
      { id: input.id },
    );
    return found.nodes.length > 0;
  };
  if (await exists()) return;
  try {
    await api.request(
      `mutation Create${type}($input: ${type}CreateInput!) { ${kind}Create(input: $input) { success } }`,
      { input },
    );
  } catch (error) {
    if (!(await exists())) throw error;
  }
}
