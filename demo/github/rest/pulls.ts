import * as z from 'zod';
import { json } from '../../server.ts';
import { startPullCi } from '../ci.ts';
import { askMergeable, fileChanges, linesChanged } from '../diff.ts';
import { addLabel, createPull, edit, headLabel, removeLabel, setBase, setState } from '../pulls.ts';
import { merge } from '../pushes.ts';
import type { Pull } from '../records.ts';
import { Refusal } from '../refusal.ts';
import { ownerOf, type Site } from '../site.ts';
import { sortedByTime } from '../time.ts';
import { type Body, labelBodies, pullBody } from './bodies.ts';
import { bodyOf, choice, PAGING, page, pullOf, type Request, type Routes } from './route.ts';

const Creation = z.strictObject({
  title: z.string(),
  head: z.string(),
  base: z.string(),
  body: z.string().default(''),
  draft: z.boolean().default(false),
});
const Update = z
  .strictObject({ title: z.string(), body: z.string(), base: z.string(), state: z.enum(['open', 'closed']) })
  .partial();
const Merge = z.strictObject({ sha: z.string(), merge_method: z.enum(['merge', 'squash', 'rebase']) }).partial();
const Names = z.array(z.string().min(1));
const Labels = z.union([Names, z.strictObject({ labels: Names }).transform(({ labels }) => labels)]);

export const pullRoutes: Routes = {
  'GET /repos/:owner/:repo/pulls': {
    query: [...PAGING, 'state', 'head', 'base', 'sort', 'direction'],
    answer: (request) => page(request, selectPulls(request), (pull) => pullBody(request.site, pull)),
  },
  'POST /repos/:owner/:repo/pulls': {
    answer(request) {
      const { site, viewer } = request;
      const { head, draft, ...fields } = bodyOf(request, Creation);
      const branch = head.replace(`${ownerOf(site)}:`, '');
      const pull = createPull(site, viewer, { ...fields, branch, fork: null, isDraft: draft });
      startPullCi(site, pull);
      return json(201, detailedBody(site, pull, null));
    },
  },
  'GET /repos/:owner/:repo/pulls/:number': {
    answer(request) {
      const pull = pullOf(request);
      return json(200, detailedBody(request.site, pull, askMergeable(request.site, pull)));
    },
  },
  'PATCH /repos/:owner/:repo/pulls/:number': {
    answer(request) {
      const { site, viewer } = request;
      const pull = pullOf(request);
      const { state, base, ...text } = bodyOf(request, Update);
      edit(pull, viewer, text);
      if (base) setBase(site, pull, viewer, base);
      if (state) setState(site, pull, viewer, state);
      return json(200, detailedBody(site, pull, null));
    },
  },
  'PUT /repos/:owner/:repo/pulls/:number/merge': {
    answer(request) {
      const pull = pullOf(request);
      const { sha: expected = pull.head, merge_method } = bodyOf(request, Merge);
      if (expected !== pull.head) throw new Refusal(409, 'Head branch was modified. Review and try the merge again.');
      const sha = merge(request.site, pull, request.viewer, merge_method);
      const message = 'Pull Request successfully merged';
      return json(200, { sha, merged: true, message } satisfies Body<'pull-request-merge-result'>);
    },
  },
  'GET /repos/:owner/:repo/pulls/:number/files': {
    query: PAGING,
    answer: (request) =>
      page(request, fileChanges(request.site, pullOf(request)), ({ path, ...counts }): Body<'diff-entry'> => {
        return { filename: path, ...counts };
      }),
  },
  'POST /repos/:owner/:repo/issues/:number/labels': {
    answer(request) {
      const pull = pullOf(request);
      for (const name of bodyOf(request, Labels)) addLabel(pull, request.viewer, name);
      return json(200, labelBodies(pull));
    },
  },
  'DELETE /repos/:owner/:repo/issues/:number/labels/:name': {
    answer(request) {
      const pull = pullOf(request);
      removeLabel(pull, request.viewer, request.params.name ?? '');
      return json(200, labelBodies(pull));
    },
  },
};

function selectPulls(request: Request): Pull[] {
  const { site, query } = request;
  const state = choice(request, 'state', ['open', 'closed', 'all']);
  const sort = choice(request, 'sort', ['created', 'updated']);
  const direction = choice(request, 'direction', sort === 'created' ? ['desc', 'asc'] : ['asc', 'desc']);
  const pulls = site.pulls
    .filter((pull) => state === 'all' || (pull.state === 'open') === (state === 'open'))
    // GitHub ignores a `head` that does not name the owner.
    .filter((pull) => !query.head?.includes(':') || headLabel(site, pull) === query.head)
    .filter((pull) => !query.base || pull.base === query.base);
  return sortedByTime(pulls, (pull) => pull[`${sort}At`], direction === 'desc');
}

function detailedBody(site: Site, pull: Pull, mergeable: boolean | null): object {
  const details: Body<'pull-request'> = {
    mergeable,
    merged: pull.state === 'merged',
    additions: linesChanged(site, pull, 'additions'),
    deletions: linesChanged(site, pull, 'deletions'),
    changed_files: fileChanges(site, pull).length,
  };
  return { ...pullBody(site, pull), ...details };
}
