import { randomUUID } from 'node:crypto';
import { json } from '../../server.ts';
import { found, Refusal } from '../refusal.ts';
import { isVisibleTo, ownerOf } from '../site.ts';
import { mayWrite, requireWrite, restLogin } from '../users.ts';
import { type Body, userBody } from './bodies.ts';
import { logUrl } from './downloads.ts';
import type { Routes } from './route.ts';

const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp', 'image/svg+xml'];
const LARGEST_IMAGE = 10 * 1024 * 1024;

export const repositoryRoutes: Routes = {
  'GET /user': { answer: ({ viewer }) => json(200, userBody(viewer)) },
  'GET /repos/:owner/:repo': {
    answer: ({ site, viewer }) =>
      json(200, {
        id: site.id,
        name: site.repo.split('/')[1],
        full_name: site.repo,
        owner: { login: ownerOf(site) },
        html_url: `${site.url}/${site.repo}`,
        clone_url: `${site.url}/${site.repo}.git`,
        default_branch: site.base,
        // They say nothing of what an App may do.
        permissions: { admin: viewer.permission === 'admin', push: mayWrite(viewer) && !viewer.bot, pull: !viewer.bot },
      } satisfies Body<'full-repository'>),
  },
  'GET /repos/:owner/:repo/collaborators/:username/permission': {
    answer({ site, viewer, params: { username = '' } }) {
      requireWrite(viewer, 'view collaborator permission');
      const named = site.users.find((each) => restLogin(each).toLowerCase() === username.toLowerCase());
      const user = found(named, `${username} is not a user`);
      const permission = isVisibleTo(site, user) ? user.permission : 'none';
      const body: Body<'repository-collaborator-permission'> = { permission, user: userBody(user) };
      return json(200, body);
    },
  },
  'GET /repos/:owner/:repo/actions/jobs/:id/logs': {
    answer({ site, params }) {
      const job = site.checks.find((it) => it.id === Number(params.id) && it.workflow && it.status === 'completed');
      return { status: 302, headers: { location: logUrl(site, found(job)) } };
    },
  },
  'POST /user-attachments/assets': {
    query: ['name', 'content_type', 'repository_id'],
    answer({ site, viewer, call, query: { name, content_type: contentType = '', repository_id } }) {
      if (site.uploadsRefused || viewer.bot || !mayWrite(viewer) || Number(repository_id) !== site.id) {
        throw new Refusal(404, 'Not Found');
      }
      if (call.headers['content-type'] !== 'application/octet-stream') {
        throw new Refusal(400, 'The file must be sent as application/octet-stream');
      }
      if (!name || !IMAGE_TYPES.includes(contentType)) throw new Refusal(422, 'name or content_type is invalid');
      if (call.body.length === 0 || call.body.length > LARGEST_IMAGE) throw new Refusal(422, 'size is invalid');
      const url = `${site.url}/user-attachments/assets/${randomUUID()}`;
      site.uploads.push({ url, name, contentType, bytes: call.body });
      return json(201, { url });
    },
  },
};
