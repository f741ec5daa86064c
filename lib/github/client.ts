import { setTimeout as sleep } from 'node:timers/promises';
import { createAppAuth } from '@octokit/auth-app';
import { throttling } from '@octokit/plugin-throttling';
import { Octokit } from '@octokit/rest';
import Bottleneck from 'bottleneck';
import { messageOf, ServiceError } from '../domain/errors.ts';
import { withDeadline, withRetries } from '../machine/retry.ts';
import { DEFAULT_BACKOFF_MS, isInReserve, type RateLimits, rateLimitError } from '../plan/rate-limits.ts';
import { oneLine } from '../text/format.ts';
import type { Credential } from './credential.ts';

/** Octokit ignores its own timeout option. This is long enough to upload a screenshot. */
const TIMEOUT_MS = 60_000;

const ThrottledOctokit = Octokit.plugin(throttling);
/** Turns off the plugin's own spacing of writes, which covers one process only and delays GraphQL reads too. */
const unspaced = new Bottleneck.Group();
const silent = (): void => {};

export type { Octokit };

/** How a client says who it is. */
interface Login {
  /** Options for Octokit's own authentication. */
  options?: { authStrategy: typeof createAppAuth; auth: object };
  credential?: Credential;
  /** What a 401 means, if there is no `credential` to say. */
  rejection?: string;
  /** Awaited just before each write, which it forbids by throwing. */
  beforeWrite?(): Promise<void>;
}

export function connectOctokit(
  credential: Credential,
  baseUrl: string,
  writeGapMs: number,
  rateLimits: RateLimits,
  beforeWrite?: Login['beforeWrite'],
): Octokit {
  return connect({ credential, beforeWrite }, baseUrl, writeGapMs, rateLimits);
}

/** For the few routes that take an App's own signature, and not a token. */
export function connectAsApp(appId: string, privateKey: string, baseUrl: string, rateLimits: RateLimits): Octokit {
  const options = { authStrategy: createAppAuth, auth: { appId, privateKey } };
  const rejection = 'the key in LO_GITHUB_APP_KEY_FILE was not accepted for LO_GITHUB_APP_ID';
  return connect({ options, rejection }, baseUrl, 0, rateLimits);
}

export function connectAnonymously(baseUrl: string, rateLimits: RateLimits): Octokit {
  return connect({}, baseUrl, 0, rateLimits);
}

/**
 * The gate and the workers use one account, so they share rate limits and the spacing of writes through `rateLimits`.
 * A job needs both REST and GraphQL, so a limit on either blocks both: the probe then fails, and starts no job.
 */
function connect(login: Login, baseUrl: string, writeGapMs: number, rateLimits: RateLimits): Octokit {
  const blockFor = (seconds: number): void => rateLimits.spend('github', Date.now() + seconds * 1000);
  const octokit = new ThrottledOctokit({
    ...login.options,
    baseUrl,
    userAgent: 'linear-orchestrator',
    request: { fetch: fetchWhole },
    log: { debug: silent, info: silent, warn: silent, error: silent },
    throttle: { onRateLimit: blockFor, onSecondaryRateLimit: blockFor, write: unspaced, notifications: unspaced },
  });

  function throwIfBlocked(): void {
    const until = rateLimits.spentUntil('github');
    if (until > Date.now()) throw rateLimitError('GitHub', until);
  }

  async function waitForTurnToWrite(): Promise<void> {
    const turn = Math.max(Date.now(), rateLimits.spentUntil('github-write'));
    rateLimits.spend('github-write', turn + writeGapMs);
    await sleep(Math.max(0, turn - Date.now()));
  }

  octokit.hook.wrap('request', async (request, options) => {
    const isGraphql = options.url.endsWith('/graphql');
    // Asking for a token is a POST, but safe to repeat.
    const isRestWrite = options.method !== 'GET' && !options.url.endsWith('/access_tokens');
    const isWrite = isGraphql ? String(options.query).startsWith('mutation') : isRestWrite;
    const send = async (): Promise<Awaited<ReturnType<typeof request>>> => {
      throwIfBlocked();
      try {
        const response = await request(options);
        // Octokit passes on a login page or a truncated body as text.
        if (isGraphql && typeof response.data !== 'object') throw new Error('not JSON');
        const header = (name: string): number => Number(response.headers[`x-ratelimit-${name}`]);
        if (isInReserve(header('remaining'), header('limit'))) rateLimits.spend('github', header('reset') * 1000);
        return response;
      } catch (error) {
        throwIfBlocked();
        throw toServiceError(error, rateLimits, login);
      }
    };
    if (isWrite) await waitForTurnToWrite();
    return withToken(login.credential, async (token) => {
      if (isWrite) await login.beforeWrite?.();
      return withDeadline(TIMEOUT_MS, (signal) => {
        if (token) options.headers.authorization = `token ${token}`;
        options.request = { ...options.request, signal };
        // A write is sent only once: it may have been carried out although its response was lost.
        return isWrite ? send() : withRetries(send);
      });
    });
  });
  return octokit;
}

