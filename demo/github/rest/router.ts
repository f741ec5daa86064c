import { createHash } from 'node:crypto';
import { type Call, json, type Reply } from '../../server.ts';
import { requireAccessToRoute } from '../apps/access.ts';
import type { User } from '../records.ts';
import { archived, found, notImplemented, Refusal } from '../refusal.ts';
import { type Host, type Site, siteNamed, sitesSeenBy } from '../site.ts';
import { actionRoutes } from './actions.ts';
import { commentRoutes } from './comments.ts';
import { pullRoutes } from './pulls.ts';
import { refRoutes } from './refs.ts';
import { repositoryRoutes } from './repository.ts';
import { reviewRequestRoutes } from './review-requests.ts';
import { reviewRoutes } from './reviews.ts';
import { ruleRoutes } from './rules.ts';

const ROUTES = Object.entries({
  ...actionRoutes,
  ...repositoryRoutes,
  ...refRoutes,
  ...pullRoutes,
  ...commentRoutes,
  ...reviewRoutes,
  ...ruleRoutes,
  ...reviewRequestRoutes,
}).map(([template, route]) => ({ ...route, template, pattern: patternOf(template) }));

export function describeRest(call: Call): string {
  return ROUTES.find(({ pattern }) => pattern.test(requestLine(call)))?.template ?? requestLine(call);
}

export function answerRest(host: Host, viewer: User, call: Call): Reply {
  const reply = conditional(call, routed(host, viewer, call));
  if (reply.status !== 304) viewer.quota.core--;
  return reply;
}

function patternOf(template: string): RegExp {
  const group = (_: string, name: string): string =>
    `(?<${name}>${['number', 'id'].includes(name) ? '\\d+' : '[^/]+'})`;
  return new RegExp(`^${template.replace(/:(\w+)/g, group)}$`);
}

function requestLine({ method, url }: Call): string {
  return `${method} ${url.pathname}`;
}

function routed(host: Host, viewer: User, call: Call): Reply {
  try {
    const route = ROUTES.find(({ pattern }) => pattern.test(requestLine(call)));
    if (!route) throw notImplemented(requestLine(call));
    const groups = Object.entries(route.pattern.exec(requestLine(call))?.groups ?? {});
    const params = Object.fromEntries(groups.map(([name, value]) => [name, decodeURIComponent(value)]));
    const query = Object.fromEntries(call.url.searchParams);
    const site = siteAskedFor(host, viewer, { ...query, ...params });
    if (site.isArchived && call.method !== 'GET') throw archived();
    requireAccessToRoute(host, viewer, route.template);
    const unknown = Object.keys(query).find((name) => !route.query?.includes(name));
    if (unknown) throw notImplemented(`the parameter ${unknown} of ${route.template}`);
    return route.answer({ site, viewer, call, params, query });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const { status, message } = error;
    const body = status === 422 ? { message: 'Validation Failed', errors: [{ code: 'custom', message }] } : { message };
    return json(status, { ...body, status: String(status) });
  }
}

function siteAskedFor(host: Host, viewer: User, { owner, repo, repository_id }: Record<string, string>): Site {
  const visible = sitesSeenBy(host, viewer);
  if (repo) return found(siteNamed(visible, `${owner}/${repo}`));
  if (repository_id) return found(visible.find(({ id }) => id === Number(repository_id)));
  // The other routes are about users, which every repository has in common.
  return found(host.sites[0]);
}

function conditional(call: Call, reply: Reply): Reply {
  if (call.method !== 'GET' || reply.status !== 200 || !reply.body) return reply;
  const etag = `W/"${createHash('sha256').update(reply.body).digest('hex')}"`;
  if (call.headers['if-none-match'] === etag) return { status: 304, headers: { etag } };
  return { ...reply, headers: { ...reply.headers, etag } };
}
