import * as z from 'zod';
import { json } from '../../server.ts';
import { deleteBranch, followRefs } from '../pushes.ts';
import { found, Refusal } from '../refusal.ts';
import { requireWrite } from '../users.ts';
import { bodyOf, type Request, type Routes } from './route.ts';

const NewRef = z.strictObject({ ref: z.string().startsWith('refs/heads/'), sha: z.string().regex(/^[0-9a-f]{40}$/) });

const branchOf = ({ params: { ref = '' } }: Request): string => found(/^heads\/(.+)/.exec(ref)?.[1]);
const refBody = (branch: string, sha: string): object => ({
  ref: `refs/heads/${branch}`,
  object: { type: 'commit', sha },
});

export const refRoutes: Routes = {
  'GET /repos/:owner/:repo/git/ref/:ref': {
    answer: (request) => json(200, refBody(branchOf(request), found(request.site.repository.tip(branchOf(request))))),
  },
  'POST /repos/:owner/:repo/git/refs': {
    answer(request) {
      const { site, viewer } = request;
      const { ref, sha } = bodyOf(request, NewRef);
      const branch = ref.slice('refs/heads/'.length);
      requireWrite(viewer, 'create a branch');
      if (site.repository.tip(branch)) throw new Refusal(422, 'Reference already exists');
      site.repository.git(['update-ref', ref, sha]);
      followRefs(site, viewer.login);
      return json(201, refBody(branch, sha));
    },
  },
  'DELETE /repos/:owner/:repo/git/refs/:ref': {
    answer(request) {
      deleteBranch(request.site, branchOf(request), request.viewer);
      return { status: 204 };
    },
  },
};
