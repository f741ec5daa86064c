import { createHash, randomUUID } from 'node:crypto';
import type { Call, Reply } from '../../server.ts';
import type { Check, Comment, Upload } from '../records.ts';
import type { Shared, Site } from '../site.ts';

// What GitHub serves from its storage, to anyone who has the link.

export function logUrl(site: Shared, job: Check): string {
  return `${site.url}/job-logs/${job.id}`;
}

/** GitHub's signed links last a few minutes. */
const SIGNED_FOR_MS = 300_000;

/** What dropping a file on a comment in a private repository does. Returns the address that the comment then holds. */
export function attach(site: Site, bytes: Uint8Array | string, contentType = 'image/png'): string {
  const url = `${site.url}/user-attachments/assets/${randomUUID()}`;
  site.uploads.push({ url, name: 'image', contentType, bytes: Buffer.from(bytes), isPrivate: true });
  return url;
}

function signedUrl(site: Shared, upload: Upload, expires: number): string {
  const jwt = createHash('sha256').update(`${upload.url} ${expires}`).digest('hex');
  return `${site.url}/private-user-images/4242-${upload.url.split('/').at(-1)}.png?expires=${expires}&jwt=${jwt}`;
}

/** A comment's `body_html`, if the media type asks for it. Only its images are rendered. */
export function htmlOf(site: Site, { headers }: Call, { body }: Comment): { body_html?: string } {
  if (!/\.(full|html)\b/.test(headers.accept ?? '')) return {};
  const images = [...body.matchAll(/(?:!\[[^\]]*\]\(|<img [^>]*src=")([^)"]+)/g)].map(([, url = '']) => {
    const upload = site.uploads.find((each) => each.url === url);
    const link = (upload ? signedUrl(site, upload, Date.now() + SIGNED_FOR_MS) : url).replaceAll('&', '&amp;');
    return `<a target="_blank" href="${link}"><img src="${link}" style="max-width: 100%;"></a>`;
  });
  return { body_html: `<p dir="auto">${images.join('')}</p>` };
}

export function describeDownload({ method, url }: Call): string | undefined {
  const folder = /^(\/job-logs|\/private-user-images|\/user-attachments\/assets)\/[^/]+$/.exec(url.pathname)?.[1];
  return method === 'GET' && folder ? `GET ${folder}/:id` : undefined;
}

export function answerDownload(host: Shared, { url }: Call): Reply {
  const sites = host.sites.filter(({ isGone }) => !isGone);
  const job = sites.flatMap(({ checks }) => checks).find((check) => logUrl(host, check) === url.href);
  if (job) return { status: 200, headers: { 'content-type': 'text/plain; charset=utf-8' }, body: job.log };
  const expires = Number(url.searchParams.get('expires'));
  const upload = sites
    .flatMap(({ uploads }) => uploads)
    .find((each) =>
      expires > Date.now() ? signedUrl(host, each, expires) === url.href : each.url === url.href && !each.isPrivate,
    );
  if (upload) return { status: 200, headers: { 'content-type': upload.contentType }, body: upload.bytes };
  return { status: 404, body: 'Not Found' };
}
