import {
  AuthenticationLinearError,
  InternalLinearError,
  InvalidInputLinearError,
  type LinearDocument,
  LinearError,
  LinearGraphQLClient,
  LinearSdk,
  LockTimeoutLinearError,
  NetworkLinearError,
  RatelimitedLinearError,
} from '@linear/sdk';
import { ServiceError } from '../../domain/errors.ts';
import { withDeadline, withRetries } from '../../machine/retry.ts';
import { DEFAULT_BACKOFF_MS, isInReserve, type RateLimits, rateLimitError } from '../../plan/rate-limits.ts';
import { oneLine } from '../../text/format.ts';
import { keyLogin, type Login } from './login.ts';

/** The SDK sets no timeout, and a probe must not hang for the night. */
export const TIMEOUT_MS = 30_000;

/** These are about Linear's own state at that moment, and not about the request. */
const PASSING_ERRORS = [InternalLinearError, LockTimeoutLinearError, NetworkLinearError];

export interface LinearApi {
  sdk: LinearSdk;
  /** For downloads, which do not go through the API. */
  url: string;
  login: Login;
  /** For nested reads, where the SDK's lazy getters would cost a request each. */
  request<T>(query: string, variables?: object): Promise<T>;
  /** Throws while the rate limit is being left alone. */
  throwIfLimited(): void;
}

/** Every call, the SDK's included, gets a timeout, respects the shared rate limit, and fails with a `ServiceError`. */
export function connectLinear(
  keyOrLogin: string | Login,
  apiUrl: string,
  rateLimits: RateLimits,
  beforeWrite?: () => Promise<void>,
): LinearApi {
  const login = typeof keyOrLogin === 'string' ? keyLogin(keyOrLogin) : keyOrLogin;

  function throwIfLimited(): void {
    const spentUntil = rateLimits.spentUntil('linear');
    if (spentUntil > Date.now()) throw rateLimitError('Linear', spentUntil);
  }

  async function send<T>(query: string, variables: object, signal: AbortSignal): Promise<T> {
    throwIfLimited();
    const header = await login.header(signal);
    try {
      return await sendWith<T>(header, query, variables, signal);
    } catch (error) {
      if ((error as ServiceError).kind !== 'unauthorised') throw error;
      // A token can be revoked at any time. Nothing was carried out, so even a write can be sent again.
      const renewed = await login.header(signal, header);
      if (renewed === header) throw error;
      return sendWith<T>(renewed, query, variables, signal);
    }
  }

  async function sendWith<T>(authorization: string, query: string, variables: object, signal: AbortSignal): Promise<T> {
    const headers = { authorization, 'user-agent': 'linear-orchestrator' };
    try {
      // The signal is an option of the whole client, so each call has its own client.
      const answer = await new LinearGraphQLClient(apiUrl, { headers, signal }).rawRequest(query, { ...variables });
      const until = endOfBackoff(answer.headers);
      if (until) rateLimits.spend('linear', until);
      return answer.data as T;
    } catch (error) {
      throw toServiceError(error, login, rateLimits);
    }
  }

  async function request<T>(query: string, variables: object = {}): Promise<T> {
    const isWrite = /^\s*mutation\b/.test(query);
    if (isWrite && beforeWrite) await beforeWrite();
    return withDeadline(TIMEOUT_MS, async (signal) => {
      if (!isWrite) return withRetries(() => send<T>(query, variables, signal));
      // A write is not repeated here: it may have been carried out although its response was lost.
      const payloads = await send<Record<string, { success: boolean }>>(query, variables, signal);
      if (Object.values(payloads).every(({ success }) => success)) return payloads as T;
      // Not `refused`: Linear gave no reason, and callers take some refusals to mean "already done".
      throw new ServiceError('Linear', 'temporary', 'a write was answered with "success: false"');
    });
  }

  return { sdk: new LinearSdk(request), url: apiUrl, login, request, throwIfLimited };
}

