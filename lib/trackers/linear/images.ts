import { type DownloadedImage, saveImages } from '../../machine/images.ts';
import type { LinearApi } from './client.ts';

/** The only place, besides the API itself, that is ever sent the key or token. */
function uploadPrefix(apiUrl: string): string {
  const { origin } = new URL(apiUrl);
  return origin === 'https://api.linear.app' ? 'https://uploads.linear.app/' : `${origin}/uploads/`;
}

/** Saves the images that a text embeds from Linear, and the uploads that it links. Those on other hosts stay links. */
export function downloadImages(text: string, dir: string, api: LinearApi): Promise<DownloadedImage[]> {
  const links = [...text.matchAll(/(!?)\[[^\]\n]{0,500}\]\(<?([^\s)>]{1,2000})/g)];
  const files = links.flatMap(([, isImage, url = '']) => (isImage ? [] : url));
  const urls = [...new Set(links.map(([, , url = '']) => url))].filter(
    (url) => URL.canParse(url) && new URL(url).href.startsWith(uploadPrefix(api.url)),
  );
  // fetch drops the Authorization header when a redirect leaves the origin.
  return saveImages(
    urls,
    dir,
    async (url, signal) => fetch(url, { headers: { authorization: await api.login.header(signal) }, signal }),
    files,
  );
}
