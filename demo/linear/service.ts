import { GraphQLError, getOperationAST, OperationTypeNode } from 'graphql';
import { type Call, json, type Reply, type Service } from '../server.ts';
import { checkedDocument, type GraphqlAnswer, type GraphqlRequest, refusal, runGraphql } from './graphql.ts';
import { authenticate, grantToken } from './oauth.ts';
import type { Caller, Workspace } from './records.ts';
import { stop } from './sessions.ts';

/** An API key's allowance per hour. */
export const REQUESTS_PER_HOUR = 2_500;
export const POINTS_PER_HOUR = 3_000_000;

/**
 * What the rate-limit headers say; with either at zero, requests are refused. Requests do not use it up, because
 * tests and the demo play a night in seconds.
 */
export interface RateLimit {
  requestsRemaining: number;
  pointsRemaining: number;
  /** Linear's is a whole period after each request, however soon the allowance has refilled. */
  resetsInMs: number;
}

/** The errors that Linear can answer a sound write with, by their `extensions.type`. */
const WRITE_ERRORS = {
  'internal error': ['Internal server error', 'INTERNAL_SERVER_ERROR'],
  'lock timeout': ['Could not get a lock in time', 'LOCK_TIMEOUT'],
  forbidden: ['Invalid scope: `write` required', 'FORBIDDEN'],
} as const;

export type WriteError = keyof typeof WRITE_ERRORS;

/** Linear over HTTP: keys and tokens, rate limits, `/graphql` and `/uploads/…`. */
export function linearService(
  workspace: Workspace,
  rateLimit: RateLimit,
  declines: (operation: string) => boolean | WriteError,
): Service {
  function rateLimited(): Reply {
    const headers = limitHeaders({ ...rateLimit, requestsRemaining: 0 }, 0);
    return json(400, failure('Rate limit exceeded', 'ratelimited', 'RATELIMITED'), headers);
  }

  function answer(call: Call): Reply {
    if (call.method === 'POST' && call.url.pathname === '/oauth/token') return grantToken(workspace, call);
    const key = call.headers.authorization ?? '';
    if (key.startsWith('Bearer lin_api_')) {
      return json(400, failure('An API key is sent without the Bearer prefix.', 'invalid input', 'INPUT_ERROR'));
    }
    const viewer = authenticate(workspace, key);
    if (!viewer) {
      return json(
        401,
        failure('Authentication required, not authenticated', 'authentication error', 'AUTHENTICATION_ERROR'),
      );
    }
    const upload = call.method === 'GET' && workspace.uploads.get(call.url.pathname);
    if (upload) return { status: 200, headers: { 'content-type': upload.contentType }, body: upload.bytes };
    // Linear's API has nothing for its Stop button, so this route is the stand-in's own.
    const stopped = workspace.sessions.find(({ id }) => call.url.pathname === `/agent-sessions/${id}/stop`);
    if (stopped && call.method === 'POST') return json(200, { id: stop(workspace, stopped, viewer).id });
    if (call.method !== 'POST' || call.url.pathname !== '/graphql') return { status: 404, body: 'Not Found' };
    if (rateLimit.requestsRemaining <= 0 || rateLimit.pointsRemaining <= 0) return rateLimited();
    const { name, writes } = describe(call);
    const declined = writes && declines(name);
    if (typeof declined === 'string') {
      const [message, code] = WRITE_ERRORS[declined];
      return json(200, failure(message, declined, code), limitHeaders(rateLimit, 0));
    }
    const { status, result, complexity } = answerGraphql(call, { workspace, viewer }, declined);
    return { ...json(status, result, limitHeaders(rateLimit, complexity)), cost: { points: complexity } };
  }

  return { describe, answer, rateLimited };
}

function describe(call: Call): ReturnType<Service['describe']> {
  if (call.url.pathname !== '/graphql') return { name: `${call.method} ${call.url.pathname}`, writes: false };
  try {
    const { query, operationName }: GraphqlRequest = JSON.parse(call.body.toString());
    const { document } = checkedDocument(query);
    const operation = document && getOperationAST(document, operationName);
    return { name: operation?.name?.value ?? 'anonymous', writes: operation?.operation === OperationTypeNode.MUTATION };
  } catch {
    return { name: 'malformed', writes: false };
  }
}

function answerGraphql(call: Call, caller: Caller, isDeclined: boolean): GraphqlAnswer {
  try {
    return runGraphql(JSON.parse(call.body.toString()), caller, isDeclined);
  } catch (error) {
    if (error instanceof SyntaxError || error instanceof GraphQLError) return refusal([error]);
    throw error;
  }
}

function failure(message: string, type: string, code: string): object {
  return { errors: [{ message, extensions: { type, code, userError: true, userPresentableMessage: message } }] };
}

function limitHeaders(limit: RateLimit, complexity: number): Record<string, string> {
  const reset = String(Date.now() + limit.resetsInMs);
  return {
    'x-ratelimit-requests-limit': String(REQUESTS_PER_HOUR),
    'x-ratelimit-requests-remaining': String(limit.requestsRemaining),
    'x-ratelimit-requests-reset': reset,
    'x-ratelimit-complexity-limit': String(POINTS_PER_HOUR),
    'x-ratelimit-complexity-remaining': String(limit.pointsRemaining),
    'x-ratelimit-complexity-reset': reset,
    'x-complexity': String(complexity),
  };
}
