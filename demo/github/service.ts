import { type Call, json, type Logged, type Reply, type Service } from '../server.ts';
import { answerAppCall, describeAppCall } from './apps/routes.ts';
import { answerGit, gitOperation } from './git/http.ts';
import { answerLfs, describeLfs } from './git/lfs.ts';
import { answerGraphql, describeGraphql } from './graphql/endpoint.ts';
import { exhausted, quotaHeaders, type Resource, refillIfDue } from './quota.ts';
import { answerDownload, describeDownload } from './rest/downloads.ts';
import { answerRest, describeRest } from './rest/router.ts';
import type { Host } from './site.ts';
import { authenticate } from './users.ts';

/** A rate limit on demand is over at once. For one that lasts, empty the user's quota. */
const BRIEF_LIMIT_MS = 1000;

/** Sends each request to git, an App's routes, a download, GraphQL or REST. */
export function githubService(host: () => Host): Service {
  return {
    describe,
    answer(call) {
      if (gitOperation(call)) return answerGit(host(), call);
      if (describeLfs(call)) return answerLfs(host(), call);
      if (describeAppCall(call)) return answerAppCall(host(), call);
      return describeDownload(call) ? answerDownload(host(), call) : answerApi(host(), call);
    },
    rateLimited(call) {
      if (gitOperation(call) || describeLfs(call)) return { status: 429, body: 'Too Many Requests' };
      return exhausted(resourceOf(call), Date.now() + BRIEF_LIMIT_MS);
    },
  };
}

function resourceOf({ method, url }: Call): Resource {
  return method === 'POST' && url.pathname === '/graphql' ? 'graphql' : 'core';
}

function describe(call: Call): Pick<Logged, 'name' | 'writes'> {
  const git = gitOperation(call);
  if (git) return { name: git, writes: git === 'git push' && call.method === 'POST' };
  const lfs = describeLfs(call);
  if (lfs) return lfs;
  const ofApp = describeAppCall(call);
  // A token changes nothing that anyone can see.
  if (ofApp) return { name: ofApp, writes: call.method === 'POST' && !ofApp.endsWith('/access_tokens') };
  if (resourceOf(call) === 'graphql') return describeGraphql(call);
  return { name: describeDownload(call) ?? describeRest(call), writes: call.method !== 'GET' };
}

function answerApi(host: Host, call: Call): Reply {
  const viewer = authenticate(host, call.headers.authorization);
  if (!viewer) return json(401, { message: 'Bad credentials', status: '401' });
  const resource = resourceOf(call);
  refillIfDue(viewer.quota);
  if (viewer.quota[resource] <= 0) return exhausted(resource, viewer.quota.resetAt);
  const reply = resource === 'graphql' ? answerGraphql(host, viewer, call) : answerRest(host, viewer, call);
  const scopes = !viewer.bot && viewer.scopes && { 'x-oauth-scopes': viewer.scopes.join(', ') };
  const headers = { ...quotaHeaders(viewer.quota, resource), ...scopes };
  return { ...reply, headers: { ...reply.headers, ...headers } };
}
