import { setTimeout as sleep } from 'node:timers/promises';
import { Octokit } from '@octokit/rest';
import { messageOf, ServiceError } from '../domain/errors.ts';
import { withDeadline } from '../machine/deadline.ts';
import { withRetries } from '../machine/retry.ts';
import { DEFAULT_BACKOFF_MS, isInReserve, type RateLimits, rateLimitError } from '../plan/rate-limits.ts';
import { oneLine } from '../text/format.ts';

/** Octokit ignores its own timeout option. An upload of a picture fits well inside this. */
const TIMEOUT_MS = 60_000;

type Headers = Record<string, string | number | undefined>;

interface Failure {
  status?: number;
  response?: { headers: Headers };
}

const silent = (): void => {};

/**
 * A client that never sends a write twice: one that failed may have worked, so its caller looks first.
 * The rate limits are kept in `allowances`, because the gate and every worker draw on the same ones. A job needs
 * both REST and GraphQL, so when either is spent both rest: the probe then fails, and starts no job that must fail too.
 */
export function connectOctokit(token: string, baseUrl: string, writeGapMs: number, allowances: RateLimits): Octokit {
  const octokit = new Octokit({
    auth: token,
    baseUrl,
    userAgent: 'linear-orchestrator',
    log: { debug: silent, info: silent, warn: silent, error: silent },
  });
  let lastWriteAt = 0;
  octokit.hook.wrap('request', async (request, options) => {
    const isGraphql = options.url.endsWith('/graphql');
    const isWrite = isGraphql ? String(options.query).startsWith('mutation') : options.method !== 'GET';
    if (isWrite) {
      await sleep(Math.max(0, lastWriteAt + writeGapMs - Date.now()));
      lastWriteAt = Date.now();
    }
    const send = async (): Promise<Awaited<ReturnType<typeof request>>> => {
      const spentUntil = allowances.spentUntil('github');
      if (spentUntil > Date.now()) throw rateLimitError('GitHub', spentUntil);
      try {
        const response = await request(options);
        if (isGraphql) response.data = await new Response(response.data).json();
        const reset = resetIfSpent(response.headers);
        if (reset) allowances.spend('github', reset);
        return response;
      } catch (error) {
        throw explain(error as Failure, allowances);
      }
    };
    return withDeadline(TIMEOUT_MS, (signal) => {
      // Octokit's parser is slow, for the sake of integers beyond 2^53, which GraphQL has none of.
      options.request = { ...options.request, signal, parseSuccessResponseBody: !isGraphql };
      return isWrite ? send() : withRetries(send);
    });
  });
  return octokit;
}

function resetIfSpent(headers: Headers): number | null {
  const isSpent = isInReserve(Number(headers['x-ratelimit-remaining']), Number(headers['x-ratelimit-limit']));
  return isSpent ? Number(headers['x-ratelimit-reset']) * 1000 : null;
}

function explain(error: Failure, allowances: RateLimits): ServiceError {
  const { status = 500, response } = error;
  const message = oneLine(messageOf(error), 400);
  if (status === 429 || (status === 403 && /rate limit/i.test(message))) {
    const retryAfterMs = Number(response?.headers['retry-after']) * 1000;
    const reset = retryAfterMs ? null : resetIfSpent(response?.headers ?? {});
    const until = reset ?? Date.now() + (retryAfterMs || DEFAULT_BACKOFF_MS);
    allowances.spend('github', until);
    return rateLimitError('GitHub', until);
  }
  if (status === 401) return new ServiceError('GitHub', 'unauthorised', 'GITHUB_TOKEN was not accepted');
  if (status >= 500) return new ServiceError('GitHub', 'temporary', response ? `HTTP ${status}` : 'no answer');
  return Object.assign(new ServiceError('GitHub', 'refused', `HTTP ${status}: ${message}`), { status });
}

export function isNotFound(error: unknown): boolean {
  return (error as Failure).status === 404;
}

interface GraphqlFailure<T> {
  data?: T;
  errors?: { type?: string; message: string; path?: (string | number)[] }[];
}

/** An answer still counts with errors in place of checks that the token may not read, or of a node that was deleted. */
export async function graphql<T>(
  octokit: Octokit,
  query: string,
  variables: object,
): Promise<{ data: T; checksForbidden: boolean }> {
  try {
    return { data: await octokit.graphql<T>(query, { ...variables }), checksForbidden: false };
  } catch (error) {
    const { data, errors } = error as GraphqlFailure<T>;
    if (!errors) throw error;
    const missing = errors.filter(({ type, path }) => !(type === 'NOT_FOUND' && path?.[0] === 'nodes'));
    const isChecks = (step: string | number): boolean => step === 'statusCheckRollup' || step === 'checkSuites';
    if (data && missing.every(({ type, path }) => type === 'FORBIDDEN' && path?.some(isChecks))) {
      return { data, checksForbidden: missing.length > 0 };
    }
    const isRefusal = errors.some(({ type }) => type && ['FORBIDDEN', 'NOT_FOUND', 'UNPROCESSABLE'].includes(type));
    throw new ServiceError(
      'GitHub',
      isRefusal ? 'refused' : 'temporary',
      oneLine(errors[0]?.message ?? 'no answer', 400),
    );
  }
}