/**
 * When to ask again, if a limit is down to its reserve. Linear refills its limits all the time, by some forty requests
 * a minute. Its reset is when they would be full, up to an hour away, so that is not waited for.
 */
function endOfBackoff(headers: Headers | undefined): number | undefined {
  const header = (limit: string, part: string): number => Number(headers?.get(`x-ratelimit-${limit}-${part}`) ?? NaN);
  const spent = ['requests', 'complexity'].find((limit) =>
    isInReserve(header(limit, 'remaining'), header(limit, 'limit')),
  );
  return spent ? Math.min(header(spent, 'reset') || Infinity, Date.now() + DEFAULT_BACKOFF_MS) : undefined;
}

function toServiceError(error: unknown, login: Login, rateLimits: RateLimits): ServiceError {
  if (!(error instanceof LinearError)) return new ServiceError('Linear', 'temporary', 'no answer');
  const { status = 0, errors = [], raw } = error;
  // The SDK picks the class by `extensions.type`, but Linear documents only `extensions.code`.
  const { code } = (raw?.response?.errors?.[0]?.extensions ?? {}) as { code?: string };
  if (error instanceof RatelimitedLinearError || code === 'RATELIMITED' || status === 429) {
    const until = endOfBackoff(raw?.response?.headers) ?? Date.now() + DEFAULT_BACKOFF_MS;
    rateLimits.spend('linear', until);
    return rateLimitError('Linear', until);
  }
  // A response without GraphQL errors comes from a proxy or a Wi-Fi login page, whatever class the SDK gives it.
  const isFromLinear = errors.length > 0;
  if (
    status === 401 ||
    code === 'AUTHENTICATION_ERROR' ||
    (isFromLinear && error instanceof AuthenticationLinearError)
  ) {
    return new ServiceError('Linear', 'unauthorised', `${login.name} was not accepted`);
  }
  if (!isFromLinear || status >= 500) return new ServiceError('Linear', 'temporary', `HTTP ${status}`);
  const passes = PASSING_ERRORS.some((type) => error instanceof type) || code === 'INTERNAL_SERVER_ERROR';
  const failure = new ServiceError('Linear', passes ? 'temporary' : 'refused', oneLine(error.message, 400));
  return Object.assign(failure, { isInvalidInput: error instanceof InvalidInputLinearError || code === 'INPUT_ERROR' });
}

/** Linear's answer to creating what exists already, and to naming what is gone. */
export function isInvalidInput(error: unknown): boolean {
  return (error as { isInvalidInput?: boolean }).isInvalidInput === true;
}

interface CreateInputs {
  comment: LinearDocument.CommentCreateInput;
  issue: LinearDocument.IssueCreateInput;
}

/** Creates a comment or an issue under an id of our choosing, unless an earlier try already did. The id makes a retry safe. */
export async function createOnce<Kind extends keyof CreateInputs>(
  { sdk, request }: LinearApi,
  kind: Kind,
  input: CreateInputs[Kind] & { id: string },
): Promise<void> {
  // The SDK's own query also selects a comment's agent session, and so would fail along with that preview API.
  const byId = `query ${kind}s($id: ID!) {
    found: ${kind}s(filter: { id: { eq: $id } }, first: 1, includeArchived: true) { nodes { id } }
  }`;
  const exists = async (): Promise<boolean> =>
    (await request<{ found: { nodes: unknown[] } }>(byId, { id: input.id })).found.nodes.length > 0;
  const create: { [K in keyof CreateInputs]: (input: CreateInputs[K]) => Promise<unknown> } = {
    comment: (comment) => sdk.createComment(comment),
    issue: (issue) => sdk.createIssue(issue),
  };
  if (await exists()) return;
  await withRetries(async () => {
    try {
      await create[kind](input);
    } catch (error) {
      if (!(await exists())) throw error;
    }
  });
}