/** What was answered with 401 was not carried out, so even a write may be sent again. */
async function withToken<T>(credential: Credential | undefined, send: (token?: string) => Promise<T>): Promise<T> {
  if (!credential) return send();
  for (let times = 1; ; times++) {
    const token = await credential.token();
    try {
      return await send(token);
    } catch (error) {
      if (!(error instanceof ServiceError && error.kind === 'unauthorised')) throw error;
      await credential.recover(token, times);
    }
  }
}

/** Octokit takes a body that was cut off, or that ran out of time, for an empty one. This fails instead. */
async function fetchWhole(...request: Parameters<typeof fetch>): Promise<Response> {
  const response = await fetch(...request);
  await response.clone().arrayBuffer();
  return response;
}

function toServiceError(error: unknown, rateLimits: RateLimits, login: Login): ServiceError {
  const { status = 500, response } = error as { status?: number; response?: { headers: Record<string, string> } };
  // The plugin recognises a rate limit only by GitHub's own wording or headers, which a proxy may not pass on.
  if (status === 429 || (status === 403 && /rate limit/i.test(messageOf(error)))) {
    const until = Date.now() + (Number(response?.headers['retry-after']) * 1000 || DEFAULT_BACKOFF_MS);
    rateLimits.spend('github', until);
    return rateLimitError('GitHub', until);
  }
  if (status === 401) return new ServiceError('GitHub', 'unauthorised', login.rejection ?? 'HTTP 401');
  // A refusal is not tried again, and these two say only that the request came at a bad moment.
  if (status === 408 || status === 409) return new ServiceError('GitHub', 'temporary', `HTTP ${status}`);
  if (status >= 500) return new ServiceError('GitHub', 'temporary', response ? `HTTP ${status}` : 'no answer');
  const message = `HTTP ${status}: ${oneLine(messageOf(error), 400)}`;
  return Object.assign(new ServiceError('GitHub', 'refused', message), { status });
}

export function isNotFound(error: unknown): boolean {
  return (error as { status?: number }).status === 404;
}

export interface GraphqlError {
  type?: string;
  message: string;
  path?: (string | number)[];
}

const CLASSIC_PROTECTION: (string | number)[] = ['branchProtectionRule', 'refUpdateRule'];

/** Whatever GitHub answered, which may be some data and some errors. */
export async function partialGraphql<T>(
  octokit: Octokit,
  query: string,
  variables: object,
): Promise<{ data?: T; errors: GraphqlError[] }> {
  try {
    return { data: await octokit.graphql<T>(query, { ...variables }), errors: [] };
  } catch (error) {
    const { data, errors } = error as { data?: T; errors?: GraphqlError[] };
    if (!errors) throw error;
    return { data, errors };
  }
}

export async function graphql<T>(
  octokit: Octokit,
  query: string,
  variables: object,
): Promise<{ data: T; checksForbidden: boolean }> {
  return accepted(await partialGraphql<T>(octokit, query, variables));
}

/** Accepts partial data if the only errors are for checks or protection that the token may not read. */
export function accepted<T>({ data, errors }: { data?: T; errors: GraphqlError[] }): {
  data: T;
  checksForbidden: boolean;
} {
  const missing = errors.filter(
    ({ type, path }) => !(type === 'FORBIDDEN' && path?.some((step) => CLASSIC_PROTECTION.includes(step))),
  );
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
