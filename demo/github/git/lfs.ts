// Git LFS: the batch API, and the storage that its answers point at.
import { createHmac, hash, randomBytes } from 'node:crypto';
import { z } from 'zod';
import { type Call, json, type Logged, type Reply } from '../../server.ts';
import { type Shared, siteNamed } from '../site.ts';
import { admit } from './hosted.ts';
import type { BareRepository } from './repository.ts';

const BATCH = /^\/([^/]+\/[^/]+)\.git\/info\/lfs\/objects\/batch$/;
/** On GitHub these are on other hosts, which know nothing of a user's token. */
const STORAGE = /^\/lfs-storage\/([^/]+\/[^/]+)\/([0-9a-f]{64})(\/verify)?$/;
const MEDIA_TYPE = 'application/vnd.git-lfs+json';
const MAX_OBJECTS = 100;
const SIGNING_KEY = randomBytes(16);

const batchRequest = z.object({
  operation: z.enum(['download', 'upload']),
  objects: z.array(z.object({ oid: z.string().regex(/^[0-9a-f]{64}$/), size: z.int().min(0) })),
});

/** Stores the content as a person's push would, and returns the pointer to commit. */
export function storeInLfs(repository: BareRepository, content: string): string {
  const oid = hash('sha256', content);
  repository.lfsObjects.set(oid, Buffer.from(content));
  return `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${Buffer.byteLength(content)}\n`;
}

export function describeLfs({ url, method }: Call): Pick<Logged, 'name' | 'writes'> | undefined {
  if (BATCH.test(url.pathname)) return { name: 'lfs batch', writes: false };
  if (!STORAGE.test(url.pathname)) return undefined;
  return { name: { GET: 'lfs download', PUT: 'lfs upload' }[method] ?? 'lfs verify', writes: method === 'PUT' };
}

export function answerLfs(host: Shared, call: Call): Reply {
  return BATCH.test(call.url.pathname) ? answerBatch(host, call) : answerStorage(host, call);
}

const lfsJson = (status: number, value: unknown): Reply => json(status, value, { 'content-type': MEDIA_TYPE });

const signatureOf = (method: string, path: string): string =>
  createHmac('sha256', SIGNING_KEY).update(`${method} ${path}`).digest('hex');

function answerBatch(host: Shared, call: Call): Reply {
  const [, repo = ''] = BATCH.exec(call.url.pathname) ?? [];
  if (call.method !== 'POST') return lfsJson(404, { message: 'Not Found' });
  if (!call.headers.accept?.startsWith(MEDIA_TYPE)) return lfsJson(406, { message: 'Not Acceptable' });
  const { data } = batchRequest.safeParse(JSON.parse(call.body.toString()));
  if (!data) return lfsJson(422, { message: 'Validation failed' });
  const admitted = admit(host, call, repo, data.operation === 'upload');
  if ('status' in admitted) return lfsJson(admitted.status, { message: admitted.message });
  if (data.objects.length > MAX_OBJECTS) return lfsJson(413, { message: 'More than 100 objects specified.' });
  if ((admitted.site ?? host.sites[0])?.isOverLfsBudget)
    return lfsJson(403, { message: 'This repository exceeded its LFS budget.' });

  const objects = data.objects.map((object) => {
    const action = (method: string, ending = ''): object => {
      const path = `/lfs-storage/${repo}/${object.oid}${ending}`;
      return { href: `${host.url}${path}?signature=${signatureOf(method, path)}`, expires_in: 3600 };
    };
    const withActions = (actions: object): object => ({ ...object, authenticated: true, actions });
    const isStored = admitted.repository.lfsObjects.has(object.oid);
    if (data.operation === 'upload') {
      return isStored ? object : withActions({ upload: action('PUT'), verify: action('POST', '/verify') });
    }
    const error = { code: 404, message: 'Object does not exist on the server' };
    return isStored ? withActions({ download: action('GET') }) : { ...object, error };
  });
  return lfsJson(200, { transfer: 'basic', objects });
}

function answerStorage(host: Shared, { url, method, headers, body }: Call): Reply {
  const [, repo = '', oid = ''] = STORAGE.exec(url.pathname) ?? [];
  if (headers.authorization) return { status: 400, body: 'Only one auth mechanism allowed' };
  if (url.searchParams.get('signature') !== signatureOf(method, url.pathname)) return { status: 403 };
  const holder = siteNamed(host.sites, repo) ?? host.otherRepositories.get(repo.toLowerCase());
  if (!holder) return { status: 404 };
  const { lfsObjects } = holder.repository;
  if (method === 'PUT') {
    if (hash('sha256', body) !== oid) return { status: 400, body: 'The content does not match its hash' };
    lfsObjects.set(oid, body);
    return { status: 200 };
  }
  const content = lfsObjects.get(oid);
  if (!content) return { status: 404 };
  return method === 'GET' ? { status: 200, body: content } : lfsJson(200, {});
}
