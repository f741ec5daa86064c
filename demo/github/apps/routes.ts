// What an App asks in its own name, and the pages on which a person makes and installs one. A page asks nothing: it
// does what a person who agrees to everything would.

import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import { type Call, json, type Reply } from '../../server.ts';
import type { App } from '../records.ts';
import { found, notImplemented, Refusal } from '../refusal.ts';
import type { Body } from '../rest/bodies.ts';
import { type Host, ownerOf, siteNamed, sitesSeenBy } from '../site.ts';
import { inSeconds } from '../time.ts';
import { addUser } from '../users.ts';
import { appWithJwt, install, issueToken, registerApp } from './apps.ts';

const LONGEST_NAME = 34;

const Manifest = z.strictObject({
  name: z.string().min(1).max(LONGEST_NAME),
  url: z.url(),
  description: z.string().optional(),
  public: z.boolean().optional(),
  redirect_url: z.url(),
  hook_attributes: z.object({ url: z.url(), active: z.boolean().optional() }).optional(),
  default_permissions: z.record(z.string(), z.enum(['read', 'write'])),
});

type Answer = (host: Host, call: Call, ...params: string[]) => Reply;

const ANSWERS: Record<string, Answer> = {
  'GET /app': (host, { headers }) => json(200, appBody(host, appWithJwt(host, headers.authorization))),

  'GET /repos/:owner/:repo/installation'(host, { headers }, owner, repo) {
    const app = appWithJwt(host, headers.authorization);
    const site = found(siteNamed(sitesSeenBy(host, app.bot), `${owner}/${repo}`));
    const { id, permissions, isSuspended } = found(app.installation ?? undefined);
    return json(200, {
      ...{ id, permissions },
      target_type: 'Organization',
      app_id: app.id,
      app_slug: app.slug,
      html_url: `${host.url}/organizations/${ownerOf(site)}/settings/installations/${id}`,
      suspended_at: isSuspended ? '2020-01-01T00:00:00Z' : null,
    } satisfies Body<'installation'>);
  },

  'POST /app/installations/:id/access_tokens'(host, { headers, body }, id) {
    const app = appWithJwt(host, headers.authorization);
    const { installation } = app;
    if (installation?.id !== Number(id)) throw new Refusal(404, 'Not Found');
    if (installation.isSuspended) throw new Refusal(403, 'This installation has been suspended');
    if (Object.keys(JSON.parse(body.toString() || '{}')).length > 0) throw notImplemented('a narrowed token');
    const { token, expiresAt } = issueToken(app);
    return json(201, {
      token,
      expires_at: inSeconds(new Date(expiresAt + host.clockAheadMs).toISOString()),
      permissions: installation.permissions,
    } satisfies Body<'installation-token'>);
  },

  'POST /settings/apps/new': registerFromManifest,
  'POST /organizations/:org/settings/apps/new'(host, call, org) {
    if (!host.sites.some((site) => ownerOf(site).toLowerCase() === org.toLowerCase()))
      throw new Refusal(404, 'Not Found');
    return registerFromManifest(host, call);
  },

  'POST /app-manifests/:code/conversions'(host, _call, code) {
    const app = found(host.apps.find(({ manifestCode }) => manifestCode === code));
    app.manifestCode = undefined;
    return json(201, { ...appBody(host, app), pem: app.privateKey, webhook_secret: null });
  },

  'GET /apps/:slug/installations/new'(host, _call, slug) {
    install(found(host.apps.find((app) => app.slug === slug)));
    const repos = host.sites.map(({ repo }) => repo).join(', ');
    return { status: 200, headers: { 'content-type': 'text/plain' }, body: `${slug} is installed on ${repos}.` };
  },
};

const ROUTES = Object.entries(ANSWERS).map(([template, answer]) => {
  return { template, answer, pattern: new RegExp(`^${template.replace(/:\w+/g, '([^/]+)')}$`) };
});

function routeOf({ method, url }: Call): { template: string; answer: Answer; params: string[] } | undefined {
  return ROUTES.flatMap((route) => {
    const match = route.pattern.exec(`${method} ${url.pathname}`);
    return match ? [{ ...route, params: match.slice(1) }] : [];
  })[0];
}

export const describeAppCall = (call: Call): string | undefined => routeOf(call)?.template;

export function answerAppCall(host: Host, call: Call): Reply {
  const reply = replyOrRefusal(host, call);
  return { ...reply, headers: { ...reply.headers, date: new Date(Date.now() + host.clockAheadMs).toUTCString() } };
}

function replyOrRefusal(host: Host, call: Call): Reply {
  try {
    const { answer, params } = found(routeOf(call));
    return answer(host, call, ...params);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return json(error.status, { message: error.message, status: String(error.status) });
  }
}

function registerFromManifest(host: Host, { url, body }: Call): Reply {
  const { data, error } = Manifest.safeParse(JSON.parse(new URLSearchParams(body.toString()).get('manifest') ?? '{}'));
  if (error) throw new Refusal(422, `Invalid GitHub App configuration: ${z.prettifyError(error)}`);
  const login = data.name.toLowerCase().replace(/[^a-z\d]+/g, '-');
  if (host.apps.some(({ slug }) => slug === login)) throw new Refusal(422, 'Name is already taken');
  const app = registerApp(host, addUser(host, { login, permission: 'write', bot: true }), data.default_permissions);
  app.manifestCode = randomBytes(20).toString('hex');
  const back = new URL(data.redirect_url);
  back.searchParams.set('code', app.manifestCode);
  const state = url.searchParams.get('state');
  if (state) back.searchParams.set('state', state);
  return { status: 302, headers: { location: back.href } };
}

function appBody(host: Host, { id, clientId, slug, permissions }: App): Body<'integration'> {
  return { id, slug, permissions, client_id: clientId, name: slug, html_url: `${host.url}/apps/${slug}` };
}
