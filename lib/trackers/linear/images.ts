import { type DownloadedImage, saveImages } from '../../machine/images.ts';

/** The only place, besides the API itself, that is ever sent the key. */
function uploadPrefix(apiUrl: string): string {
  const { origin } = new URL(apiUrl);
  return origin === 'https://api.linear.app' ? 'https://uploads.linear.app/' : `${origin}/uploads/`;
}

/** Saves the images that a text embeds from Linear. Those on other hosts stay links. */
export function downloadImages(
  text: string,
  dir: string,
  access: { apiKey: string; apiUrl: string },
): Promise<DownloadedImage[]> {
  const embedded = [...text.matchAll(/!\[[^\]\n]{0,500}\]\(<?([^\s)>]{1,2000})/g)].map((match) => match[1] ?? '');
  const urls = [...new Set(embedded)].filter(
    (url) => URL.canParse(url) && new URL(url).href.startsWith(uploadPrefix(access.apiUrl)),
  );
  // fetch drops the Authorization header when a redirect leaves the origin.
  return saveImages(urls, dir, (url, signal) => fetch(url, { headers: { authorization: access.apiKey }, signal }));
}
