// In a private repository, the address of an image in a comment answers only to a browser that is logged in. The
// comment's HTML has a signed link to the same image, which needs no token and lasts a few minutes.

import type { Comment } from '../domain/comment.ts';
import { type DownloadedImage, saveImages } from '../machine/images.ts';
import { type Connection, restRepo } from './connection.ts';
import { splitId } from './conversation.ts';

/** An uploaded image, in Markdown or in the `<img>` tag that GitHub's editor writes. Its address ends in its id. */
const UPLOADED = /(?:!\[[^\]\n]{0,500}\]\(<?|<img\s[^>]{0,500}?src=["']?)(https?:\/\/[^\s"')>]{1,500}\/[\da-f-]{36})/g;
const ID_LENGTH = 36;

/** Saves the images that people uploaded into these comments, newest first. Those on other hosts stay links. */
export function downloadImages(
  github: Connection,
  pr: number,
  comments: Comment[],
  dir: string,
): Promise<DownloadedImage[]> {
  const { origin } = new URL(github.repository.url);
  const found = comments
    .filter(({ isOurs }) => !isOurs)
    .toSorted((a, b) => b.createdAt - a.createdAt)
    .flatMap(({ id, body }) => [...body.matchAll(UPLOADED)].map(([, url = '']) => [url, id] as const));
  const commentOf = new Map(found.filter(([url]) => url.startsWith(`${origin}/`)));
  const rendered = new Map<string, Promise<string>>();
  return saveImages([...commentOf.keys()], dir, async (url, signal) => {
    const id = commentOf.get(url) as string;
    const html = rendered.get(id) ?? readHtml(github, pr, id);
    rendered.set(id, html);
    const link = imagesIn(await html).find(
      (one) => one.pathname.includes(url.slice(-ID_LENGTH)) && isGitHubs(one, origin),
    );
    if (!link) throw new Error('GitHub gave no link to it');
    return fetch(link, { signal });
  });
}

async function readHtml(github: Connection, pr: number, id: string): Promise<string> {
  const { issues, pulls } = github.octokit.rest;
  const asHtml = { ...restRepo(github), mediaType: { format: 'full' } };
  const { place, number } = splitId(id);
  const { data } =
    place === 'review'
      ? await pulls.getReview({ ...asHtml, pull_number: pr, review_id: number })
      : await (place === 'line' ? pulls.getReviewComment : issues.getComment)({ ...asHtml, comment_id: number });
  return data.body_html ?? '';
}

function imagesIn(html: string): URL[] {
  const links = [...html.matchAll(/<img\s(?:[^>]*?\s)?src="([^"]+)"/g)].map(([, link = '']) =>
    link.replaceAll('&amp;', '&'),
  );
  return links.filter((link) => URL.canParse(link)).map((link) => new URL(link));
}

/** GitHub Enterprise serves images from its own host, or from one below it. */
function isGitHubs(link: URL, origin: string): boolean {
  const domain = origin === 'https://github.com' ? 'githubusercontent.com' : new URL(origin).host;
  return link.origin === origin || (link.protocol === 'https:' && link.host.endsWith(`.${domain}`));
}
