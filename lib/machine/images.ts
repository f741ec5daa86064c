import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../domain/errors.ts';
import { digest } from '../text/format.ts';

export type DownloadedImage = { url: string } & ({ file: string } | { problem: string });

/** What a model can take in of one ticket, or of one pull request. */
const MAX_IMAGES = 10;
const MAX_BYTES = 10 * 2 ** 20;
const TIMEOUT_MS = 30_000;

const EXTENSIONS: Record<string, string> = {
  'image/png': 'png',
  'image/jpeg': 'jpg',
  'image/gif': 'gif',
  'image/webp': 'webp',
};

const FILE_EXTENSIONS: Record<string, string> = {
  ...EXTENSIONS,
  'application/json': 'json',
  'application/pdf': 'pdf',
  'application/zip': 'zip',
  'text/csv': 'csv',
  'text/plain': 'txt',
};

/**
 * Saves the first few of these images into `dir`. `request` fetches one. A failure is in the result.
 * Those that are also among `files` may be of any type.
 */
export async function saveImages(
  urls: string[],
  dir: string,
  request: (url: string, signal: AbortSignal) => Promise<Response>,
  files: string[] = [],
): Promise<DownloadedImage[]> {
  const images = await Promise.all(
    urls.slice(0, MAX_IMAGES).map(async (url): Promise<DownloadedImage> => {
      try {
        const response = await request(url, AbortSignal.timeout(TIMEOUT_MS));
        return { url, file: await save(response, dir, digest(url), files.includes(url)) };
      } catch (error) {
        return { url, problem: messageOf(error) };
      }
    }),
  );
  const next = urls[MAX_IMAGES];
  return next
    ? [...images, { url: next, problem: `only ${MAX_IMAGES} of ${urls.length} images are downloaded` }]
    : images;
}

async function save(response: Response, dir: string, name: string, isAnyType: boolean): Promise<string> {
  if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
  const [type = ''] = (response.headers.get('content-type') ?? '').split(';');
  const extension = isAnyType ? (FILE_EXTENSIONS[type] ?? 'bin') : EXTENSIONS[type];
  if (!extension) throw new Error('not a PNG, JPEG, GIF or WebP image');
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body as unknown as AsyncIterable<Uint8Array>) {
    size += chunk.length;
    if (size > MAX_BYTES) throw new Error('larger than 10 MiB');
    chunks.push(chunk);
  }
  const file = join(dir, `${name}.${extension}`);
  await mkdir(dir, { recursive: true });
  await writeFile(file, chunks);
  return file;
}
