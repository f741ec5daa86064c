import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.ts';
import { fixture, LINE } from './fixture.ts';

async function withImages() {
  const adapter = await fixture();
  const { github } = adapter;
  /** What each image holds, or what went wrong with it. */
  async function images() {
    const saved = await github.downloadImages(1, (await github.read(1)).comments, scratch());
    return saved.map((image) => ('file' in image ? readFileSync(image.file, 'utf8') : image.problem));
  }
  return { ...adapter, images };
}

test('private images in all three kinds of comment are fetched by their signed links, without the token', async () => {
  const { site, pull, mate, images } = await withImages();
  const [a, b, c, d] = ['a', 'b', 'c', 'd'].map((pixels) => site.attach(pixels));
  expect((await fetch(a!)).status).toBe(404);
  site.comment(pull, mate, `![one](${a}) and <img width="300" alt="two" src="${b}" />`);
  site.review(pull, mate, { body: `![three](${c})`, comments: [{ ...LINE, body: `![four](${d}) ![again](${a})` }] });
  expect((await images()).sort()).toEqual(['a', 'b', 'c', 'd']);
  const downloads = site.requests.filter(({ path }) => path.startsWith('/private-user-images'));
  expect(downloads.map(({ authorization }) => authorization)).toEqual(Array(4).fill(undefined));
});

test("no image is fetched from someone who may not steer, from another host, or from the orchestrator's own comments", async () => {
  const { site, github, pull, mate, images } = await withImages();
  const elsewhere = (await fixture()).site;
  site.comment(pull, site.addUser({ login: 'stranger', permission: 'read' }), `![x](${site.attach('theirs')})`);
  site.comment(pull, mate, `![x](${elsewhere.attach('elsewhere')})`);
  await github.postMarker(1, { kind: 'answer', acks: [] }, `![x](${site.attach('ours')})`);
  const before = elsewhere.requests.length;
  expect([await images(), elsewhere.requests.length]).toEqual([[], before]);
});

test('the newest come first, and each one that is too large, no image, or one too many is named as such', async () => {
  const { site, pull, mate, images } = await withImages();
  const embed = (...urls: string[]) => urls.map((url) => `![x](${url})`).join('\n');
  const old = Array.from({ length: 9 }, () => site.attach('old'));
  site.comment(pull, mate, embed(...old), { createdAt: '2020-01-01T00:00:00Z' });
  site.comment(
    pull,
    mate,
    embed(site.attach(Buffer.alloc(11 * 2 ** 20)), site.attach('<svg/>', 'image/svg+xml'), site.attach('new')),
  );
  expect(await images()).toEqual([
    ...['larger than 10 MiB', 'not a PNG, JPEG, GIF or WebP image', 'new'],
    ...Array(7).fill('old'),
    'only 10 of 12 images are downloaded',
  ]);
});
