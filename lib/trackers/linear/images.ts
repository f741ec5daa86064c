import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../domain/errors.ts';
import { digest } from '../../text/format.ts';
import type { DownloadedImage } from '../tracker.ts';

/** What a model can take in of one ticket. */
const MAX_IMAGES = 10;
const MAX_BYTES = 10 * 2 ** 20;
const TIMEOUT_MS = 30_000;

const EXTENSIONS: Record<string, string> = {
  'image/png': 'png',
  'image/jpeg': 'jpg',
  'image/gif': 'gif',
  'image/webp': 'webp',
};

/** The only place, besides the API itself, that is ever sent the key. */
function uploadPrefix(apiUrl: string): string {
  const { origin } = new URL(apiUrl);
  return origin === 'https://api.linear.app' ? 'https://uploads.linear.app/' : `${origin}/uploads/`;
}

/** Saves the images that a text embeds from Linear. Those on other hosts stay links. */
export async function downloadImages(
  text: string,
  dir: string,
  access: { apiKey: string; apiUrl: string },
): Promise<DownloadedImage[]> {
  const embedded = [...text.matchAll(/!\[[^\]\n]{0,500}\]\(<?([^\s)>]{1,2000})/g)].map((match) => match[1] ?? '');
  const urls = [...new Set(embedded)].filter(
    (url) => URL.canParse(url) && new URL(url).href.startsWith(uploadPrefix(access.apiUrl)),
  );
  const images = await Promise.all(
    urls.slice(0, MAX_IMAGES).map((url) =>
      download(url, dir, access.apiKey).then(
        (file) => ({ url, file }),
        (error) => ({ url, problem: messageOf(error) }),
      ),
    ),
  );
  const next = urls[MAX_IMAGES];
  return next
    ? [...images, { url: next, problem: `only ${MAX_IMAGES} of ${urls.length} images are downloaded` }]
    : images;
}

async function download(url: string, dir: string, apiKey: string): Promise<string> {
  // fetch drops the Authorization header when a redirect leaves the origin.
  const response = await fetch(url, { headers: { authorization: apiKey }, signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
  const extension = EXTENSIONS[response.headers.get('content-type') ?? ''];
  if (!extension) throw new Error('not a PNG, JPEG, GIF or WebP image');
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body as unknown as AsyncIterable<Uint8Array>) {
    size += chunk.length;
    if (size > MAX_BYTES) throw new Error('larger than 10 MiB');
    chunks.push(chunk);
  }
  const file = join(dir, `${digest(url)}.${extension}`);
  await mkdir(dir, { recursive: true });
  await writeFile(file, chunks);
  return file;
}
